package io.tablestream.postgres.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives the rows of an altered table the columns that it has now. */
final class Lift {
  private final Succession succession;
  private final Redefinition change;
  private final Lineage lineage;
  private final long until;
  private final boolean mayHaveSharedKey;
  private final Map<String, byte[]> fills = new HashMap<>();

  /** Takes an LSN from which on all rows have the present columns, and the form of their values. */
  Lift(Server server, Succession succession, long until, boolean binary) {
    this.succession = succession;
    this.change = succession.change();
    this.lineage = new Lineage(succession.was(), succession.later());
    this.until = until;
    this.mayHaveSharedKey = succession.mayHaveSharedKey();
    for (Attribute column : succession.now().attributes()) {
      String fill = change.fills().get(column.name());
      if (fill != null) {
        fills.put(column.name(), binary ? inBinary(server, column, fill) : fill.getBytes(UTF_8));
      }
    }
  }

  private static byte[] inBinary(Server server, Attribute column, String text) {
    return server.call(
        "read the default of " + column.name(),
        sql -> {
          // Both names are quoted by the server.
          String send =
              sql.text(
                  "SELECT typsend::text FROM pg_type WHERE oid = ?::bigint::oid", column.typeOid());
          return sql.one(
              "SELECT %s(CAST(?::text AS %s))".formatted(send, column.type()),
              row -> row.getBytes(1),
              text);
        });
  }

  /** Returns whether a commit may be from before the last schema change. */
  boolean covers(Commit commit) {
    return commit.version() < until;
  }

  /** See {@link Lineage#match}. A partition with an order of its own tells too little. */
  int @Nullable [] match(List<Lineage.Logged> logged) {
    return succession.was().aligned() && succession.later().aligned()
        ? lineage.match(logged)
        : null;
  }

  boolean keepsColumns() {
    return change.keepsColumns() && succession.was().numbers() == succession.later().numbers();
  }

  /** Returns what rows from before a column hold in it; null for NULL. */
  byte @Nullable [] fill(String column) {
    return fills.get(column);
  }

  /** Returns whether two rows may have had one key for a time, even if it is the same key. */
  boolean mayHaveSharedKey() {
    return mayHaveSharedKey;
  }

  /** Returns whether the rows at the position may not be unique under the present key. */
  boolean isRekeyed() {
    return change.isRekeyed();
  }
}
