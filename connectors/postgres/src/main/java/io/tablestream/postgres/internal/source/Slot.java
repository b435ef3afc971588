package io.tablestream.postgres.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import io.tablestream.internal.support.Retry;
import io.tablestream.internal.support.Wait;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** A replication slot, as seen from the connection that holds our advisory lock on it. */
final class Slot {
  private static final Duration LOOK_PAUSE = Duration.ofMillis(25);

  /** How long a run that has lost its fence gets to notice that and let go by itself. */
  private static final Duration GRACE = Duration.ofSeconds(3);

  private static final Duration COPY_PATIENCE = Duration.ofMinutes(5);

  /** A read has its WAL sender for a moment before and after it has its slot. */
  private static final Duration BETWEEN_READS = Duration.ofSeconds(5);

  /** Each refused connection costs the server a process and a line of its log. */
  private static final Duration NEXT_CONNECTION = Duration.ofMillis(500);

  private static final Duration CONFIRM_PAUSE = Duration.ofMillis(5);
  private static final Duration CONFIRM_PATIENCE = Duration.ofSeconds(30);

  private static final int FAILOVER_SLOTS = 17;

  /** A new slot, and its snapshot, which lives as long as the connection that made it is idle. */
  record Made(long lsn, String snapshot) {}

  private record State(boolean usable, long confirmed) {}

  private final Server server;
  private final String name;
  private final Consumer<String> notices;

  Slot(Server server, String name, Consumer<String> notices) {
    this.server = server;
    this.name = name;
    this.notices = notices;
  }

  /**
   * Takes an advisory lock that lasts as long as this connection. Only its holder drops or makes
   * the slot, so a run that has been overtaken cannot harm that of its successor.
   */
  void acquire(Sql sql, BooleanSupplier mayTakeOver) throws SQLException {
    awaitFree(
        sql,
        mayTakeOver,
        inner ->
            sql.is("SELECT pg_try_advisory_lock(?)", key()) ? List.of() : List.of(holder(sql)));
    boolean current = mayTakeOver.getAsBoolean();
    awaitFree(sql, () -> current && mayTakeOver.getAsBoolean(), this::reader);
  }

  private long key() {
    return HexFormat.fromHexDigitsToLong(Names.digest(name)) & Long.MAX_VALUE;
  }

  /** Returns the process that has acquired the slot, or 0. */
  int holder(Sql sql) throws SQLException {
    return sql.one(
        """
        SELECT coalesce(max(pid), 0) FROM pg_locks WHERE locktype = 'advisory' AND granted
          AND classid::bigint = ? AND objid::bigint = ? AND objsubid = 1
        """,
        row -> row.getInt(1),
        key() >>> 32,
        key() & 0xffffffffL);
  }

  private List<Integer> reader(Sql sql) throws SQLException {
    return sql.list(
        "SELECT active_pid FROM pg_replication_slots WHERE slot_name = ? AND active",
        row -> row.getInt(1),
        name);
  }

  private void awaitFree(Sql sql, BooleanSupplier mayTakeOver, Sql.Work<List<Integer>> holder)
      throws SQLException {
    long deadline = System.nanoTime() + GRACE.toNanos();
    for (List<Integer> held = holder.run(sql); !held.isEmpty(); held = holder.run(sql)) {
      int pid = held.get(0);
      if (System.nanoTime() - deadline > 0) {
        if (!mayTakeOver.getAsBoolean()) {
          throw new Retry(
              "The slot %s is in use by process %s of the %s.".formatted(name, pid, server));
        }
        sql.is("SELECT pg_terminate_backend(?)", pid);
        deadline = System.nanoTime() + GRACE.toNanos();
      }
      Retry.pause(LOOK_PAUSE);
    }
  }

  private @Nullable State state(Sql sql) throws SQLException {
    return sql
        .list(
            """
            SELECT wal_status IS DISTINCT FROM 'lost' AND to_jsonb(s) ->> 'invalidation_reason' IS NULL
                AND confirmed_flush_lsn IS NOT NULL AND database = current_database(),
              coalesce(confirmed_flush_lsn, '0/0')::text
            FROM pg_replication_slots s WHERE slot_name = ?
            """,
            row -> new State(row.getBoolean(1), Place.lsn(row.getString(2))),
            name)
        .stream()
        .findAny()
        .orElse(null);
  }

