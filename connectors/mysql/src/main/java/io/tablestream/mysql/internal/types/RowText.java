package io.tablestream.mysql.internal.types;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Builds one table's rows in our text form, value by value. */
public final class RowText {
  private static final String ZERO_DATE = "0000-00-00";
  private static final byte[] DIGITS = "0123456789abcdef".getBytes(US_ASCII);

  private final Table table;
  private final RowBuilder row = new RowBuilder(1024);
  private int undecodable = -1;

  public RowText(Table table) {
    this.table = table;
  }

  public void begin() {
    row.begin(table.columns().size());
  }

  /** Adds a value that is spelled as we spell it, or NULL. */
  public void add(@Nullable String text) {
    row.add(text);
  }

  public void add(byte[] text) {
    row.add(text, 0, text.length);
  }

  public void addText(int column, byte[] text, UnaryOperator<byte[]> decoder) {
    try {
      add(decoder.apply(text));
    } catch (IllegalArgumentException e) {
      undecodable = column; // The rest of the row may hold the key, which the error names.
      addBytes(text);
    }
  }

  public void addBytes(byte[] bytes) {
    row.length(Math.addExact(2, Math.multiplyExact(2, bytes.length)));
    row.raw('\\');
    row.raw('x');
    for (byte each : bytes) {
      row.raw(DIGITS[(each >> 4) & 0xf]);
      row.raw(DIGITS[each & 0xf]);
    }
  }

  /** Adds a date or a time as MySQL prints it in UTC. */
  public void addTime(Kind kind, String printed) {
    add(time(kind, printed));
  }

  /** Returns our text for what MySQL prints in UTC. The zero date is before all others. */
  public static String time(Kind kind, String printed) {
    String text = printed;
    if (text.indexOf('.') >= 0) {
      int end = text.length();
      while (text.charAt(end - 1) == '0') {
        end--;
      }
      text = text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end);
    }
    if (text.equals(ZERO_DATE) || text.equals(ZERO_DATE + " 00:00:00")) {
      return "-infinity";
    }
    return kind == Kind.TIMESTAMPTZ ? text + "+00" : text;
  }

  /** Returns the row, or throws {@link Doubt.Raised} if it has text that Unicode lacks. */
  public byte[] end() {
    byte[] built = row.take();
    if (undecodable >= 0) {
      String key =
          (table.key().isEmpty() ? List.of(undecodable) : table.key())
              .stream()
                  .map(
                      index ->
                          table.columns().get(index).name()
                              + " = "
                              + Rows.text(built, Rows.field(built, 0, index)))
                  .collect(joining(", "));
      throw new Doubt.Raised(
          new Doubt(
              table.name(),
              "has a character that Unicode lacks, in the column %s of the row with %s. Change that value"
                  .formatted(table.columns().get(undecodable).name(), key),
              Doubt.About.REPLACED));
    }
    return built;
  }
}
