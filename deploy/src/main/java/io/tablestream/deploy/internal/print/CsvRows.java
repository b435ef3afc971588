package io.tablestream.deploy.internal.print;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.model.Column;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** CSV with a header, quoted as in RFC 4180. NULL is an empty field, and the empty string is "". */
final class CsvRows implements RowWriter {
  private static final Pattern SPECIAL = Pattern.compile("[\",\r\n]");

  private final Writer out;
  private final List<Column> columns;

  CsvRows(Writer out, List<Column> columns) throws IOException {
    this.out = out;
    this.columns = columns;
    out.write(columns.stream().map(column -> field(column.name())).collect(joining(",", "", "\n")));
  }

  @Override
  public void row(List<@Nullable String> values) throws IOException {
    for (int i = 0; i < columns.size(); i++) {
      String value = values.get(i);
      if (i > 0) {
        out.write(',');
      }
      if (value != null) {
        out.write(field(Cells.text(columns.get(i), value)));
      }
    }
    out.write('\n');
  }

  /** PostgreSQL's COPY would take a bare backslash and dot for the end of the data. */
  private static String field(String text) {
    return text.isEmpty() || text.equals("\\.") || SPECIAL.matcher(text).find()
        ? '"' + text.replace("\"", "\"\"") + '"'
        : text;
  }
}
