package io.tablestream.mysql.internal.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.mysql.internal.types.Charsets;
import io.tablestream.mysql.internal.types.RowText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A table's columns as the log describes them before each statement's rows. */
public final class TableMap {
  private static final int SIGNS = 1;
  private static final int USUAL_CHARSET = 2;
  private static final int EACH_CHARSET = 3;
  private static final int NAMES = 4;
  private static final int SET_LABELS = 5;
  private static final int ENUM_LABELS = 6;
  private static final int USUAL_LABEL_CHARSET = 10;
  private static final int EACH_LABEL_CHARSET = 11;

  private final List<Field> fields = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private final BitSet nullable;

  public static TableName name(LogEvent map) {
    ByteBuffer in = map.body().position(8);
    return new TableName(name(in), name(in));
  }

  private static String name(ByteBuffer in) {
    String name = new String(Bytes.take(in, Bytes.packed(in)), UTF_8);
    in.get();
    return name;
  }

  public TableMap(LogEvent map, Charsets charsets) {
    ByteBuffer in = map.body().position(8);
    Bytes.skip(in, Bytes.packed(in) + 1);
    Bytes.skip(in, Bytes.packed(in) + 1);
    byte[] types = Bytes.take(in, Bytes.packed(in));
    ByteBuffer details = Bytes.part(in, Bytes.packed(in));
    for (byte type : types) {
      fields.add(new Field(type & 0xff, details));
    }
    nullable = BitSet.valueOf(Bytes.take(in, (types.length + 7) / 8));
    while (in.hasRemaining()) {
      describe(Bytes.one(in), Bytes.part(in, Bytes.packed(in)), charsets);
    }
  }

  private void describe(int what, ByteBuffer in, Charsets charsets) {
    switch (what) {
      case SIGNS -> {
        List<Field> numbers = only(Field::isNumber);
        for (int i = 0; i < numbers.size(); i++) {
          numbers.get(i).setUnsigned((in.get(i / 8) & (0x80 >> (i % 8))) != 0);
        }
      }
      case USUAL_CHARSET, USUAL_LABEL_CHARSET -> {
        List<Field> texts = only(what == USUAL_CHARSET ? Field::isString : Field::hasLabels);
        int usual = (int) Bytes.packed(in);
        texts.forEach(field -> field.setCollation(usual, charsets));
        while (in.hasRemaining()) {
          texts.get((int) Bytes.packed(in)).setCollation((int) Bytes.packed(in), charsets);
        }
      }
      case EACH_CHARSET, EACH_LABEL_CHARSET ->
          only(what == EACH_CHARSET ? Field::isString : Field::hasLabels)
              .forEach(field -> field.setCollation((int) Bytes.packed(in), charsets));
      case NAMES -> {
        while (in.hasRemaining()) {
          names.add(new String(Bytes.take(in, Bytes.packed(in)), UTF_8));
        }
      }
      case SET_LABELS, ENUM_LABELS -> {
        for (Field field : only(f -> f.is(what == SET_LABELS ? Field.SET : Field.ENUM))) {
          for (long left = Bytes.packed(in); left > 0; left--) {
            field.addLabel(Bytes.take(in, Bytes.packed(in)));
          }
        }
      }
      default -> {} // Keys, geometry types and visibility say nothing of values.
    }
  }

  private List<Field> only(Predicate<Field> test) {
    return fields.stream().filter(test).toList();
  }

  /** Returns whether it was logged with {@code binlog_row_metadata = FULL}. */
  public boolean hasNames() {
    return !names.isEmpty();
  }

  /** Returns whether these are its columns, as far as their values depend on it. */
  public boolean matches(List<Column> columns) {
    return names.equals(columns.stream().map(Column::name).toList())
        && nullable.stream().allMatch(i -> i >= columns.size() || columns.get(i).nullable())
        && IntStream.range(0, fields.size()).allMatch(i -> fields.get(i).fitsIn(columns.get(i)));
  }

  /**
   * Gives the rows of an event; for an update, the old and the new one in turn.
   *
   * @return false, with none given, if they lack columns
   */
  public boolean readRows(LogEvent event, RowText text, Consumer<byte[]> out) {
    ByteBuffer in = event.body().position(8);
    Bytes.skip(in, Bytes.little(in, 2) - 2); // The partition.
    int count = (int) Bytes.packed(in);
    for (int image = event.type() == LogEvent.UPDATE_ROWS ? 2 : 1; image > 0; image--) {
      if (BitSet.valueOf(Bytes.take(in, (count + 7) / 8)).nextClearBit(0) < fields.size()) {
        return false;
      }
    }
    while (in.hasRemaining()) {
      byte[] nulls = Bytes.take(in, (count + 7) / 8);
      text.begin();
      for (int i = 0; i < count; i++) {
        if ((nulls[i / 8] & (1 << (i % 8))) != 0) {
          text.add((String) null);
        } else {
          fields.get(i).read(in, i, text);
        }
      }
      out.accept(text.end());
    }
    return true;
  }
}
