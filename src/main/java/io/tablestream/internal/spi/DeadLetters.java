package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Table;
import java.util.List;

/** The table that takes a topic's messages which give no row, whole, each with its reason. */
public final class DeadLetters {
  public static final List<Column> COLUMNS =
      List.of(
          Columns.of("topic", Kind.TEXT),
          Columns.of("message_partition", Kind.INTEGER),
          Columns.of("message_offset", Kind.BIGINT),
          Columns.of("message_time", Kind.TIMESTAMPTZ),
          Columns.of("message_key", Kind.BYTES),
          Columns.of("message_value", Kind.BYTES),
          Columns.of("error", Kind.TEXT));

  /** No topic has a schema, so no topic has such a table's name. */
  private static final String SCHEMA = "rejected";

  private static final String SUFFIX = "_dead_letters";

  private DeadLetters() {}

  /** Returns a topic's, as one more table of its source. */
  public static Table of(TableName topic) {
    return Topic.declaring(COLUMNS, List.of()).table(new TableName(SCHEMA, topic.table() + SUFFIX));
  }

  /** Returns the name that it has beside a table in a target. */
  public static TableName beside(TableName table) {
    return new TableName(table.schema(), table.table() + SUFFIX);
  }

  /** Returns the topic that fills one of a message source's tables. */
  public static TableName topicOf(TableName table) {
    return Topic.isTopic(table)
        ? table
        : Topic.name(table.table().substring(0, table.table().length() - SUFFIX.length()));
  }
}
