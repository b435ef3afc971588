package io.tablestream.internal.edit;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** SQL that the database evaluates, in pieces that each database spells in its own way. */
public record Expression(List<Piece> pieces) {
  public static final Expression TRUE = of(new Syntax("TRUE"));
  public static final Expression NULL = of(new Syntax("NULL"));
  public static final Expression DEFAULT = of(new Syntax("DEFAULT"));

  public static Expression of(Piece... pieces) {
    return new Expression(List.of(pieces));
  }

  /** Returns whether it holds a subquery, and so may read the table that is being changed. */
  public boolean hasQuery() {
    return pieces.stream()
        .anyMatch(
            piece ->
                piece instanceof Converted converted
                    ? converted.value().hasQuery()
                    : piece instanceof Syntax syntax && syntax.text().equalsIgnoreCase("SELECT"));
  }

  /** Returns the text of a literal that is assigned to a column, or null for NULL and DEFAULT. */
  public @Nullable String literal() {
    Piece piece = pieces.get(0);
    return piece instanceof Converted converted
        ? converted.value().literal()
        : piece instanceof Text text ? text.value() : null;
  }

  /** A part of an expression. */
  public sealed interface Piece {}

  /** A keyword, a function's name, a number or an operator. It is sent as it is. */
  public record Syntax(String text) implements Piece {}

  /** A name, whose parts are spelled exactly. */
  public record Identifier(List<String> parts) implements Piece {
    public static Identifier of(String... parts) {
      return new Identifier(List.of(parts));
    }
  }

  /** A string literal. */
  public record Text(String value) implements Piece {}

  /** The name of the type that holds a column's values. */
  public record TypeOf(Column column) implements Piece {}

  /** A table of the database, in a FROM clause. */
  public record Stored(TableName table) implements Piece {}

  /** The rows of an input, in a FROM clause. */
  public record InputRows(int input) implements Piece {}

  /**
   * A value that is to be compared with a column or assigned to it. It is neither rounded nor cut
   * to the column's limits.
   *
   * @param from what the value is, or null if only the database knows
   * @param to a column of the database
   */
  public record Converted(Expression value, @Nullable Column from, Column to) implements Piece {
    /** Returns a string literal as a value of a column. */
    public static Converted text(String value, Column to) {
      return new Converted(of(new Text(value)), Columns.of("", Kind.TEXT), to);
    }

    /** Returns whether a query knows such a column's values only as text. */
    public static boolean isTextual(Column column) {
      return switch (column.kind()) {
        case TEXT, UUID, JSON, OTHER -> true;
        default -> false;
      };
    }
  }
}
