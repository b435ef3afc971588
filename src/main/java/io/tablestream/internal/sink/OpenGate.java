package io.tablestream.internal.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.Change;
import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.codec.Wire;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.model.Parcel;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Remedy;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Gate} for a source that names its tables only in its changes. It admits each table at
 * its first change, and from then on holds it to that definition.
 *
 * <p>Such a source's load spans checkpoints, so its rows are staged like any change. A table that
 * must be emptied before it has had a change is admitted as the target describes it, as a
 * <em>stand-in</em>.
 */
public final class OpenGate extends Gate {
  private static final long serialVersionUID = 1L;

  /** One table that has had a change. */
  public static final StateFormat<Outlet> TABLE_FORMAT =
      new StateFormat<>(
          "A table of the sink in the checkpoint",
          1,
          (out, outlet) -> {
            Wire.writeTable(out, outlet.table());
            out.writeBoolean(outlet.content() == Outlet.Content.RESULT);
          },
          in -> outletOf(Wire.readTable(in), in.readBoolean(), false));

  /** The version of a loaded row, which puts it before every change from the log. */
  private static final long LOADED = Long.MIN_VALUE;

  private final Set<TableName> standIns = new HashSet<>();

  /** The last TRUNCATE of each table that has had no other change. An earlier one may yet come. */
  private final Map<TableName, RowChange> truncated = new HashMap<>();

  private transient @Nullable ListState<byte[]> tables;

  public OpenGate(Run run) {
    super(run, List.of(), 0);
  }

  /** Returns a change as it must be sent here. */
  public static Change unload(Change change) {
    if (!(change instanceof RowChange row) || !row.isLoad()) {
      return change;
    }
    Commit commit = new Commit(LOADED, row.commit().micros(), 0, 0);
    return new RowChange(row.definition(), row.op(), row.row(), null, commit, row.sequence());
  }

  /** Checks the target for a job that starts without a checkpoint. It changes nothing. */
  public static void check(Run run, Target target, Findings findings) {
    fitEarlier(run, target, earlier(run, target), findings);
  }

  /** Returns stand-ins for the tables that an earlier job has written. */
  private static List<Outlet> earlier(Run run, Target target) {
    Progress progress = target.progress(run.name());
    List<Outlet> found = new ArrayList<>();
    if (progress != null) {
      progress
          .tables()
          .forEach(
              (name, held) -> {
                Table table = held.shape() == null ? null : describe(run, name);
                if (table != null && held.target().equals(run.targetOf(name))) {
                  found.add(new Outlet(table, Outlet.Content.HISTORY, "", reloads(run, name)));
                }
              });
    }
    return found;
  }

  private static List<Table> fitEarlier(
      Run run, Target target, List<Outlet> earlier, Findings findings) {
    List<Table> replaced = Outlet.fit(run, target, earlier, true, findings);
    if (!findings.problems().isEmpty() && !earlier.stream().allMatch(Outlet::overwrite)) {
      findings
          .problems()
          .add(
              0,
              new Problem(
                  "The job starts without a checkpoint, and '%s' has written the target before."
                      .formatted(run.name()),
                  "To go on from there, restore the job from its latest checkpoint or savepoint."));
    }
    return replaced;
  }

  /** Returns a source table's copy under the source's name, or null if there is none. */
  private static @Nullable Table describe(Run run, TableName name) {
    try (Store store = Connector.of(run.target()).store(run.target(), run.notices())) {
      Table copy = store.describe(run.targetOf(name));
      return copy == null
          ? null
          : new Table(
              name,
              copy.columns(),
              copy.key(),
              copy.deferrable(),
              copy.product(),
              copy.version(),
              false);
    }
  }

  private static boolean reloads(Run run, TableName name) {
    return run.reload().stream()
        .anyMatch(pattern -> !pattern.find(List.of(name), name.schema()).isEmpty());
  }

