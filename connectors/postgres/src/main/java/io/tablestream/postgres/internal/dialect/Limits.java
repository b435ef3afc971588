package io.tablestream.postgres.internal.dialect;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Values;

/**
 * Finds the values of other databases that PostgreSQL lacks. It would refuse them too, but with an
 * error that names no row and allows no replacement.
 */
final class Limits {
  private static final int DATE = "YYYY-MM-DD".length();
  private static final int TIME = "HH:MM:SS".length();

  private Limits() {}

  static boolean allow(Kind kind, byte[] rows, int field) {
    return switch (kind) {
      case DATE, TIMESTAMP, TIMESTAMPTZ -> {
        String text = requireNonNull(Rows.text(rows, field));
        boolean digits = text.length() >= DATE && text.charAt(4) == '-' && !text.endsWith("BC");
        yield !digits || (!text.startsWith("0000") && parses(Kind.DATE, text.substring(0, DATE)));
      }
      case TIME -> {
        String text = requireNonNull(Rows.text(rows, field));
        yield text.length() < TIME || parses(Kind.TIME, text);
      }
      case TEXT -> !hasNul(rows, field);
      default -> true;
    };
  }

  private static boolean parses(Kind kind, String text) {
    try {
      Values.parse(kind, text);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static boolean hasNul(byte[] rows, int field) {
    int end = Rows.next(rows, field);
    for (int i = Rows.value(field); i < end; i++) {
      if (rows[i] == 0) {
        return true;
      }
    }
    return false;
  }
}