  /** See {@link Source#gap}. We confirm only what is applied, so a slot past it is not ours. */
  @Nullable String gap(Sql sql, Place place) throws SQLException {
    State state = state(sql);
    Place now = Place.current(sql);
    if (!now.system().equals(place.system())) {
      return "the source is another cluster than the one that it has read so far";
    }
    if (state == null) {
      return "its slot " + name + " is gone from the source";
    }
    if (!state.usable()) {
      return "the source has invalidated its slot " + name + " and removed the log that it held";
    }
    if (state.confirmed() > place.lsn()) {
      return "its slot %s was made anew or moved on, and no longer holds the log from %s"
          .formatted(name, place.lsnText());
    }
    if (now.timeline() == place.timeline() ? now.lsn() < place.lsn() : !isInHistory(place, now)) {
      return "the source has lost commits that were already read, in a failover or a restore";
    }
    return null;
  }

  private boolean isInHistory(Place place, Place now) {
    if (now.timeline() < place.timeline()) {
      return false;
    }
    try (Server replication = server.forReplication()) {
      String history =
          replication.call(
              "read the timeline's history",
              sql -> sql.one("TIMELINE_HISTORY " + now.timeline(), row -> row.getString(2)));
      return history
          .lines()
          .map(line -> line.split("\t", -1))
          .anyMatch(
              fork ->
                  fork[0].equals(String.valueOf(place.timeline()))
                      && Place.lsn(fork[1]) >= place.lsn());
    }
  }

  /** Returns where a usable slot stands, or null. */
  @Nullable Long confirmed(Sql sql) throws SQLException {
    State state = state(sql);
    return state == null || !state.usable() ? null : state.confirmed();
  }

  /** Makes the slot anew on a replication connection. */
  Made make(Sql sql, Server replication) throws SQLException {
    drop(sql);
    return create(
        sql,
        replication,
        name,
        Server.version(sql) >= FAILOVER_SLOTS
            ? "LOGICAL pgoutput (FAILOVER, "
            : "LOGICAL pgoutput (");
  }

  /** Makes the slot so that it goes with a replication connection. */
  Made makeFor(Sql sql, Server replication) throws SQLException {
    return create(sql, replication, name, "TEMPORARY LOGICAL pgoutput (");
  }

  /** Makes another slot, only for its snapshot. It goes with the connection. */
  Made makeTemporary(Sql sql, Server replication) throws SQLException {
    return create(sql, replication, temporaryName(), "TEMPORARY LOGICAL pgoutput (");
  }

  private String temporaryName() {
    return name + "_" + Names.digest(UUID.randomUUID().toString()).substring(0, 8);
  }

  /**
   * Makes a copy that holds the log from a place and goes with the connection. Returns its name.
   */
  String copy(Server replication, Place from) {
    String copy = temporaryName();
    Wait wait = new Wait(notices);
    connect(replication, wait);
    while (!tryCopy(replication, copy, wait.hasLasted(COPY_PATIENCE))) {
      wait.pause("Waiting for a free replication slot in the " + server + ".");
    }
    if (server.call(
        "check the slot " + copy, sql -> new Slot(server, copy, notices).gap(sql, from) != null)) {
      throw new Fatal(
          "The stream's slot " + name + " has moved on since the statement began.",
          "Run the statement again. Nothing is lost.");
    }
    return copy;
  }

  /** Connects, and waits if every WAL sender is taken and some by other reads, which will end. */
  private void connect(Server replication, Wait wait) {
    String reads =
        "SELECT EXISTS (SELECT FROM pg_replication_slots WHERE temporary AND slot_name <> ?)";
    Wait withoutReads = new Wait(notices);
    while (true) {
      try {
        replication.run("connect", sql -> {});
        return;
      } catch (Retry refused) {
        if (!(refused.getCause() instanceof SQLException e && "53300".equals(e.getSQLState()))) {
          throw refused;
        }
        if (server.call("check the slots", sql -> sql.is(reads, name))) {
          withoutReads = new Wait(notices);
        }
        if (withoutReads.hasLasted(BETWEEN_READS) || wait.hasLasted(COPY_PATIENCE)) {
          throw new Fatal(
              "The " + server + " has no free WAL sender, and reading its log needs one.",
              "Raise max_wal_senders, and restart the server.",
              e);
        }
      }
      wait.pause("Waiting for a free WAL sender in the " + server + ".");
      Retry.pause(NEXT_CONNECTION);
    }
  }

