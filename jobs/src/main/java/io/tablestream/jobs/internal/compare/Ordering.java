package io.tablestream.jobs.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import io.tablestream.internal.support.Fatal;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Orders the values of the column that decides between duplicates. NULL is the least. */
final class Ordering {
  private Ordering() {}

  static int compare(Column column, @Nullable String one, @Nullable String other) {
    if (one == null || other == null) {
      return Boolean.compare(one != null, other != null);
    }
    if (one.equals(other)) {
      return 0;
    }
    try {
      return switch (column.kind()) {
        case SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE -> numbers(one, other);
        case DATE -> as(LocalDate.class, column, one).compareTo(as(LocalDate.class, column, other));
        case TIMESTAMP ->
            as(LocalDateTime.class, column, one).compareTo(as(LocalDateTime.class, column, other));
        case TIMESTAMPTZ ->
            as(Instant.class, column, one).compareTo(as(Instant.class, column, other));
        case OTHER -> untyped(column, one, other);
        default -> texts(one, other);
      };
    } catch (IllegalArgumentException | Unreadable e) {
      throw new Fatal(
          "The values %s and %s of the column %s have no sure order."
              .formatted(Fit.show(one), Fit.show(other), column.name()),
          "Order by a column of numbers, or of times as in 2026-01-31 12:00:00.",
          e);
    }
  }

  private static <T> T as(Class<T> type, Column column, String text) {
    return type.cast(Values.parse(column.kind(), text));
  }

  private static int numbers(String one, String other) {
    int rough = Double.compare(Double.parseDouble(one), Double.parseDouble(other));
    return rough != 0 ? rough : new BigDecimal(one).compareTo(new BigDecimal(other));
  }

  /**
   * For a type whose order is not known here, or a file's column that the target lacks. As texts, 9
   * would come after 10.
   */
  private static int untyped(Column column, String one, String other) {
    try {
      return new BigDecimal(one.strip()).compareTo(new BigDecimal(other.strip()));
    } catch (NumberFormatException noNumbers) {
      Column time = Columns.of(column.name(), Kind.TIMESTAMPTZ);
      return compare(
          time,
          FileValues.read(time, Json.string(one), false),
          FileValues.read(time, Json.string(other), false));
    }
  }

  private static int texts(String one, String other) {
    return Arrays.compareUnsigned(one.getBytes(UTF_8), other.getBytes(UTF_8));
  }
}
