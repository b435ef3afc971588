package io.tablestream.mysql.internal.dialect;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Table;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.mysql.internal.Server;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which of MySQL's types hold which values. */
public final class MySqlTypes {
  public static final String TEXT = "longtext" + SqlType.EXACT;
  public static final int MOST_DIGITS = 65;
  public static final int MOST_SCALE = 30;

  /** A row has 65,535 bytes for all but its large columns, and a stage holds a key twice. */
  private static final int VARCHAR_BUDGET = 12_000;

  private static final int UUID_LENGTH = 36;

  private MySqlTypes() {}

  /** Returns the column to create for a column of a source table. */
  static TargetColumn define(Table table, Column column) {
    String type = column.type();
    if (!table.product().equals(Server.PRODUCT)) {
      int part = table.keyNames().indexOf(column.name());
      List<String> key =
          table.key().stream().map(i -> of(table.columns().get(i), table.columns())).toList();
      type = part < 0 ? of(column, table.columns()) : forKey(key).get(part);
    }
    return describe(column.name(), type, null, !column.nullable());
  }

  static TargetColumn describe(
      String name, String type, @Nullable String expression, boolean required) {
    SqlType parts = SqlType.of(type);
    return new TargetColumn(
        name,
        parts.kind(),
        type,
        type,
        parts.size(),
        parts.scale(),
        expression,
        required,
        false,
        parts.foldsValues());
  }

  /**
   * Returns the type for values of another database. JSON is text, since MySQL would rewrite it. An
   * instant is a DATETIME in UTC, since a TIMESTAMP ends in 2038.
   *
   * @param row all columns of its table
   */
  public static String of(Column column, List<Column> row) {
    return switch (column.kind()) {
      case BOOLEAN -> "tinyint(1)";
      case SMALLINT -> "smallint";
      case INTEGER -> "int";
      case BIGINT -> "bigint";
      case REAL -> "float";
      case DOUBLE -> "double";
      case DECIMAL -> decimal(column);
      case TEXT ->
          column.precision() > 0 && fitsRow(column, row) ? varchar(column.precision()) : TEXT;
      case BYTES -> "longblob";
      case DATE -> "date";
      case TIME -> time("time", column);
      case TIMESTAMP, TIMESTAMPTZ -> time("datetime", column);
      case UUID -> varchar(UUID_LENGTH);
      case JSON, OTHER -> TEXT;
    };
  }

  /** Returns the types of a key's columns, each cut to what an index holds whole. */
  public static List<String> forKey(List<String> types) {
    List<SqlType> parts = types.stream().map(SqlType::of).toList();
    List<Integer> most = KeyParts.prefixes(parts);
    return IntStream.range(0, types.size())
        .mapToObj(
            i ->
                most.get(i) == 0
                    ? types.get(i)
                    : parts.get(i).charset().isEmpty()
                        ? "varbinary(" + most.get(i) + ")"
                        : varchar(most.get(i)))
        .toList();
  }

  /** The shortest texts get the room that there is. */
  private static boolean fitsRow(Column column, List<Column> row) {
    return row.stream()
            .filter(each -> each.kind() == Kind.TEXT && each.precision() <= column.precision())
            .mapToLong(Column::precision)
            .sum()
        <= VARCHAR_BUDGET;
  }

  private static String varchar(int characters) {
    return "varchar(" + characters + ")" + SqlType.EXACT;
  }

  private static String time(String name, Column column) {
    return column.precision() == 0 ? name : name + "(" + Math.min(column.precision(), 6) + ")";
  }

  private static String decimal(Column column) {
    int scale = Math.max(column.scale(), 0);
    int digits = Math.max(column.precision() - column.scale(), 0) + scale;
    return column.precision() > 0 && digits <= MOST_DIGITS && scale <= MOST_SCALE
        ? "decimal(" + digits + "," + scale + ")"
        : TEXT;
  }

  /**
   * Returns whether a column keeps a source's values exactly, but for those that {@link Binding}
   * refuses.
   */
  static boolean holds(Table table, Column source, TargetColumn target) {
    SqlType own = table.product().equals(Server.PRODUCT) ? SqlType.of(source.type()) : null;
    SqlType type = SqlType.of(target.type());
    if (define(table, source).type().equals(target.type())) {
      return true;
    }
    return switch (target.kind()) {
      case BIGINT -> holdsInteger(source, own, type);
      case TEXT -> holdsText(source, own, type, target.type());
      case BYTES -> source.kind() == Kind.BYTES && type.isVarying();
      case REAL, DOUBLE -> source.kind() == target.kind() && type.size() == 0 && !type.unsigned();
      case DECIMAL -> target.holds(source) && !type.unsigned();
      case TIMESTAMP ->
          (source.kind() == Kind.TIMESTAMP || source.kind() == Kind.TIMESTAMPTZ)
              && source.precision() <= type.size();
      case JSON -> false;
      default -> target.holds(source);
    };
  }

  private static boolean holdsInteger(Column source, @Nullable SqlType own, SqlType type) {
    if (source.kind() == Kind.BOOLEAN) {
      return !type.base().equals("year");
    }
    boolean sized = own != null && own.integerBits() > 0;
    boolean unsigned = own != null && sized && own.unsigned();
    int bits =
        own != null && sized
            ? own.integerBits()
            : switch (source.kind()) {
              case SMALLINT -> Short.SIZE;
              case INTEGER -> Integer.SIZE;
              case BIGINT -> Long.SIZE;
              default -> Integer.MAX_VALUE;
            };
    return unsigned == type.unsigned()
        ? bits <= type.integerBits()
        : unsigned && bits < type.integerBits();
  }

  private static boolean holdsText(
      Column source, @Nullable SqlType own, SqlType type, String spelled) {
    if (source.kind() == Kind.UUID && type.base().endsWith("char")) {
      return type.size() >= UUID_LENGTH;
    }
    if (!type.charset().equals(SqlType.UNICODE)
        && (own == null || !own.charset().equals(type.charset()))) {
      return false;
    }
    if (type.isVarying()) {
      return type.isLarge() || source.kind() != Kind.TEXT || source.precision() <= type.size();
    }
    if (own == null || !own.base().equals(type.base())) {
      return false;
    }
    return type.base().equals("char")
        ? own.size() <= type.size()
        : labels(source.type()).equals(labels(spelled));
  }

  private static String labels(String type) {
    return type.substring(0, type.lastIndexOf(')'));
  }
}
