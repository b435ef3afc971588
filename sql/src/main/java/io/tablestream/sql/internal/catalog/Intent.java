package io.tablestream.sql.internal.catalog;

import io.tablestream.internal.spi.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * A stream's move, which has happened if, and only if, the target holds the marker.
 *
 * @param target the address of that database, with its references unresolved
 * @param identity that database's, since the address may lead to another in another process
 * @param machine where the target is a file, the name of the machine that has it
 * @param version see {@link StreamEntry.Consumed}
 */
public record Intent(
    String stream,
    String marker,
    String target,
    String identity,
    @Nullable String machine,
    Cursor to,
    long version) {
  @Override
  public String toString() {
    return marker; // The address may hold a password.
  }
}
