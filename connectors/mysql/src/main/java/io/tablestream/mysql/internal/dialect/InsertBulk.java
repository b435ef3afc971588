package io.tablestream.mysql.internal.dialect;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Rows;
import io.tablestream.jdbc.internal.Bulk;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds rows by INSERTs of many rows each, all in one transaction. */
public final class InsertBulk implements Bulk {
  private static final int VALUES_A_STATEMENT = 2000;
  private static final int BYTES_A_STATEMENT = 1 << 20;

  /** What a value takes in a packet beside its own bytes, at most. */
  private static final int OVERHEAD = 16;

  private final Sql sql;
  private final String head;
  private final int width;
  private final int rowsAStatement;
  private final boolean fromMySql;
  private final long packet;
  private final boolean ownsTransaction;
  private final Map<String, Binding> bindings = new HashMap<>();
  private final List<@Nullable Object> values = new ArrayList<>();
  private @Nullable PreparedStatement full;
  private long bytes;
  private long rowBytes;
  private String whyRefused = "";

  /** Joins the connection's transaction, if it has one. */
  public InsertBulk(Sql sql, String table, List<String> columns, boolean fromMySql)
      throws SQLException {
    this.sql = sql;
    this.head = "INSERT INTO %s (%s) VALUES ".formatted(table, Sql.quoteAll(columns));
    this.width = columns.size();
    this.rowsAStatement = Math.max(1, VALUES_A_STATEMENT / width);
    this.fromMySql = fromMySql;
    this.packet =
        sql.one("SELECT @@max_allowed_packet", row -> row.getLong(1)) - OVERHEAD * (width + 1L);
    this.ownsTransaction = sql.connection().getAutoCommit();
    if (ownsTransaction) {
      sql.connection().setAutoCommit(false);
    }
  }

  @Override
  public void beginRow() {
    rowBytes = 0;
  }

  @Override
  public void add(long number) {
    values.add(number);
  }

  @Override
  public void add(@Nullable String text) {
    values.add(text);
    rowBytes += text == null ? 0 : text.length() * 3L;
  }

  @Override
  public boolean add(TargetColumn column, byte[] rows, int field) throws SQLException {
    Binding binding = bindings.computeIfAbsent(column.type(), type -> new Binding(type, fromMySql));
    try {
      Object value = binding.bind(sql, requireNonNull(Rows.text(rows, field)));
      long size = value instanceof byte[] binary ? binary.length : Rows.length(rows, field);
      if (rowBytes + size > packet) {
        throw new Binding.Unfit(
            "With it the row is larger than the server's max_allowed_packet, which SET PERSIST can raise.");
      }
      rowBytes += size;
      values.add(value);
      return true;
    } catch (IllegalArgumentException unfit) {
      whyRefused = unfit instanceof Binding.Unfit ? String.valueOf(unfit.getMessage()) : "";
      return false;
    }
  }

  @Override
  public String whyRefused() {
    return whyRefused;
  }

  @Override
  public void endRow() throws SQLException {
    long size = rowBytes + (long) OVERHEAD * width;
    if (bytes + size > Math.min(BYTES_A_STATEMENT, packet)) {
      send(values.size() / width - 1);
    }
    bytes += size;
    if (values.size() == rowsAStatement * width) {
      send(rowsAStatement);
    }
  }

  /** Sends the first so many of the rows that wait. */
  private void send(int rows) throws SQLException {
    if (rows == rowsAStatement) {
      if (full == null) {
        full = prepare(rows);
      }
      execute(full, rows);
    } else if (rows > 0) {
      try (PreparedStatement statement = prepare(rows)) {
        execute(statement, rows);
      }
    }
    bytes = 0;
  }

  private PreparedStatement prepare(int rows) throws SQLException {
    String row = "(" + String.join(",", Collections.nCopies(width, "?")) + ")";
    return sql.connection()
        .prepareStatement(head + String.join(",", Collections.nCopies(rows, row)));
  }

  private void execute(PreparedStatement statement, int rows) throws SQLException {
    List<@Nullable Object> sent = values.subList(0, rows * width);
    for (int i = 0; i < sent.size(); i++) {
      statement.setObject(i + 1, sent.get(i));
    }
    statement.executeUpdate();
    sent.clear();
  }

  @Override
  public void finish() throws SQLException {
    send(values.size() / width);
    if (ownsTransaction) {
      sql.connection().setAutoCommit(true); // Which commits.
    }
  }

  @Override
  public void close() throws SQLException {
    if (full != null) {
      full.close();
    }
    if (ownsTransaction && !sql.connection().getAutoCommit()) {
      sql.connection().rollback();
      sql.connection().setAutoCommit(true);
    }
  }
}
