package io.tablestream.mysql.internal.store;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.jdbc.internal.store.Hashing;
import io.tablestream.mysql.internal.dialect.SqlType;
import java.util.List;

/** How MySQL spells and hashes values. */
final class MySqlHashing implements Hashing {
  @Override
  public String text(String value, Column column) {
    String text =
        switch (column.kind()) {
          case DECIMAL -> "(" + value + " + 0)"; // Without the zeros of ZEROFILL.
          case TEXT, JSON -> value;
          case TIME -> time(value, column);
          case DATE, TIMESTAMP, TIMESTAMPTZ ->
              "IF(%s + 0 = 0, '-infinity', concat(%s, '%s'))"
                  .formatted(
                      value, time(value, column), column.kind() == Kind.TIMESTAMPTZ ? "+00" : "");
          default -> Casts.asText(value, column);
        };
    return "(CONVERT(%s USING %s) COLLATE %s)"
        .formatted(text, SqlType.UNICODE, SqlType.EXACT_COLLATION);
  }

  /** An input's values have six digits after the second, whatever their column has. */
  private static String time(String value, Column column) {
    return column.kind() == Kind.DATE
        ? value
        : "trim(TRAILING '.' FROM trim(TRAILING '0' FROM CAST(%s AS %s(6))))"
            .formatted(value, column.kind() == Kind.TIME ? "TIME" : "DATETIME");
  }

  @Override
  public String measured(String text) {
    return "concat(char_length(%1$s), ':', %1$s)".formatted(text);
  }

  @Override
  public String md5(List<String> texts) {
    return "md5(concat(" + String.join(", ", texts) + "))";
  }

  @Override
  public String number(String digits) {
    return wide("conv(" + digits + ", 16, 10)");
  }

  @Override
  public String quotient(String dividend, long divisor) {
    return "(" + dividend + " DIV " + divisor + ")";
  }

  @Override
  public String wide(String value) {
    return "CAST(" + value + " AS SIGNED)";
  }

  @Override
  public String widened(String value) {
    return "CAST(" + value + " AS DOUBLE)";
  }
}
