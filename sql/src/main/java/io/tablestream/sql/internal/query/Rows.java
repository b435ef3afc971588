package io.tablestream.sql.internal.query;

import io.tablestream.sql.internal.syntax.Token;
import java.util.List;

/**
 * A mended query or table.
 *
 * @param complete whether the fields are all its columns, in order. If not, they are some of them,
 *     and have been noted as used.
 */
record Rows(Sql sql, List<Field> fields, boolean complete) {
  Rows bracketed(Token at) {
    return new Rows(new Sql().add("(", at).add(sql).add(")"), fields, complete);
  }
}
