package io.tablestream.jobs.internal.compare;

import io.tablestream.internal.format.Cells;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.spi.Operand;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a file's value as one of a target's column, exactly or not at all. */
final class FileValues {
  private static final Cells OF_TEXT = new Cells(Cells.Spelling.TEXT, false, ZoneOffset.UTC);
  private static final Cells OF_JSON = new Cells(Cells.Spelling.JSON, false, ZoneOffset.UTC);
  private static final Pattern NUMBER = Pattern.compile("\\s*-?[\\d.]+(?:[eE]\\+?\\d+)?\\s*");
  private static final Map<String, String> TRUTHS =
      Map.of("true", "1", "yes", "1", "y", "1", "false", "0", "no", "0", "n", "0");

  private FileValues() {}

  /** Returns its text form, or throws {@link Unreadable}. */
  static @Nullable String read(Column column, Json given, boolean isJson) {
    Json value = given;
    Operand.Domain domain = Operand.Part.of(column).domain();
    boolean holdsEmpty =
        domain == Operand.Domain.JSON ? isJson : domain.isText() && column.kind() != Kind.UUID;
    if (value.type() == Json.Type.NULL || (!holdsEmpty && value.text().isBlank())) {
      return null;
    }
    if (domain == Operand.Domain.MOMENT && NUMBER.matcher(value.text()).matches()) {
      throw Cells.misfit(column, value, ": a number may count days, seconds or milliseconds");
    }
    // A database without a boolean type keeps one in its smallest integer.
    if (column.kind() == Kind.BOOLEAN || column.type().startsWith("tinyint(1)")) {
      value =
          Json.string(
              TRUTHS.getOrDefault(value.text().strip().toLowerCase(Locale.ROOT), value.text()));
    }
    return (isJson ? OF_JSON : OF_TEXT).read(column, value);
  }
}
