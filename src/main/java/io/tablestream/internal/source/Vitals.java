package io.tablestream.internal.source;

import io.tablestream.internal.spi.LoadCount;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/**
 * What the lead's {@link Monitor} tells the {@link JobMetrics}.
 *
 * @param asOf a time, in microseconds, up to which every commit is applied; 0 if unknown
 * @param load null unless tables are being loaded
 */
record Vitals(long asOf, @Nullable Long heldBytes, @Nullable LoadCount load)
    implements SourceEvent {}
