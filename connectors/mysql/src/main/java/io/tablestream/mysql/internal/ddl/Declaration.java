package io.tablestream.mysql.internal.ddl;

import io.tablestream.mysql.internal.binlog.Query;
import org.jspecify.annotations.Nullable;

/** A column as an ADD, a MODIFY or a CHANGE declares it. */
final class Declaration {
  /** The column that it replaces; null if it is added. */
  final @Nullable String replaces;

  final String name;
  ColumnType type;
  boolean nullable;
  boolean counts;
  boolean generated;
  boolean isKey;
  Literal initial = Literal.ABSENT;

  /** The column that it follows; empty to be the first, and null if it says neither. */
  @Nullable String after;

  /** Takes all from its type on that it understands. */
  Declaration(@Nullable String replaces, String name, Words words, Query query) {
    this.replaces = replaces;
    this.name = name;
    this.type = ColumnType.take(words);
    // Else the server gives a TIMESTAMP attributes of its own choice.
    boolean plain = !type.base().equals("timestamp") || query.session().explicitDefaults();
    this.nullable = plain;
    boolean understood = true;
    while (understood && words.hasMore()) {
      ColumnType more = type.takeAttribute(words);
      type = more == null ? type : more;
      understood = more != null || takeAttribute(words, query) || skipAttribute(words);
    }
    // Outside a strict mode, the server drops the default of a type that can have none.
    boolean dropped =
        nullable
            && !query.isStrict()
            && type.base().matches(".*text|.*blob|json")
            && (initial.form() == Literal.Form.STRING || initial.form() == Literal.Form.HEX);
    if (dropped || (!plain && !nullable && initial.form() == Literal.Form.ABSENT)) {
      initial = Literal.UNKNOWN;
    }
  }

  private boolean takeAttribute(Words words, Query query) {
    if (words.take("NULL")) {
      nullable = true;
    } else if (words.take("NOT", "NULL")) {
      nullable = false;
    } else if (words.take("DEFAULT")) {
      initial = Literal.take(words, query);
    } else if (words.take("AUTO_INCREMENT")) {
      counts = true;
      nullable = false;
    } else if (words.take("GENERATED", "ALWAYS", "AS") || words.take("AS")) {
      words.bracketed();
      generated = true;
    } else if (words.take("PRIMARY", "KEY") || words.take("KEY")) {
      isKey = true;
    } else if (words.take("FIRST")) {
      after = "";
    } else if (words.take("AFTER")) {
      after = words.next();
    } else {
      return false;
    }
    return true;
  }

  /** Takes an attribute that says nothing of the rows that are there. */
  private static boolean skipAttribute(Words words) {
    if (words.take("ON", "UPDATE")
        || words.takeAny("COMMENT", "COLUMN_FORMAT", "STORAGE", "SRID")) {
      words.next();
      words.bracketed();
    } else if (words.take("CONSTRAINT")) {
      if (!words.peek().keyword().equals("CHECK")) {
        words.next();
      }
    } else if (words.take("CHECK")) {
      words.bracketed();
    } else {
      return words.take("UNIQUE", "KEY")
          || words.take("NOT", "ENFORCED")
          || words.takeAny("UNIQUE", "ENFORCED", "VISIBLE", "INVISIBLE", "STORED", "VIRTUAL");
    }
    return true;
  }
}
