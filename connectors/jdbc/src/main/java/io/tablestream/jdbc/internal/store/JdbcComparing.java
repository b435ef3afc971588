package io.tablestream.jdbc.internal.store;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Input;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Comparing;
import io.tablestream.internal.spi.Operand;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Ranges;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A SQL database's part of a comparison. */
final class JdbcComparing implements Comparing {
  /** More stretches of an index in one statement would make a planner read the whole table. */
  private static final int RANGES_A_STATEMENT = 500;

  private final JdbcStore store;
  private final Database database;
  private final StoreDialect dialect;
  private final Hashing hashing;

  JdbcComparing(JdbcStore store, Database database, StoreDialect dialect) {
    this.store = store;
    this.database = database;
    this.dialect = dialect;
    this.hashing = dialect.hashing();
  }

  @Override
  public List<TableName> baseTables() {
    Set<TableName> derived = Set.copyOf(database.read("list the tables", dialect::derivedTables));
    return store.tables().stream().filter(table -> !derived.contains(table)).toList();
  }

  @Override
  public List<Progress> progress(String snapshot) {
    return store.query(null, snapshot, sql -> ProgressTables.readAll(sql, dialect.base()));
  }

  @Override
  public void steadily(Runnable work) {
    store.steadily(work);
  }

  @Override
  public List<Long> bounds(Table table, Column column, String snapshot) {
    return store.query(
        table,
        snapshot,
        sql -> {
          List<Long> bounds = new ArrayList<>();

          each(
              sql,
              "SELECT %s, %s FROM %s"
                  .formatted(
                      hashing.wide("min(" + Sql.quote(column.name()) + ")"),
                      hashing.wide("max(" + Sql.quote(column.name()) + ")"),
                      dialect.base().name(sql, table.name())),
              row ->
                  row.getString(1) != null
                      && bounds.addAll(List.of(row.getLong(1), row.getLong(2))));
          return bounds;
        });
  }

  @Override
  public Map<Long, Digest> digest(Operand rows, Ranges within, long width, String snapshot) {
    return store.query(
        rows.table(),
        snapshot,
        sql -> {
          hashing.beginDigest(sql);
          Map<Long, Digest> digests = new HashMap<>();
          String hash = hash(sql, rows);
          for (String condition : conditions(sql, rows, within)) {
            each(
                sql,
                "SELECT %s, count(*), sum(%s)%s FROM %s WHERE %s GROUP BY 1"
                    .formatted(
                        index(rows, within.base(), width),
                        hash,
                        rows.counted().isEmpty()
                            ? ""
                            : ", count(DISTINCT " + number("", rows.counted()) + ")",
                        dialect.base().name(sql, rows.table().name()),
                        condition),
                row -> {
                  long sum = new BigInteger(row.getString(3)).longValue();
                  long keys = row.getLong(rows.counted().isEmpty() ? 2 : 4);
                  return digests.put(row.getLong(1), new Digest(row.getLong(2), sum, keys)) == null;
                });
          }
          return digests;
        });
  }

  @Override
  public void fetch(Operand rows, @Nullable Ranges within, String snapshot, Consumer<byte[]> out) {
    for (String condition :
        database.read("describe " + rows.table().name(), sql -> conditions(sql, rows, within))) {
      store.scan(rows.table(), rows.read(), List.of(), condition, snapshot, out);
    }
  }

  /** A row that is too large for the database to spell gets a hash that no other row has. */
  private String hash(Sql sql, Operand rows) throws SQLException {
    String own =
        rows.hashed().stream().allMatch(Operand.Part::twin)
            ? hashing.ownHash(sql, rows.hashed(), rows.salt())
            : null;
    return own != null
        ? own
        : "coalesce(%s, %s)"
            .formatted(
                number(Long.toHexString(rows.salt()) + "|", rows.hashed()),
                ThreadLocalRandom.current().nextLong(Long.MAX_VALUE));
  }

  private String number(String prefix, List<Operand.Part> parts) {
    String digest = hashing.digest(prefix, parts, i -> Sql.quote(parts.get(i).column().name()));
    return hashing.number("substr(%s, 1, %s)".formatted(digest, Operand.DIGITS));
  }

  private String index(Operand rows, long base, long width) {
    return hashing.quotient(
        rows.byValue()
            ? "(%s - (%s))".formatted(hashing.wide(key(rows)), base)
            : "coalesce(%s, 0)".formatted(number("", rows.spread())),
        width);
  }

  private static String key(Operand rows) {
    return Sql.quote(rows.spread().get(0).column().name());
  }

  /** Returns conditions that between them meet each row of the ranges once. */
  private List<String> conditions(Sql sql, Operand rows, @Nullable Ranges within)
      throws SQLException {
    StringBuilder current = new StringBuilder("TRUE");
    dialect
        .ownRows(sql, rows.table().name(), "")
        .forEach(own -> current.append(" AND ").append(own));
    rows.current()
        .forEach(
            (flag, value) -> current.append(value ? " AND " : " AND NOT ").append(Sql.quote(flag)));
    if (within == null || within.isWhole()) {
      return List.of(current.toString());
    }
    boolean indexed =
        rows.byValue()
            && within.sparse()
            && rows.table().keyNames().indexOf(rows.spread().get(0).column().name()) == 0;
    List<Long> all = within.indexes();
    int step = indexed ? RANGES_A_STATEMENT : all.size();
    List<String> conditions = new ArrayList<>();
    for (int from = 0; from < all.size(); from += step) {
      List<Long> some = all.subList(from, Math.min(all.size(), from + step));
      String condition =
          "%s AND %s IN (%s)"
              .formatted(
                  current,
                  index(rows, within.base(), within.width()),
                  some.stream().map(String::valueOf).collect(joining(",")));
      conditions.add(
          indexed && dialect.seeksRanges()
              ? some.stream()
                  .map(
                      i ->
                          "%s BETWEEN %s AND %s"
                              .formatted(key(rows), within.first(i), within.last(i)))
                  .collect(joining(" OR ", condition + " AND (", ")"))
              : condition);
    }
    return conditions;
  }

  private void each(Sql sql, String query, Sql.RowReader<Boolean> reader) throws SQLException {
    try (Statement statement = sql.connection().createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet rows = dialect.interruptibly(statement, () -> statement.executeQuery(query))) {
        while (rows.next()) {
          reader.read(rows);
        }
      }
    }
  }

  @Override
  public Ties ties(TableName table) {
    return database.read("describe " + table, sql -> dialect.ties(sql, table));
  }

  @Override
  public void mend(
      List<Edit> edits,
      List<Input> inputs,
      Set<String> replications,
      boolean asReplica,
      Consumer<List<Progress>> locked) {
    store.editAfter(
        sql -> {
          for (String replication : new TreeSet<>(replications)) {
            ProgressTables.hold(sql, dialect.base(), replication);
          }
          locked.accept(
              replications.isEmpty() ? List.of() : ProgressTables.readAll(sql, dialect.base()));
          if (asReplica) {
            dialect.base().beginCommit(sql);
          }
        },
        edits,
        inputs);
  }
}
