package io.tablestream.internal.spi;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * One side of a comparison.
 *
 * <p>Hashes are taken of the <em>image</em> of some values: for each, {@code N} if it is NULL, else
 * its spelling, after its length and a colon if it is a text; with bars between. So two rows have
 * one image only if their values are equal. The reverse need not hold: rows whose images differ are
 * fetched, and their values decide.
 *
 * @param read the indexes of the columns to fetch
 * @param current the values of flags that a row must have to count
 * @param hashed the key and the compared columns
 * @param spread what gives a row its place. If {@code byValue}, the place is this one whole number;
 *     else the first 60 bits of the MD5 of their image. No collation has a say in either.
 * @param counted the key, if rows may share it and that must be noticed; else nothing
 * @param salt is the same for both sides, and new for each comparison
 */
public record Operand(
    Table table,
    List<Integer> read,
    Map<String, Boolean> current,
    List<Part> hashed,
    List<Part> spread,
    boolean byValue,
    List<Part> counted,
    long salt) {

  /** How many hexadecimal digits of an MD5 make a number. */
  public static final int DIGITS = 15;

  /** As what a column's values are compared, and so how they are spelled. */
  public enum Domain {
    /** Digits, with no zeros at the end of a fraction. A boolean is 1 or 0. */
    NUMBER,
    /** As the database prints a double, since no two print all alike. */
    FLOAT,
    /** The text form of {@link Values}, without a zone. */
    MOMENT,
    /** The text form of {@link Values}. */
    TEXT,
    /** As a text, without the spaces at its end. */
    PADDED,
    /** As a text, which may not be the only one for its value. */
    JSON;

    public boolean isText() {
      return this == TEXT || this == PADDED || this == JSON;
    }
  }

  /**
   * A column, as it is compared.
   *
   * @param twin whether the other side's is of the same kind in the same product. If all are, the
   *     database may hash in a faster way of its own.
   */
  public record Part(Column column, Domain domain, boolean twin) {
    /** Returns a column as it is compared with itself. */
    public static Part of(Column column) {
      Domain domain =
          switch (column.kind()) {
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL -> Domain.NUMBER;
            case REAL, DOUBLE -> Domain.FLOAT;
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Domain.MOMENT;
            case JSON -> Domain.JSON;
            case TEXT ->
                column.type().matches("(?s)(character\\(|char\\(|bpchar).*")
                    ? Domain.PADDED
                    : Domain.TEXT;
            case BYTES, UUID, OTHER -> Domain.TEXT;
          };
      return new Part(column, domain, true);
    }
  }
}
