package io.tablestream.postgres.internal.source;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Range;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.CopyText;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Cuts a snapshot's tables into ranges of pages, so that no key is compared, and copies them. */
final class Loader {
  private static final long PAGES = 2048;
  private static final int BINARY_HEADER = 19;

  /** A {@link Range} in PostgreSQL's terms. An {@code end} of 0 means the table's end. */
  private record Pages(String snapshot, TableName leaf, long file, long start, long end) {
    static Pages parse(List<String> where) {
      return new Pages(
          where.get(0),
          new TableName(where.get(1), where.get(2)),
          Long.parseLong(where.get(3)),
          Long.parseLong(where.get(4)),
          Long.parseLong(where.get(5)));
    }

    List<String> words() {
      return Stream.<Object>of(snapshot, leaf.schema(), leaf.table(), file, start, end)
          .map(String::valueOf)
          .toList();
    }
  }

  /** A table's own pages, and those of its large values, which count as spread evenly over them. */
  private record Size(long pages, long toasted) {
    static Size of(Sql sql, long oid) throws SQLException {
      return sql.one(
          """
          SELECT pg_relation_size(t.oid) / t.page, pg_relation_size(c.reltoastrelid) / t.page
          FROM (SELECT ?::bigint::oid AS oid, current_setting('block_size')::int AS page) t
            LEFT JOIN pg_class c USING (oid)
          """,
          row -> new Size(row.getLong(1), row.getLong(2)),
          oid);
    }

    long pagesOfRange() {
      return Math.max(1, PAGES * pages / Math.max(1, pages + toasted));
    }

    long weigh(long some) {
      return Math.max(1, some + some * toasted / Math.max(1, pages));
    }
  }

  private Loader() {}

  static void useSnapshot(Sql sql, String snapshot, String access) throws SQLException {
    sql.execute(
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, %s; SET TRANSACTION SNAPSHOT '%s'"
            .formatted(access, snapshot.replace("'", "''")));
  }

  /** After a rewrite or a TRUNCATE, an older snapshot finds the table empty. It must be locked. */
  static boolean isRewritten(Sql sql, TableName leaf, long file) throws SQLException {
    return sql.one(
            "SELECT pg_relation_filenode(?::regclass)", row -> row.getLong(1), Sql.quote(leaf))
        != file;
  }

  static List<Range> ranges(Sql sql, String snapshot, SourceTable table) throws SQLException {
    List<Range> ranges = new ArrayList<>();
    for (SourceTable.Relation leaf : table.leaves()) {
      Size size = Size.of(sql, leaf.oid());
      long step = size.pagesOfRange();
      long start = 0;
      do {
        long end = start + step < size.pages() ? start + step : 0;
        Pages part = new Pages(snapshot, leaf.name(), leaf.file(), start, end);
        ranges.add(
            new Range(
                table.name(), part.words(), size.weigh(Math.min(step, size.pages() - start))));
        start = end;
      } while (start > 0);
    }
    return ranges;
  }

  /** Copies one range. The table is locked only meanwhile, so that an ALTER waits for little. */
  static void read(Sql sql, Table table, Range range, Commit snapshot, Consumer<LoadRows> out)
      throws SQLException {
    Pages pages = Pages.parse(range.where());
    String leaf = Sql.quote(pages.leaf());
    useSnapshot(sql, pages.snapshot(), "READ ONLY");
    sql.execute(
        "LOCK TABLE ONLY %s IN ACCESS SHARE MODE; SET LOCAL max_parallel_workers_per_gather = 0"
            .formatted(leaf));
    if (isRewritten(sql, pages.leaf(), pages.file())) {
      throw changed(table, null);
    }
    String copy =
        "COPY (SELECT %s FROM ONLY %s WHERE ctid >= '(%s,0)'%s) TO STDOUT (FORMAT %s)"
            .formatted(
                table.columns().stream()
                    .map(each -> each.logged() ? Sql.quote(each.name()) : "NULL::text")
                    .collect(joining(", ")),
                leaf,
                pages.start(),
                pages.end() == 0 ? "" : " AND ctid < '(" + pages.end() + ",0)'",
                table.binary() ? "binary" : "text");
    copy(sql, copy, table, snapshot, out);
  }

  /** Runs a COPY TO STDOUT of all the table's columns. */
  static void copy(Sql sql, String copy, Table table, Commit snapshot, Consumer<LoadRows> out)
      throws SQLException {
    CopyOut rows = sql.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(copy);
    RowBuilder block = new RowBuilder(64 * 1024);
    int count = 0;
    int skip = table.binary() ? BINARY_HEADER : 0;
    try {
      for (byte[] row = rows.readFromCopy(); row != null; row = rows.readFromCopy()) {
        if (!table.binary()) {
          CopyText.parse(row, table.columns().size(), block);
          count++;
        } else if (row.length - skip > Short.BYTES) { // The trailer is a count of -1 alone.
          block.raw(row, skip, row.length - skip);
          count++;
        }
        skip = 0;
        if (block.size() >= LoadRows.BYTES) {
          out.accept(new LoadRows(table, snapshot, block.take(), count));
          count = 0;
        }
      }
    } finally {
      if (rows.isActive()) {
        sql.connection().abort(Runnable::run); // A rollback would wait for the COPY's end.
      }
    }
    if (count > 0) {
      out.accept(new LoadRows(table, snapshot, block.take(), count));
    }
  }

  static Retry changed(Table table, @Nullable Throwable reason) {
    return new Retry(
        "The source table "
            + table.name()
            + " was altered or truncated during the load, which starts again. If that keeps happening, leave it out with --exclude-tables, and add it in a later run.",
        reason);
  }
}
