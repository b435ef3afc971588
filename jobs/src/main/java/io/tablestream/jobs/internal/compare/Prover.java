package io.tablestream.jobs.internal.compare;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Ranges;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.TableReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** One run of a plan. It holds both sides' snapshots, so it stays in one task from start to end. */
public final class Prover implements AutoCloseable {
  /** With more changes between the snapshots than this, tables are fetched whole. */
  private static final int MOST_TOUCHED = 1 << 20;

  private final ComparePlan plan;
  private final Request request;
  private final Consumer<String> notices;
  private final Consumer<Difference> differences;
  private final List<Replica> replicas = new ArrayList<>();
  private final Repair repair;
  private final Map<Integer, TableReport> reports = new TreeMap<>();

  /** What is known of one table while its rows are gathered. */
  private static final class Gathered {
    private final Narrowing narrowing;
    private final LongStream.Builder touched = LongStream.builder();
    private final AtomicLong fetched = new AtomicLong();
    private @Nullable Ranges ranges;

    Gathered(Pairing table) {
      narrowing = new Narrowing(table);
    }
  }

  private Prover(ComparePlan plan, Consumer<String> notices, Consumer<Difference> differences) {
    this.plan = plan;
    this.request = plan.request();
    this.notices = notices;
    this.differences = differences;
    this.repair = new Repair(plan);
  }

  /** Compares, repairs if that is asked for, and returns a report for each table. */
  public static List<TableReport> run(
      ComparePlan plan, Consumer<String> notices, Consumer<Difference> differences) {
    try (Prover prover = new Prover(plan, notices, differences)) {
      return prover.run();
    } catch (Doubt.Raised raised) {
      throw Replica.changed(raised);
    } catch (RuntimeException | OutOfMemoryError e) {
      throw Failures.classify(e);
    }
  }

  private List<TableReport> run() {
    Map<String, List<Pairing>> groups = new LinkedHashMap<>();
    for (Pairing table : plan.tables()) {
      String group = table.feed() == null ? "" : table.isLive() + table.feed().name();
      groups.computeIfAbsent(group, name -> new ArrayList<>()).add(table);
    }
    for (List<Pairing> tables : groups.values()) {
      compare(tables);
    }
    FailurePoint.DIFFERENCES_FOUND.pass();
    if (repair.isNeeded()) {
      try (Store target = open(request.to())) {
        repair.apply(requireNonNull(target.comparing()), replicas);
      }
    }
    return List.copyOf(reports.values());
  }

  private Store open(Address address) {
    return Connector.of(address).store(address, notices);
  }

  /** Compares tables that share their snapshots: those of one replication, or those of none. */
  private void compare(List<Pairing> tables) {
    Pairing first = tables.get(0);
    Replica replica =
        first.isLive() || (first.feed() != null && request.repairs())
            ? new Replica(request, tables, notices)
            : null;
    if (replica != null) {
      replicas.add(replica);
    }
    Map<Integer, Gathered> gathered = new HashMap<>();
    tables.forEach(table -> gathered.put(table.number(), new Gathered(table)));
    try (Sorter entries = new Sorter()) {
      gather(tables, replica, gathered, entries);
      for (Pairing table : tables) {
        Judge judge =
            new Judge(table, request, differences, request.repairs() ? repair::add : entry -> {});
        for (byte[] key = entries.nextKey();
            key != null && Pairing.numberOf(key) == table.number();
            key = entries.nextKey()) {
          judge.judge(key, entries);
        }
        Gathered own = requireNonNull(gathered.get(table.number()));
        reports.put(table.number(), judge.report(own.narrowing.equalRows(), own.fetched.get()));
      }
    }
    if (replica != null && !request.repairs()) {
      replicas.remove(replica);
      replica.close();
    }
  }

  private void gather(
      List<Pairing> tables,
      @Nullable Replica replica,
      Map<Integer, Gathered> gathered,
      Sorter entries) {
    Address from = request.from();
    try (Store target = open(request.to());
        Store source = from == null ? null : open(from)) {
      if (source == null) {
        Pairing table = tables.get(0);
        Gathered own = requireNonNull(gathered.get(table.number()));
        requireNonNull(plan.file())
            .read(table.read(true), (line, row) -> add(table, own, true, line, row, entries));
        new Sides.Side(target, "", false)
            .fetch(
                own.narrowing.operand(false), null, row -> add(table, own, false, 0, row, entries));
        return;
      }
      boolean live = replica != null && replica.isRunning();
      String pinned =
          live
              ? requireNonNull(replica).pin(source, requireNonNull(target.comparing()))
              : source.snapshot();
      Sides sides =
          new Sides(
              new Sides.Side(source, pinned, true),
              new Sides.Side(target, target.snapshot(), false));
      if (replica != null && !live) {
        replica.requireNothingPending();
      }
      Runnable work =
          () -> {
            tables.forEach(table -> start(requireNonNull(gathered.get(table.number())), sides));
            if (replica != null) {
              readLog(replica, sides.target(), gathered, entries);
            }
            tables.forEach(
                table ->
                    fetch(table, requireNonNull(gathered.get(table.number())), sides, entries));
          };
      if (live) {
        sides.target().comparing().steadily(work);
      } else {
        work.run();
      }
    }
  }

  private static void start(Gathered table, Sides sides) {
    table.ranges = table.narrowing.start(sides);
  }

  private static void readLog(
      Replica replica, Sides.Side target, Map<Integer, Gathered> gathered, Sorter entries) {
    AtomicLong changes = new AtomicLong();
    replica.advance(
        target.comparing().progress(target.snapshot()),
        (table, entry) -> {
          Gathered own = requireNonNull(gathered.get(table.number()));
          entries.add(entry);
          if (own.ranges != null && changes.incrementAndGet() <= MOST_TOUCHED) {
            own.touched.add(own.narrowing.place(entry.row(), true));
          } else {
            own.ranges = null;
          }
        });
  }

  private void fetch(Pairing table, Gathered own, Sides sides, Sorter entries) {
    if (own.ranges != null) {
      own.ranges = own.narrowing.narrow(sides, own.ranges, own.touched.build().toArray());
    }
    sides.both(
        side -> {
          if (side.isSource() && !table.filter().isEmpty()) {
            table.fetchFiltered(
                (read, rows) -> side.fetch(own.narrowing.operand(true, read), null, rows),
                row -> add(table, own, true, 0, row, entries));
          } else if (side.isSource() || table.exists()) {
            side.fetch(
                own.narrowing.operand(side.isSource()),
                own.ranges,
                row -> add(table, own, side.isSource(), 0, row, entries));
          }
          return true;
        });
  }

  private static void add(
      Pairing table, Gathered own, boolean ofSource, long line, byte[] row, Sorter entries) {
    // A changed row that is placed wrongly would not be fetched, and so be taken for a missing one.
    if (table.isLive()
        && own.ranges != null
        && !Narrowing.holds(own.ranges, own.narrowing.place(row, ofSource))) {
      throw new Fatal(
          "A database spells the key %s of %s in a way that TableStream does not foresee."
              .formatted(table.showKey(row), table.input()),
          "Stop the replication to compare this table, and report this as a bug.");
    }
    own.fetched.incrementAndGet();
    entries.add(
        new Entry(
            table.sortKey(row, ofSource), ofSource ? Entry.Tag.INPUT : Entry.Tag.HELD, line, row));
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(replicas);
    repair.close();
  }
}
