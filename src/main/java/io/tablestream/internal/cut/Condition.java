package io.tablestream.internal.cut;

import java.util.List;

/** A filter as it was parsed. IN, BETWEEN and the negated forms are spelled with these. */
sealed interface Condition {

  /** Holds if all parts do, or if any does. */
  record Junction(boolean all, List<Condition> parts) implements Condition {}

  record Not(Condition part) implements Condition {}

  /** Its column is spelled as {@link Strategy#find} takes it, like that of the others. */
  record IsNull(String column) implements Condition {}

  /** Holds if the column stands in this relation to any of the literals. */
  record Compare(String column, Relation relation, List<Literal> literals) implements Condition {}

  record Like(String column, String pattern) implements Condition {}

  /** A value as it was written, without its quotes. */
  record Literal(Type type, String text) {
    enum Type {
      NUMBER,
      STRING,
      BOOLEAN
    }

    @Override
    public String toString() {
      return type == Type.STRING ? "'" + text + "'" : text;
    }
  }

  enum Relation {
    EQUAL,
    LESS,
    GREATER
  }
}
