package io.tablestream.sql.internal.edit;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.sql.internal.syntax.Token;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a value that needs no computing. */
final class Literal {
  private static final Column TEXT = Columns.of("", Kind.TEXT);
  private static final Column NUMBER = Columns.of("", Kind.DECIMAL);
  private static final Pattern HEX = Pattern.compile("\\p{XDigit}*");

  private Literal() {}

  static boolean is(List<Node> nodes) {
    return keyword(nodes) != null || text(nodes) != null;
  }

  /** Returns a literal as the value of a column, which must hold it exactly. */
  static Expression assign(List<Node> nodes, Column column, TableName table) {
    Expression keyword = keyword(nodes);
    if (!Expression.DEFAULT.equals(keyword)) {
      TargetColumns.requireWritable(column, table);
    }
    if (keyword != null) {
      return keyword;
    }
    String text = requireNonNull(text(nodes));
    boolean number = nodes.get(nodes.size() - 1).is(Token.Type.NUMBER);
    if (Fit.bends(number ? NUMBER : TEXT, column, text)) {
      throw Fit.refusal(table, column, text);
    }
    if (number && Fit.isWhole(column.kind())) {
      text = whole(text);
    }
    return Expression.of(Expression.Converted.text(text, column));
  }

  /** PostgreSQL reads neither 1.0 nor 1e3 as an integer. */
  private static String whole(String number) {
    try {
      return new BigDecimal(number).stripTrailingZeros().toPlainString();
    } catch (NumberFormatException hugeExponent) {
      return number;
    }
  }

  /** Returns the text form of {@code x'...'}, if the nodes at this place are one. */
  static @Nullable String bytes(List<Node> nodes, int at) {
    if (!nodes.get(at).is("x") || !Node.at(nodes, at + 1).is(Token.Type.STRING)) {
      return null;
    }
    Token digits = ((Node.Leaf) nodes.get(at + 1)).token();
    if (digits.text().length() % 2 != 0 || !HEX.matcher(digits.text()).matches()) {
      throw Node.error(
          digits,
          Fit.show(digits.text()) + " are no bytes",
          "Write two hexadecimal digits for each byte.");
    }
    return "\\x" + digits.text().toLowerCase(Locale.ROOT);
  }

  private static @Nullable Expression keyword(List<Node> nodes) {
    if (nodes.size() == 1 && nodes.get(0).is("NULL")) {
      return Expression.NULL;
    }
    return nodes.size() == 1 && nodes.get(0).is("DEFAULT") ? Expression.DEFAULT : null;
  }

  private static @Nullable String text(List<Node> nodes) {
    if (nodes.isEmpty()
        || nodes.size() > 2
        || !(nodes.get(nodes.size() - 1) instanceof Node.Leaf last)) {
      return null;
    }
    String text = last.token().text();
    Node first = nodes.get(0);
    if (last.is(Token.Type.NUMBER)) {
      return nodes.size() == 1 || first.is("+") ? text : first.is("-") ? "-" + text : null;
    }
    if (last.is(Token.Type.STRING)) {
      return nodes.size() == 1 || first.is("DATE", "TIME", "TIMESTAMP") ? text : bytes(nodes, 0);
    }
    return nodes.size() == 1 && last.is("TRUE", "FALSE") ? text.toLowerCase(Locale.ROOT) : null;
  }
}
