package io.tablestream.mysql.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.support.Retry;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.binlog.Binlog;
import io.tablestream.mysql.internal.binlog.LogEvent;
import io.tablestream.mysql.internal.ddl.Lineage;
import io.tablestream.mysql.internal.ddl.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The binary log's changes, in whole transactions. */
final class MySqlLog implements Log {
  /** A poll ends at the first transaction's end after so much, so that a barrier need not wait. */
  private static final int POLL_BYTES = 256 << 10;

  private static final Duration BETWEEN_BEACONS = Duration.ofSeconds(1);

  private final Server server;
  private final Decoder decoder;
  private final Receiver receiver;
  private final long loadedVersion;
  private final boolean hasGtids;
  private long asOf;
  private long toldVersion;
  private long nextBeacon = System.nanoTime();

  /** The end of the server's log at a moment; once we have read that far, we are as of then. */
  private long sampledVersion;

  private long sampledMicros;

  MySqlLog(
      Server server, Request request, Map<TableName, Lineage> lineages, Consumer<String> notices) {
    Place start = Place.parse(request.place());
    this.server = server;
    this.hasGtids = start.gtids() != null;
    this.loadedVersion = request.loaded().values().stream().reduce(0L, Math::max);
    this.decoder = new Decoder(server, request, lineages);
    warnOfCascades(request, notices);
    this.toldVersion = decoder.version();
    this.receiver = new Receiver(start.open(server, true), request.wake());
  }

  private void warnOfCascades(Request request, Consumer<String> notices) {
    UnaryOperator<TableName> fold = Changes.folding(server);
    Set<TableName> names =
        request.tables().stream()
            .map(table -> fold.apply(table.name()))
            .collect(Collectors.toSet());
    decoder.onStatement(
        statement ->
            statement
                .effects(names, fold)
                .forEach(
                    (name, effect) -> {
                      if (effect == Statement.Effect.ALTERED
                          && statement.alterTable().addsCascade()) {
                        server.run(
                            "read the catalog",
                            sql -> Survey.noticeCascades(sql, Set.of(name), notices));
                      }
                    }));
  }

  @Override
  public boolean poll(Consumer<RowChange> out) {
    boolean beforeLoad = decoder.version() <= loadedVersion;
    long bytes = 0;
    for (LogEvent event = next(); event != null; event = next()) {
      decoder.decode(event, out);
      bytes += event.length();
      if (!decoder.inTransaction()
          && (bytes >= POLL_BYTES || (beforeLoad && decoder.version() > loadedVersion))) {
        break;
      }
    }
    return bytes > 0;
  }

  private @Nullable LogEvent next() {
    try {
      return receiver.next(decoder.inTransaction());
    } catch (Binlog.Refused refused) {
      // The next attempt says what is lost, and what to do.
      Optional<String> gap =
          server.call("check the binary log", sql -> LogFiles.gap(sql, decoder.place()));
      if (gap.isPresent()) {
        throw new Retry("The " + server + " cannot send its log: " + gap.get() + ".");
      }
      throw refused;
    }
  }

  @Override
  public String place() {
    return decoder.place().toString();
  }

  @Override
  public boolean hasReached(String place) {
    return decoder.version() >= Place.parse(place).version();
  }

  /** "Now" leaves no beacon in this log, so any place that was passed may be waited for. */
  @Override
  public boolean takeBeacon() {
    if (decoder.version() == toldVersion || System.nanoTime() - nextBeacon < 0) {
      return false;
    }
    toldVersion = decoder.version();
    nextBeacon = System.nanoTime() + BETWEEN_BEACONS.toNanos();
    return true;
  }

  @Override
  public long asOf() {
    long sampled = decoder.version() >= sampledVersion ? sampledMicros : 0;
    asOf = Math.max(asOf, Math.max(decoder.lastCommitMicros(), sampled));
    return asOf;
  }

  /** The log shows all DDL, so this only looks where the log ends. */
  @Override
  public void verify() {
    asOf = asOf();
    long micros = server.call("read the time", LogFiles::clock);
    Place end = server.call("read the log's position", Place::current);
    if (hasGtids == (end.gtids() == null)) {
      throw new Retry("The gtid_mode of the " + server + " has changed.");
    }
    if (decoder.version() >= sampledVersion) {
      sampledMicros = micros;
      sampledVersion = end.version();
    }
  }

  @Override
  public Map<TableName, String> takeShapes() {
    return Map.of();
  }

  /** The server keeps its log for a time, whoever reads it. */
  @Override
  public void release(String place) {}

  @Override
  public void close() {
    receiver.close();
    decoder.close();
  }
}