  private static Outlet outletOf(Table table, boolean whole, boolean overwrite) {
    return new Outlet(
        table, whole ? Outlet.Content.RESULT : Outlet.Content.ADDITIONS, "changes", overwrite);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    tables =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(
                    "tables", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    for (byte[] stored : tables.get()) {
      put(SimpleVersionedSerialization.readVersionAndDeSerialize(TABLE_FORMAT, stored));
    }
  }

  @Override
  List<Table> fitFresh(Target target, Findings findings) {
    for (Outlet outlet : earlier(run(), target)) {
      standIns.add(outlet.table().name());
      put(outlet);
    }
    return fitEarlier(run(), target, outlets(), findings);
  }

  @Override
  public void processElement(StreamRecord<Parcel> element) {
    List<Event> passed = new ArrayList<>();
    run().guard(() -> element.getValue().events().forEach(each -> pass((RowChange) each, passed)));
    super.processElement(element.replace(new Parcel(element.getValue().writer(), passed)));
  }

  private void pass(RowChange change, List<Event> passed) {
    Outlet known = standIns.contains(change.table()) ? null : outlet(change.table());
    if (change.isTruncate()) {
      if (known == null) {
        truncateUnknown(change);
      } else {
        passed.add(RowChange.truncate(known.table(), change.commit(), change.sequence()));
      }
      return;
    }
    boolean loaded = change.commitVersion() == LOADED;
    if (known == null) {
      welcome(change.definition(), loaded);
      RowChange truncate = truncated.remove(change.table());
      if (truncate != null) {
        pass(truncate, passed);
      }
    } else if (!known.table().equals(change.definition())) {
      throw redefined(known.table(), change.definition());
    } else if (loaded && known.content() == Outlet.Content.ADDITIONS) {
      // The load's rows were overtaken by a change in a parcel for another writer.
      Outlet whole = outletOf(known.table(), true, false);
      try (Target target = run().connect()) {
        fit(target, whole);
      }
      put(whole);
    }
    passed.add(change);
  }

  /** Rows that are there stay under changes from the log, and keep a load out. */
  private void welcome(Table table, boolean loaded) {
    boolean emptied = standIns.remove(table.name());
    boolean overwrite = emptied || reloads(run(), table.name());
    Outlet outlet = outletOf(table, loaded, overwrite);
    try (Target target = run().connect()) {
      boolean replaced = fit(target, outlet);
      admit(target, outlet, replaced && !emptied);
    }
  }

  private void truncateUnknown(RowChange truncate) {
    TableName name = truncate.table();
    truncated.merge(
        name, truncate, (one, other) -> one.order().compareTo(other.order()) > 0 ? one : other);
    Table copy = standIns.contains(name) ? null : describe(run(), name);
    if (copy != null) {
      Outlet outlet = outletOf(copy, false, true);
      try (Target target = run().connect()) {
        admit(target, outlet, fit(target, outlet));
      }
      standIns.add(name);
    }
  }

  /** Returns whether the table is to be created or emptied. */
  private boolean fit(Target target, Outlet outlet) {
    Findings findings = new Findings(run().caller());
    List<Table> replaced = Outlet.fit(run(), target, List.of(outlet), true, findings);
    Fatal.ifAny(findings.problems());
    findings.notices().forEach(run().notices());
    return !replaced.isEmpty();
  }

  private Fatal redefined(Table before, Table now) {
    return new Fatal(
        "The columns or the key of %s have changed in the source, from %s to %s."
            .formatted(now.name(), show(before), show(now)),
        Remedy.RELOAD_REDEFINED.say(run().caller(), now.name()));
  }

  private static String show(Table table) {
    return table.columns().stream()
        .map(column -> column.name() + " " + column.type())
        .collect(
            joining(
                ", ",
                "(",
                table.isKeyed() ? "; key " + String.join(", ", table.keyNames()) + ")" : ")"));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    List<byte[]> stored = new ArrayList<>();
    for (Outlet outlet : outlets()) {
      if (!standIns.contains(outlet.table().name())) {
        stored.add(SimpleVersionedSerialization.writeVersionAndSerialize(TABLE_FORMAT, outlet));
      }
    }
    requireNonNull(tables).update(stored);
  }
}
