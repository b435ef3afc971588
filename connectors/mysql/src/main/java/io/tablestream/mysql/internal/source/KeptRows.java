package io.tablestream.mysql.internal.source;

import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.jdbc.internal.Sql;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * The rows that a table held when a stream was created. They stand in a table of ours in the
 * address's database, as the blocks of a load, in pieces that fit any packet. A block's last piece
 * has its count of rows.
 */
final class KeptRows {
  private static final int PIECE_BYTES = 1 << 20;

  private KeptRows() {}

  private static String table(String name) {
    return Sql.quote(Survey.OURS + name);
  }

  static void create(Sql sql, String name) throws SQLException {
    sql.execute(
        """
        CREATE TABLE %s (
          piece BIGINT AUTO_INCREMENT PRIMARY KEY, row_count INT NOT NULL, bytes LONGBLOB NOT NULL)
        """
            .formatted(table(name)));
  }

  static void add(Sql sql, String name, LoadRows block) throws SQLException {
    byte[] rows = block.rows();
    for (int start = 0; start < rows.length; start += PIECE_BYTES) {
      int end = Math.min(rows.length, start + PIECE_BYTES);
      sql.update(
          "INSERT INTO " + table(name) + " (row_count, bytes) VALUES (?, ?)",
          end == rows.length ? block.count() : 0,
          Arrays.copyOfRange(rows, start, end));
    }
  }

  static void read(Sql sql, Table table, String name, Commit creation, Consumer<RowChange> out)
      throws SQLException {
    RowBuilder block = new RowBuilder(PIECE_BYTES);
    long last = 0;
    while (true) {
      List<Piece> next =
          sql.list(
              "SELECT * FROM " + table(name) + " WHERE piece > ? ORDER BY piece LIMIT 1",
              row -> new Piece(row.getLong(1), row.getInt(2), row.getBytes(3)),
              last);
      if (next.isEmpty()) {
        return;
      }
      Piece piece = next.get(0);
      block.raw(piece.bytes(), 0, piece.bytes().length);
      if (piece.rows() > 0) {
        new LoadRows(table, creation, block.take(), piece.rows()).forEach(out);
      }
      last = piece.number();
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Piece(long number, int rows, byte[] bytes) {}

  static void drop(Sql sql, String name) throws SQLException {
    sql.execute("DROP TABLE IF EXISTS " + table(name));
  }
}
