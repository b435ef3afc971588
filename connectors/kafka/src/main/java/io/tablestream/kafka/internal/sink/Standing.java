package io.tablestream.kafka.internal.sink;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.codec.Wire;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Staged;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The record in which Kafka keeps a replication's progress. Each change of it is a new record.
 *
 * @param revision counts the records
 * @param copies for each table that has had a commit, the topic that this went to
 */
public record Standing(long revision, Progress progress, Map<TableName, Copy> copies) {
  /** A stored format. */
  public static final StateFormat<Standing> FORMAT =
      new StateFormat<>("The progress in the Kafka target", 1, Standing::write, Standing::read);

  /**
   * A topic that holds a table.
   *
   * @param topicId tells it from a later topic of its name
   * @param partitions over how many of its partitions the keys are spread
   */
  public record Copy(String topicId, int partitions, Format format) {}

  /** Returns the record with which a run takes the fence, from no record if it is the first. */
  static Standing claimed(@Nullable Standing before, Run run) {
    Progress old = before == null ? null : before.progress;
    return new Standing(
        before == null ? 1 : before.revision + 1,
        new Progress(
            run.name(),
            run.slot(),
            run.source(),
            run.fence(),
            run.id(),
            old == null ? 0 : old.attempt(),
            old == null ? Position.NONE : old.position(),
            old == null ? 0 : old.asOf(),
            now(),
            null,
            old == null ? Map.of() : old.tables()),
        before == null ? Map.of() : before.copies);
  }

  /** Returns it with the next attempt, in which a table may have to be loaded again. */
  Standing nextAttempt(@Nullable TableName doubted) {
    Map<TableName, Progress.OfTable> tables = new LinkedHashMap<>(progress.tables());
    tables.computeIfPresent(doubted, (name, table) -> changed(table, null, 0));
    return next(progress.attempt() + 1, progress.position(), progress.asOf(), tables, copies);
  }

  /** Returns it with exactly these tables. One that is to be loaded loses its shape. */
  Standing prepared(Run run, List<Table> wanted, Set<TableName> loading) {
    Map<TableName, Progress.OfTable> tables = new LinkedHashMap<>();
    Map<TableName, Copy> kept = new HashMap<>();
    for (Table each : wanted) {
      TableName name = each.name();
      TableName target = run.targetOf(name);
      Progress.OfTable old = progress.tables().get(name);
      if (old == null || !old.target().equals(target)) {
        tables.put(name, new Progress.OfTable(target, null, 0, 0, 0, 0, 0));
        continue;
      }
      // A query's shape says whose the rows are, which holds until they are replaced.
      boolean anew = loading.contains(name) && run.route() != Run.Route.QUERY;
      tables.put(
          name,
          anew
              ? new Progress.OfTable(target, null, old.loadedFence(), 0, 0, 0, old.changes())
              : old);
      if (copies.containsKey(name)) {
        kept.put(name, copies.get(name));
      }
    }
    return next(progress.attempt(), progress.position(), progress.asOf(), tables, kept);
  }

  /** Returns it after a commit that has written to some topics. */
  Standing moved(Advance advance, List<Staged> staged, Map<TableName, Copy> written) {
    Map<TableName, Progress.OfTable> tables = new LinkedHashMap<>(progress.tables());
    Map<TableName, Long> loadRows = new HashMap<>();
    staged.forEach(each -> loadRows.put(each.table().name(), each.loadRows()));
    for (Table loaded : advance.loaded()) {
      long rows = loadRows.getOrDefault(loaded.name(), 0L);
      tables.computeIfPresent(
          loaded.name(),
          (name, old) ->
              new Progress.OfTable(old.target(), old.shape(), progress.fence(), rows, 0, 0, 0));
    }
    for (Staged each : staged) {
      tables.computeIfPresent(
          each.table().name(), (name, old) -> changed(old, old.shape(), each.changes()));
    }
    advance
        .shapes()
        .forEach((table, shape) -> tables.computeIfPresent(table, (n, t) -> changed(t, shape, 0)));
    Map<TableName, Copy> all = new HashMap<>(copies);
    all.putAll(written);
    long asOf = Math.max(progress.asOf(), advance.asOf());
    return next(progress.attempt(), advance.to(), asOf, tables, all);
  }

  private static Progress.OfTable changed(
      Progress.OfTable old, @Nullable String shape, long moreChanges) {
    return new Progress.OfTable(
        old.target(),
        shape,
        old.loadedFence(),
        old.loadedRows(),
        old.loadDone(),
        old.loadTotal(),
        old.changes() + moreChanges);
  }

  private Standing next(
      long attempt,
      Position position,
      long asOf,
      Map<TableName, Progress.OfTable> tables,
      Map<TableName, Copy> nextCopies) {
    return new Standing(
        revision + 1,
        new Progress(
            progress.name(),
            progress.slot(),
            progress.source(),
            progress.fence(),
            progress.run(),
            attempt,
            position,
            asOf,
            now(),
            null,
            tables),
        nextCopies);
  }

  static long now() {
    return Times.micros(Instant.now());
  }

  private static void write(DataOutputView out, Standing standing) throws IOException {
    Progress progress = standing.progress;
    out.writeLong(standing.revision);
    Wire.writeText(out, progress.name());
    Wire.writeText(out, progress.slot());
    Wire.writeText(out, progress.source());
    out.writeLong(progress.fence());
    Wire.writeText(out, progress.run());
    out.writeLong(progress.attempt());
    Wire.writePosition(out, progress.position());
    out.writeLong(progress.asOf());
    out.writeLong(progress.updatedAt());
    out.writeInt(progress.tables().size());
    for (TableName name : progress.tables().keySet()) {
      Progress.OfTable table = requireNonNull(progress.tables().get(name));
      Wire.writeName(out, name);
      Wire.writeName(out, table.target());
      Wire.writeOptional(out, table.shape(), Wire::writeText);
      out.writeLong(table.loadedFence());
      out.writeLong(table.loadedRows());
      out.writeLong(table.changes());
      Copy copy = standing.copies.get(name);
      out.writeBoolean(copy != null);
      if (copy != null) {
        Wire.writeText(out, copy.topicId);
        out.writeInt(copy.partitions);
        Wire.writeText(out, copy.format.name());
      }
    }
  }

  private static Standing read(DataInputView in) throws IOException {
    long revision = in.readLong();
    Map<TableName, Progress.OfTable> tables = new LinkedHashMap<>();
    Map<TableName, Copy> copies = new HashMap<>();
    Progress progress =
        new Progress(
            Wire.readText(in),
            Wire.readText(in),
            Wire.readText(in),
            in.readLong(),
            Wire.readText(in),
            in.readLong(),
            Wire.readPosition(in),
            in.readLong(),
            in.readLong(),
            null,
            tables);
    for (int left = in.readInt(); left > 0; left--) {
      TableName name = Wire.readName(in);
      TableName target = Wire.readName(in);
      String shape = Wire.readOptional(in, Wire::readText);
      tables.put(
          name,
          new Progress.OfTable(target, shape, in.readLong(), in.readLong(), 0, 0, in.readLong()));
      if (in.readBoolean()) {
        copies.put(
            name, new Copy(Wire.readText(in), in.readInt(), Format.valueOf(Wire.readText(in))));
      }
    }
    return new Standing(revision, progress, copies);
  }
}