  /** Returns false if every slot is taken, and some by other statements, which will end. */
  private boolean tryCopy(Server replication, String copy, boolean lastTry) {
    try {
      // This kind of connection binds no values. Both names are ours, of letters, digits and '_'.
      replication.use(
          sql ->
              sql.execute(
                  "SELECT pg_copy_logical_replication_slot('%s', '%s', true)"
                      .formatted(name, copy)));
      return true;
    } catch (SQLException e) {
      if (!"53400".equals(e.getSQLState())) {
        throw server.explain(e, "copy the slot " + name);
      }
      String passing =
          "SELECT bool_or(temporary) OR count(*) < current_setting('max_replication_slots')::int FROM pg_replication_slots";
      if (lastTry || !server.call("check the slots", sql -> sql.is(passing))) {
        throw new Fatal(
            "The "
                + server
                + " has no free replication slot, and reading a stream needs one for its duration.",
            Survey.MORE_SLOTS,
            e);
      }
      return false;
    }
  }

  private Made create(Sql sql, Server replication, String slot, String how) throws SQLException {
    int pid =
        replication.call(
            "connect", inner -> inner.connection().unwrap(PGConnection.class).getBackendPID());
    ExecutorService maker =
        Executors.newSingleThreadExecutor(new ExecutorThreadFactory("tablestream-slot"));
    try {
      Future<Made> made =
          maker.submit(
              () ->
                  replication.call(
                      "make the replication slot " + slot,
                      inner ->
                          inner.one(
                              "CREATE_REPLICATION_SLOT %s %sSNAPSHOT 'export')"
                                  .formatted(Sql.quote(slot), how),
                              row ->
                                  new Made(
                                      Place.lsn(row.getString("consistent_point")),
                                      row.getString("snapshot_name")))));
      return await(sql, pid, made);
    } finally {
      maker.shutdownNow();
    }
  }

  /** Making a slot waits for all open transactions that have written. Says for which. */
  private Made await(Sql sql, int pid, Future<Made> made) throws SQLException {
    Set<String> said = new HashSet<>();
    while (true) {
      try {
        return made.get(2, TimeUnit.SECONDS);
      } catch (TimeoutException stillWaiting) {
        for (String blocker :
            sql.texts(
                """
                SELECT concat('process ', b.pid, ' (user ' || a.usename || ', application "'
                  || a.application_name || '")')
                FROM unnest(pg_blocking_pids(?)) AS b (pid) LEFT JOIN pg_stat_activity a USING (pid)
                """,
                pid)) {
          if (said.add(blocker)) {
            notices.accept(
                "The source's snapshot waits for the open transaction of " + blocker + " to end.");
          }
        }
      } catch (ExecutionException e) {
        throw Failures.classify(requireNonNull(e.getCause()));
      } catch (InterruptedException e) {
        throw Retry.interrupted(e);
      }
    }
  }

  /**
   * Moves the slot as a reader does, unless a job reads it and will do so itself. That takes a
   * moment, where {@link #advance} reads all the log that the slot holds.
   */
  void confirm(Sql sql, Place place) throws SQLException {
    awaitFree(sql, () -> false, this::reader);
    if (!standsBefore(sql, place)) {
      return;
    }
    // The server may decode later changes meanwhile, so the publication must be the right one.
    String publication = GivenPublication.asOption(sql, name);
    List<Integer> ours;
    try (Receiver receiver =
        new Receiver(server.forReplication(), name, publication, place.lsn(), false, () -> {})) {
      receiver.release(place.lsn());
      for (Wait wait = new Wait(notices); standsBefore(sql, place); Retry.pause(CONFIRM_PAUSE)) {
        receiver.next(false); // It throws what the connection has met.
        if (wait.hasLasted(CONFIRM_PATIENCE)) {
          throw new Retry("The %s has not moved the slot %s.".formatted(server, name));
        }
      }
      ours = reader(sql);
    }
    awaitFree(sql, () -> false, inner -> reader(inner).stream().filter(ours::contains).toList());
  }

  private boolean standsBefore(Sql sql, Place place) throws SQLException {
    Long confirmed = confirmed(sql);
    return confirmed != null && confirmed < place.lsn();
  }

  /**
   * Moves a slot of which only copies may ever be read. The server frees a part of the log only
   * when a reading of the slot itself passes it, and this is one.
   */
  void advance(Sql sql, Place place) throws SQLException {
    awaitFree(sql, () -> false, this::reader);
    sql.texts(
        """
        SELECT pg_replication_slot_advance(slot_name, ?::pg_lsn)::text FROM pg_replication_slots
        WHERE slot_name = ? AND confirmed_flush_lsn < ?::pg_lsn
        """,
        place.lsnText(),
        name,
        place.lsnText());
  }

  boolean drop(Sql sql) throws SQLException {
    return !sql.texts(
            "SELECT pg_drop_replication_slot(slot_name)::text FROM pg_replication_slots WHERE slot_name = ?",
            name)
        .isEmpty();
  }
}
