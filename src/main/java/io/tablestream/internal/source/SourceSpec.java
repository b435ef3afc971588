package io.tablestream.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Notices;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks of the source.
 *
 * @param run the id of this run
 * @param columns for a table of which only some columns are read, those
 * @param latest whether new tables start empty, rather than with a load
 * @param since if not null, the time at which those start; else they start now
 * @param once whether to end after all that was committed before the start
 * @param loadRate how many rows a load may read in a second; 0 for no limit
 */
public record SourceSpec(
    String name,
    String run,
    Address address,
    Selection selection,
    Map<TableName, List<String>> columns,
    boolean latest,
    @Nullable Instant since,
    boolean once,
    Caller caller,
    long loadRate)
    implements Serializable {

  public SourceSpec forNewRun() {
    return new SourceSpec(
        name,
        UUID.randomUUID().toString(),
        address,
        selection,
        columns,
        latest,
        since,
        once,
        caller,
        loadRate);
  }

  public Notices notices() {
    return new Notices(run);
  }

  public Source connect() {
    return Connector.of(address).source(address, notices());
  }
}
