package io.tablestream.e2e.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.Values;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.support.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Values of every MySQL type, with the text that each must have on its way to a target. */
final class Types {
  /** A line is a type, then pairs of a literal and, after an arrow, its text if that differs. */
  private static final String SAMPLES =
      """
      year ; 0 ; 1901 ; 2155
      tinyint ; -128 ; 127
      tinyint(1) ; 5 ; -1
      tinyint unsigned ; 255
      smallint ; -32768
      smallint unsigned ; 65535
      mediumint ; -8388608
      mediumint unsigned ; 16777215
      int ; -2147483648
      int(12) unsigned zerofill ; 4294967295 ; 7
      bigint ; -9223372036854775808
      bigint unsigned ; 18446744073709551615 ; 9223372036854775808
      bit(1) ; 1 -> t ; 0 -> f
      bit(10) ; b'1000000001' -> 513
      bit(64) ; 18446744073709551615
      decimal(10,2) ; -0.05 ; 12345678.9 -> 12345678.90 ; 0 -> 0.00
      decimal(8,3) zerofill ; 1.5 -> 1.500
      decimal(65,30) ; -12345678901234567890123456789012345.123456789012345678901234567890
      float ; 1.2345678 ; -3.4E38 ; 1.4E-45
      float(7,2) ; 10.25
      double ; 0.1 ; 1.7976931348623157E308 ; 4.9E-324
      date ; '1000-01-01' ; '9999-12-31' ; '0000-00-00' -> -infinity ; '1582-10-10'
      time ; '00:00:00' ; '23:59:59'
      time(3) ; '12:00:00.120' -> 12:00:00.12
      datetime ; '2026-03-08 02:30:00' ; '0000-00-00 00:00:00' -> -infinity
      datetime(6) ; '9999-12-31 23:59:59.999999' ; '1000-01-01 00:00:00.000001'
      timestamp ; '2026-01-01 08:00:00' -> 2026-01-01 00:00:00+00 ; 0 -> -infinity
      timestamp(2) ; '2038-01-19 11:14:07.99' -> 2038-01-19 03:14:07.99+00
      char(5) ; 'a  ' -> a ; ''
      char(200) ; 'ü😀'
      varchar(300) DEFAULT 'x' ; 'a''b"c ' -> a'b"c\s ; ''
      varchar(9) CHARACTER SET latin1 ; 'é€ß' ; _latin1 x'81' -> \u0081
      varchar(9) CHARACTER SET gbk ; '中文?'
      varchar(9) CHARACTER SET gb18030 ; '😀中'
      varchar(9) CHARACTER SET sjis ; 'ｱ表a'
      char(9) CHARACTER SET utf16 ; '😀 a'
      varchar(9) CHARACTER SET utf32 ; '\uFEFFa'
      tinytext ; 'NULL'
      text CHARACTER SET cp1251 ; 'жук'
      mediumtext ; 'm'
      longtext ; 'l'
      enum('a','b,c','é') CHARACTER SET latin1 ; 'b,c' ; 'é'
      set('x','y','ü') ; 'ü,x' -> x,ü ; ''
      binary(4) ; x'6100' -> \\x61000000
      varbinary(300) ; x'00ff20' -> \\x00ff20 ; '' -> \\x
      tinyblob ; x'01' -> \\x01
      blob ; x'02' -> \\x02
      mediumblob ; x'03' -> \\x03
      longblob ; x'04' -> \\x04
      json ; '{"k": 9007199254740993}' ; 'null' ; '[1.5, "é", {}, []]'
      point ; point(1, 2) -> \\x000000000101000000000000000000f03f0000000000000040
      geometry ; ST_SRID(point(0, 0), 4326) -> \\xe6100000010100000000000000000000000000000000000000
      linestring ; ST_GeomFromText('LINESTRING(0 0,0 0)') -> \\x000000000102000000020000000000000000000000000000000000000000000000000000000000000000000000
      varchar(9) CHARACTER SET koi8r ; 'ёж'
      varchar(9) CHARACTER SET utf8mb3 ; 'é中'
      varchar(9) CHARACTER SET ucs2 ; 'é中'
      """;

  /** Each column's last row is NULL. */
  static final int ROWS = 5;

  private static final List<List<String>> COLUMNS =
      SAMPLES.lines().map(line -> List.of(line.split(" ; "))).toList();

  private Types() {}

  static int count() {
    return COLUMNS.size();
  }

  static String type(int column) {
    return COLUMNS.get(column).get(0);
  }

  /** The key comes last, and one column is generated and one invisible. */
  static String create(String table, String key) {
    return IntStream.range(0, count())
        .mapToObj(column -> "c" + column + " " + type(column))
        .collect(
            joining(
                ", ",
                "CREATE TABLE " + table + " (",
                ", twice int AS (c1 * 2), hidden int DEFAULT 3 INVISIBLE, id int " + key + ")"));
  }

  /** Inserts the rows with ids from the given one on, in the server's zone. */
  static String insert(String table, int firstId) {
    StringJoiner rows = new StringJoiner(", ");
    for (int row = 0; row < ROWS; row++) {
      StringJoiner values = new StringJoiner(", ", "(", ", DEFAULT, " + (firstId + row) + ")");
      for (int column = 0; column < count(); column++) {
        values.add(sample(column, row)[0]);
      }
      rows.add(values.toString());
    }
    return "SET time_zone = DEFAULT; INSERT INTO " + table + " VALUES " + rows;
  }

  /** Returns null for SQL NULL. */
  static String text(int column, int row) {
    String[] sample = sample(column, row);
    if (sample.length > 1) {
      return sample[1];
    }
    return sample[0].equals("NULL") ? null : sample[0].replaceAll("^'|'$", "");
  }

  /** Compares a table in a target's default schema with so many copies of the rows. */
  static void assertHeld(String to, String name, int copies) {
    Address address = new Address(to);
    try (Store store = Connector.of(address).store(address, notice -> {})) {
      Table table = store.describe(new TableName(store.defaultSchema(), name));
      List<byte[]> rows = new ArrayList<>();
      store.scan(table, IntStream.range(0, table.columns().size()).boxed().toList(), "", rows::add);
      assertThat(rows).hasSize(copies * ROWS);
      for (byte[] row : rows) {
        int id = Integer.parseInt(Rows.text(row, Rows.field(row, 0, table.indexOf("id"))));
        for (int column = 0; column < count(); column++) {
          Kind kind = table.columns().get(column).kind();
          assertThat(value(kind, Rows.text(row, Rows.field(row, 0, column))))
              .as("%s of row %d in %s of %s", type(column), id, name, address.scheme())
              .isEqualTo(value(kind, text(column, id % 100)));
        }
      }
    }
  }

  private static Object value(Kind kind, String text) {
    return text == null ? null : Values.parse(kind, text);
  }

  private static String[] sample(int column, int row) {
    List<String> line = COLUMNS.get(column);
    return (row + 1 < line.size() ? line.get(row + 1) : "NULL").split(" -> ");
  }
}
