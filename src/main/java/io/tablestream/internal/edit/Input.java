package io.tablestream.internal.edit;

import io.tablestream.internal.model.Column;
import java.util.List;

/**
 * Rows that come from outside the database, and that its edits read.
 *
 * @param rows in the text form of {@link io.tablestream.internal.model.Rows}. They may be more than
 *     memory holds, and may be read more than once.
 */
public record Input(List<Column> columns, Iterable<byte[]> rows) {}
