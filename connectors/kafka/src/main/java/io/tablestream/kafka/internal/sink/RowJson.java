package io.tablestream.kafka.internal.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.Values;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spells a table's rows and keys as JSON objects. A value is written from its text, never through a
 * Java number or time, so none is changed. The spelling of a key decides its partition and its
 * compaction, so it is a stored format.
 */
final class RowJson {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");

  private final Table table;
  private final byte[][] names;
  private final int[] fields;
  private final RowBuilder out = new RowBuilder(1024);

  RowJson(Table table) {
    this.table = table;
    this.names =
        table.columns().stream()
            .map(column -> (quote(column.name()) + ":").getBytes(UTF_8))
            .toArray(byte[][]::new);
    this.fields = new int[names.length];
  }

  static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  /** Spells the values of a key, as {@link Rows#select} gives them. */
  byte[] key(byte[] keyRow) {
    out.raw('{');
    int field = Rows.FIRST;
    for (int index : table.key()) {
      name(index);
      value(table.columns().get(index).kind(), keyRow, field);
      field = Rows.next(keyRow, field);
    }
    out.raw('}');
    return out.take();
  }

  /**
   * Spells a row.
   *
   * @param older the row from which to take the values that this one lacks
   * @return null if a value is in neither
   */
  byte @Nullable [] row(byte[] row, byte @Nullable [] older) {
    Rows.split(row, 0, fields);
    Map<String, byte[]> kept = older == null ? Map.of() : members(older);
    out.raw('{');
    for (int i = 0; i < fields.length; i++) {
      Column column = table.columns().get(i);
      if (!column.logged()) {
        continue;
      }
      name(i);
      if (Rows.length(row, fields[i]) != Rows.UNKNOWN) {
        value(column.kind(), row, fields[i]);
      } else if (kept != null && kept.containsKey(column.name())) {
        raw(kept.get(column.name()));
      } else {
        out.take();
        return null;
      }
    }
    out.raw('}');
    return out.take();
  }

  private void name(int column) {
    if (out.size() > 1) {
      out.raw(',');
    }
    raw(names[column]);
  }

  private void value(Kind kind, byte[] row, int field) {
    String text = Rows.text(row, field);
    if (text == null) {
      ascii("null");
      return;
    }
    switch (kind) {
      case BOOLEAN -> ascii(Values.parse(kind, text).toString());
      case SMALLINT, INTEGER, BIGINT, REAL, DOUBLE -> number(text);
      case BYTES -> string(Base64.getEncoder().encodeToString((byte[]) Values.parse(kind, text)));
      case TIMESTAMPTZ ->
          string(text.endsWith("+00") ? text.substring(0, text.length() - 3) + "Z" : text);
      // A decimal is text, since most readers would take a number for a double.
      default -> string(text);
    }
  }

  private void number(String text) {
    if (text.equals("-0")) {
      ascii("-0.0"); // Readers take -0 for a whole number, which has no such sign.
    } else if (NUMBER.matcher(text).matches()) {
      ascii(text);
    } else {
      string(text);
    }
  }

  private void string(String text) {
    out.raw('"');
    raw(JsonStringEncoder.getInstance().quoteAsUTF8(text));
    out.raw('"');
  }

  private void ascii(String text) {
    raw(text.getBytes(US_ASCII));
  }

  private void raw(byte[] bytes) {
    out.raw(bytes, 0, bytes.length);
  }

  /** Returns each member of an object as it is spelled there, or null if it is no object. */
  static @Nullable Map<String, byte[]> members(byte[] object) {
    try (JsonParser parser = JSON.createParser(object)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return null;
      }
      Map<String, byte[]> members = new HashMap<>();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = requireNonNull(parser.currentName());
        parser.nextToken();
        int start = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren().finishToken();
        int end = (int) parser.currentLocation().getByteOffset();
        members.put(name, Arrays.copyOfRange(object, start, end));
      }
      return members;
    } catch (IOException e) {
      return null;
    }
  }
}
