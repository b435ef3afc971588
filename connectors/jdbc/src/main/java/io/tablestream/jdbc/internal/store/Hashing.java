package io.tablestream.jdbc.internal.store;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.spi.Operand;
import io.tablestream.jdbc.internal.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The SQL in which a database spells and hashes values, as {@link Operand} lays down. */
public interface Hashing {
  /** Returns a value in the text form of {@link Values}, under no collation that matters. */
  String text(String value, Column column);

  /** Returns the MD5, in hexadecimal digits, of texts in UTF-8, one after another. */
  String md5(List<String> texts);

  /** Returns the 64-bit integer that hexadecimal digits spell. */
  String number(String digits);

  /** Returns the quotient of two whole numbers, without its fraction. */
  String quotient(String dividend, long divisor);

  /** Returns a whole number as one of 64 bits. */
  default String wide(String value) {
    return "CAST(" + value + " AS bigint)";
  }

  /** Returns a text after its number of characters and a colon. */
  default String measured(String text) {
    return "concat(length(%1$s), ':', %1$s)".formatted(text);
  }

  /** Returns a number that may have a fraction, without the zeros that end it. */
  default String decimal(String value, Column column) {
    String text = text(value, column);
    return column.scale() > 0
        ? "trim(TRAILING '.' FROM trim(TRAILING '0' FROM %s))".formatted(text)
        : text;
  }

  /** Returns a hash of 64 bits that only this product computes, or null if it has no faster one. */
  default @Nullable String ownHash(Sql sql, List<Operand.Part> parts, long salt)
      throws SQLException {
    return null;
  }

  /** Sets up the transaction that takes digests. */
  default void beginDigest(Sql sql) throws SQLException {}

  /** Returns a value's spelling in its domain. */
  default String spell(String value, Operand.Part part) {
    Column column = part.column();
    return switch (part.domain()) {
      case NUMBER ->
          switch (column.kind()) {
            case BOOLEAN -> "CASE WHEN %1$s THEN '1' WHEN NOT %1$s THEN '0' END".formatted(value);
            case DECIMAL -> decimal(value, column);
            default -> text(value, column);
          };
      case FLOAT ->
          "replace(%s, 'e+', 'e')".formatted(text(widened(value), Columns.of("", Kind.DOUBLE)));
      case MOMENT ->
          column.kind() == Kind.TIMESTAMPTZ
              ? "replace(%s, '+00', '')".formatted(text(value, column))
              : text(value, column);
      case PADDED -> "trim(TRAILING ' ' FROM %s)".formatted(text(value, column));
      case TEXT, JSON -> text(value, column);
    };
  }

  /** Returns a floating-point number as a double. */
  default String widened(String value) {
    return "CAST(" + value + " AS double precision)";
  }

  /** Returns the MD5 of a prefix, in which nothing needs quotes, and the image of some values. */
  default String digest(String prefix, List<Operand.Part> parts, IntFunction<String> values) {
    List<String> texts = new ArrayList<>();
    if (!prefix.isEmpty()) {
      texts.add("'" + prefix + "'");
    }
    for (int i = 0; i < parts.size(); i++) {
      Operand.Part part = parts.get(i);
      String spelled = spell(values.apply(i), part);
      if (i > 0) {
        texts.add("'|'");
      }
      // A composite value whose fields are all NULL is itself taken for NULL, but its text is not.
      texts.add(
          "CASE WHEN %s IS NULL THEN 'N' ELSE %s END"
              .formatted(
                  part.column().kind() == Kind.OTHER ? spelled : values.apply(i),
                  part.domain().isText() ? measured(spelled) : spelled));
    }
    return md5(texts);
  }
}
