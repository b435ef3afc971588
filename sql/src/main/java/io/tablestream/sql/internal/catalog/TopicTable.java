package io.tablestream.sql.internal.catalog;

import io.tablestream.internal.spi.Cursor;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * A table that is kept from a topic, through a stream of its own.
 *
 * @param stream the id of that stream
 * @param query what it holds; null for a source table, which is a CDC table on that stream
 * @param zone the one in which the query runs
 * @param origin where the stream stood at first
 * @param dropped how many rows the query has left out for a NULL in their key
 */
public record TopicTable(
    FullName name,
    String stream,
    @Nullable String query,
    ZoneId zone,
    Cursor origin,
    long dropped) {}
