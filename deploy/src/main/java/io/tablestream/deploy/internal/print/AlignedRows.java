package io.tablestream.deploy.internal.print;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.model.Column;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/**
 * A table for people. It is measured and written a page at a time, and a page that needs wider
 * columns than those before it gets a new header.
 */
final class AlignedRows implements RowWriter {
  private static final int PAGE_ROWS = 1000;
  private static final int PAGE_CHARACTERS = 1 << 20;

  /** A longer value is written whole, but the other rows are not padded to its length. */
  private static final int WIDEST = 200;

  private static final int ROOM = 12;

  private record Cell(String text, int width) {}

  private final Writer out;
  private final List<Column> columns;
  private final List<Cell> header;
  private final int[] widths;
  private final List<List<Cell>> page = new ArrayList<>();
  private long characters;
  private long rows;
  private boolean needsHeader = true;

  /** With {@code roomy}, the columns leave room for values that are not known yet. */
  AlignedRows(Writer out, List<Column> columns, boolean roomy) {
    this.out = out;
    this.columns = columns;
    this.widths = new int[columns.size()];
    this.header = columns.stream().map(column -> cell(column.name())).toList();
    for (int i = 0; roomy && i < widths.length; i++) {
      widths[i] = ROOM;
    }
    measure(header);
  }

  @Override
  public void row(List<@Nullable String> values) throws IOException {
    List<Cell> row = new ArrayList<>(columns.size());
    for (Column column : columns) {
      String value = values.get(row.size());
      Cell cell = cell(value == null ? "NULL" : Cells.text(column, value));
      characters += cell.text().length() + 1;
      row.add(cell);
    }
    measure(row);
    page.add(row);
    rows++;
    if (page.size() == PAGE_ROWS || characters >= PAGE_CHARACTERS) {
      writePage();
    }
  }

  @Override
  public void end(boolean whole) throws IOException {
    writePage();
    if (whole) {
      out.write("(" + Words.count(rows, "row") + ")\n");
    }
  }

  @Override
  public void release() throws IOException {
    writePage();
  }

  private void measure(List<Cell> row) {
    for (int i = 0; i < widths.length; i++) {
      int width = row.get(i).width();
      if (width > widths[i] && width <= WIDEST) {
        widths[i] = width;
        needsHeader = true;
      }
    }
  }

  private void writePage() throws IOException {
    if (needsHeader) {
      write(header);
      out.write(Arrays.stream(widths).mapToObj("-"::repeat).collect(joining("-+-", "", "\n")));
      needsHeader = false;
    }
    for (List<Cell> row : page) {
      write(row);
    }
    page.clear();
    characters = 0;
    out.flush();
  }

  private void write(List<Cell> row) throws IOException {
    for (int i = 0; i < widths.length; i++) {
      Cell cell = row.get(i);
      String padding = " ".repeat(Math.max(0, widths[i] - cell.width()));
      boolean right = Cells.isNumber(columns.get(i));
      out.write(i == 0 ? "" : " | ");
      out.write(right ? padding : "");
      out.write(cell.text());
      out.write(right || i == widths.length - 1 ? "" : padding);
    }
    out.write('\n');
  }

  private static Cell cell(String value) {
    if (value.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      return new Cell(value, value.length());
    }
    StringBuilder shown = new StringBuilder();
    value.codePoints().forEach(c -> show(c, shown));
    int width = 0;
    for (int at = 0; at < shown.length() && width <= WIDEST; ) {
      width += Math.max(0, WCWidth.wcwidthForGraphemeCluster(shown, at));
      at += WCWidth.charCountForGraphemeCluster(shown, at);
    }
    return new Cell(shown.toString(), width);
  }

  /** Spells out what would move the cursor, command the terminal or turn the rest of the line. */
  private static void show(int c, StringBuilder shown) {
    int common = "\n\r\t".indexOf(c);
    if (common >= 0) {
      shown.append('\\').append("nrt".charAt(common));
    } else if (Character.isISOControl(c)) {
      shown.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
    } else if ((c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069)) {
      shown.append("\\u").append(HexFormat.of().toHexDigits((char) c));
    } else {
      shown.appendCodePoint(c);
    }
  }
}
