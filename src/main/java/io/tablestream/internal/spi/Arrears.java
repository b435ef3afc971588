package io.tablestream.internal.spi;

import org.jspecify.annotations.Nullable;

/**
 * How far a reader is behind its source. Each part is null where a source has no such measure.
 *
 * @param heldBytes the log that the source cannot discard because of the reader's slot
 * @param unreadBytes the log after the reader's place, that of other tables included
 * @param unreadRecords the messages after the reader's place
 */
public record Arrears(
    @Nullable Long heldBytes, @Nullable Long unreadBytes, @Nullable Long unreadRecords) {
  public static final Arrears UNKNOWN = new Arrears(null, null, null);
}
