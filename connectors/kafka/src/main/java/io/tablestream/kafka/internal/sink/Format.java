package io.tablestream.kafka.internal.sink;

import java.util.Locale;

/** How a table's changes are spelled as messages. */
public enum Format {
  /** Debezium's envelope, with the row before and after. */
  DEBEZIUM,
  /** The row under its key, or a tombstone. */
  UPSERT,
  /** As {@link #UPSERT}, and the rows of a table with no key, as long as none is removed. */
  APPEND;

  /** Returns the format that its messages have: {@link #APPEND} only allows more tables. */
  Format spelling() {
    return this == APPEND ? UPSERT : this;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
