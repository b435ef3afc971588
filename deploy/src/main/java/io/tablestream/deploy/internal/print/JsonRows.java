package io.tablestream.deploy.internal.print;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One JSON object on a line for each row. A number keeps all its digits. NaN and the infinities are
 * strings, and so is a value of the type JSON, whose own null would else pass for NULL.
 */
final class JsonRows implements RowWriter {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

  private final Writer out;
  private final List<Column> columns;
  private final List<String> keys;

  JsonRows(Writer out, List<Column> columns) {
    this.out = out;
    this.columns = columns;
    this.keys = columns.stream().map(column -> Json.write(column.name()) + ":").toList();
  }

  @Override
  public void row(List<@Nullable String> values) throws IOException {
    out.write('{');
    for (int i = 0; i < columns.size(); i++) {
      if (i > 0) {
        out.write(',');
      }
      out.write(keys.get(i));
      out.write(value(columns.get(i), values.get(i)));
    }
    out.write("}\n");
  }

  private static String value(Column column, @Nullable String value) {
    boolean bare =
        value != null
            && (column.kind() == Kind.BOOLEAN
                || (Cells.isNumber(column) && NUMBER.matcher(value).matches()));
    return bare ? Cells.text(column, requireNonNull(value)) : Json.write(value);
  }
}
