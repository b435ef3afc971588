package io.tablestream.kafka.internal.sink;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Freshness;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Skipped;
import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.spi.Stages;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.spi.Unusable;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.internal.support.Wait;
import io.tablestream.kafka.internal.Brokers;
import io.tablestream.kafka.internal.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.admin.DescribeTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.jspecify.annotations.Nullable;

/** A Kafka cluster as a target: a topic for each table, and two of ours for each replication. */
public final class KafkaTarget implements Target {
  private static final int COORDINATOR_MILLIS = 30_000;

  /** After so long without a note, a commit is taken to have died. */
  private static final Duration SILENCE = Applier.BUSY_EVERY.multipliedBy(3);

  private final Brokers brokers;
  private final Layout layout;
  private final Topics topics;
  private final TopicReader reader;
  private final Map<String, Journal> journals = new HashMap<>();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private @Nullable Applier applier;

  /** Closes the brokers with itself. */
  public KafkaTarget(Brokers brokers) {
    this.brokers = brokers;
    this.layout = new Layout(brokers.parameters());
    this.reader = new TopicReader(brokers);
    this.topics = reader.topics();
  }

  @Override
  public String identity() {
    return "kafka:"
        + brokers.clusterId()
        + (layout.prefix().isEmpty() ? "" : "/" + layout.prefix());
  }

  @Override
  public String instance() {
    return identity();
  }

  private Journal journal(String replication) {
    return journals.computeIfAbsent(
        replication, name -> new Journal(brokers, reader, layout, name));
  }

  @Override
  public List<Progress> progress() {
    return topics.names().stream()
        .map(layout::replicationOf)
        .filter(Objects::nonNull)
        .sorted()
        .map(this::progress)
        .filter(Objects::nonNull)
        .toList();
  }

  @Override
  public @Nullable Progress progress(String name) {
    return journal(name).progress();
  }

  private Fit fitTopics(
      Run run,
      List<Table> tables,
      Set<TableName> mustBeEmpty,
      Set<TableName> replaced,
      Findings findings) {
    checkTransactions(run, findings);
    Strategy strategy =
        tables.stream()
            .map(run::strategyOf)
            .filter(each -> !each.equals(Strategy.DEFAULT))
            .findFirst()
            .orElse(Strategy.DEFAULT);
    if (!tables.stream().allMatch(run::copies)) {
      findings.problem(
          "A Kafka target cannot have the strategy '%s': a topic gets the source's changes, by the source's key."
              .formatted(strategy.describe()),
          "Write to a database, or leave the strategy out. The format in the target's address says what a message holds: debezium, upsert or append.");
    }
    if (strategy.onSchemaChange() != Strategy.DEFAULT.onSchemaChange()) {
      findings.problem(
          "A Kafka target cannot have an on_schema_change: each message has the columns of its row.",
          "Leave it out.");
    }
    Fitting fitting = new Fitting(run, layout, reader, findings);
    if (run.source().contains(brokers.clusterId()) && fitting.feedsItself(tables)) {
      return new Fit(Set.of(), false); // Other remedies, such as --reload, would be the wrong ones.
    }
    Standing ours = journal(run.name()).read();
    return new Fit(fitting.fit(tables, mustBeEmpty, replaced, progress(), ours), false);
  }

  /**
   * A message holds a whole row, so old rows get other columns only by a load, which writes those
   * that differ. A topic that is only added to keeps its old messages as they are.
   */
  @Override
  public Fit fit(
      Run run,
      List<Table> tables,
      Set<TableName> mustBeEmpty,
      Set<TableName> replaced,
      List<Redefinition> redefined,
      Findings findings) {
    Set<TableName> adaptable = new HashSet<>();
    for (Redefinition change : redefined) {
      boolean appends = !change.after().isKeyed() && layout.format() != Format.DEBEZIUM;
      if (change.before().isKeyed() != change.after().isKeyed()
          && topics.describe(layout.topic(run.targetOf(change.name()))) != null) {
        findings.problem(
            "The source table %s %s, and a topic cannot hold messages both with keys and without."
                .formatted(change.name(), change.summary()),
            "Delete the topic %s. The next run makes it anew and loads it, and its readers start over."
                .formatted(layout.topic(run.targetOf(change.name()))));
      } else if (appends || keepsMessages(change)) {
        adaptable.add(change.name());
      }
    }
    Fit fit = fitTopics(run, tables, mustBeEmpty, replaced, findings);
    return new Fit(fit.missing(), fit.binary(), adaptable);
  }

  private static boolean keepsMessages(Redefinition change) {
    return change
            .origins()
            .equals(IntStream.range(0, change.before().columns().size()).boxed().toList())
        && change.kept().stream().allMatch(column -> !column.isRenamed() && column.keepsTexts())
        && !change.isRekeyed();
  }

  private void checkTransactions(Run run, Findings findings) {
    String id = layout.transactionalId(run.name());
    DescribeTransactionsOptions soon =
        new DescribeTransactionsOptions().timeoutMs(COORDINATOR_MILLIS);
    try {
      brokers.awaitUnless(
          TransactionalIdNotFoundException.class,
          "use the transactional id " + id,
          brokers.admin().describeTransactions(List.of(id), soon).description(id));
    } catch (Fatal refusal) {
      findings.problems().addAll(refusal.problems());
    } catch (Retry silence) {
      if (Thread.currentThread().isInterrupted()) {
        throw silence;
      }
      throw new Retry(
          "The %s has no coordinator for transactions. It needs as many brokers as its transaction.state.log.replication.factor, by default 3."
              .formatted(brokers),
          silence);
    }
  }

  @Override
  public Progress claim(Run run) {
    Journal journal = journal(run.name());
    if (isNext(run, journal.read())) {
      topics.createOwn(layout.progress(run.name()));
      journal.change(
          seen -> isNext(run, seen),
          (now, transaction) -> isNext(run, now) ? Standing.claimed(now, run) : null);
    }
    awaitLongCommit(run);
    return run.requireCurrent(journal.progress());
  }

  private static boolean isNext(Run run, @Nullable Standing standing) {
    return run.fence() == (standing == null ? 1 : standing.progress().fence() + 1);
  }

  /** Another run's commit has ended with the claim. One of this run says that it goes on. */
  private void awaitLongCommit(Run run) {
    Note heard = null;
    for (Wait silence = new Wait(notice -> {}); !silence.hasLasted(SILENCE); silence.pause("")) {
      Note busy = journal(run.name()).note(Note.About.BUSY, current(run));
      if (busy == null || Standing.now() - busy.micros() > 60 * 1_000_000L) {
        return;
      }
      if (!busy.equals(heard)) {
        heard = busy;
        silence = new Wait(notice -> {});
      }
    }
  }

  private Standing current(Run run) {
    return requireCurrent(run, journal(run.name()).read());
  }

  private static Standing requireCurrent(Run run, @Nullable Standing standing) {
    run.requireCurrent(standing == null ? null : standing.progress());
    return requireNonNull(standing);
  }

  private Standing change(Run run, UnaryOperator<Standing> change) {
    return requireNonNull(
        journal(run.name())
            .change(
                seen -> {
                  requireCurrent(run, seen);
                  return true;
                },
                (now, transaction) -> change.apply(requireCurrent(run, now))));
  }

  @Override
  public Progress begin(Run run) {
    return change(run, now -> now.nextAttempt(null)).progress();
  }

  @Override
  public void prepare(
      Run run,
      long attempt,
      List<Table> tables,
      Set<TableName> loading,
      List<Redefinition> redefined) {
    current(run);
    NewTopic stage = layout.stage(run.name());
    topics.createOwn(stage);
    topics.create(
        tables.stream()
            .filter(table -> loading.contains(table.name()))
            .map(table -> layout.data(run.targetOf(table.name()), table))
            .toList());
    // Before the attempt is checked, so that nothing of a later one lies before this offset.
    TopicPartition partition = new TopicPartition(stage.name(), 0);
    long end = topics.end(partition);
    change(
        run,
        now -> {
          if (now.progress().attempt() != attempt) {
            throw run.overtaken();
          }
          return now.prepared(run, tables, loading);
        });
    if (end > 0) {
      topics.deleteBefore(partition, end);
    }
  }

  @Override
  public void doubt(Run run, TableName table) {
    // No commit of this attempt may follow: it could bring the table's shape back.
    change(run, now -> now.nextAttempt(table));
  }

  @Override
  public void reportLoad(Run run, Map<TableName, LoadCount> counts) {
    Note note = new Note(current(run).revision(), Standing.now(), "", counts);
    journal(run.name()).write(Note.About.LOAD, note);
  }

  @Override
  public void reportError(Run run, String message) {
    Journal journal = journal(run.name());
    Standing now = journal.read();
    if (now == null || !now.progress().run().equals(run.id())) {
      return;
    }
    Note last = journal.note(Note.About.ERROR, now);
    if (last == null || Failures.endsJob(message) || !Failures.endsJob(last.error())) {
      journal.write(Note.About.ERROR, new Note(now.revision(), Standing.now(), message, Map.of()));
    }
  }

  @Override
  public Stages stages(Run run) {
    Progress progress = current(run).progress();
    KafkaStages stages =
        new KafkaStages(run, progress, layout.stage(run.name()).name(), new Sender(brokers));
    opened.add(stages);
    reader.close();
    return stages;
  }

  @Override
  public boolean commit(Run run, Advance advance, List<Staged> staged) {
    if (applier == null) {
      applier = new Applier(run, layout, reader, journal(run.name()));
      opened.add(applier);
    }
    try {
      return applier.commit(advance, staged);
    } catch (Unusable unusable) {
      if (current(run).progress().attempt() > advance.attempt()) {
        return false; // The next attempt has emptied the stage.
      }
      throw unusable.endAttempt(this, run);
    }
  }

  @Override
  public Skipped skipped(String name) {
    return journal(name).skipped();
  }

  @Override
  public void setSkipped(String name, Skipped skipped) {
    if (!skipped(name).equals(skipped)) {
      journal(name).write(skipped);
    }
  }

  @Override
  public Freshness freshness(String name) {
    return journal(name).freshness();
  }

  @Override
  public void setFreshness(String name, Freshness limits) {
    if (!freshness(name).equals(limits)) {
      topics.createOwn(layout.progress(name));
      journal(name).write(limits);
    }
  }

  @Override
  public List<Pulse> pulses(String name) {
    return journal(name).pulses();
  }

  @Override
  public boolean setPulse(String name, Pulse pulse) {
    return journal(name).write(pulse);
  }

  @Override
  public void drop(String name) {
    journal(name).drop();
    topics.delete(layout.stage(name).name());
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(opened);
    IOUtils.closeAllQuietly(journals.values());
    IOUtils.closeAllQuietly(reader, brokers);
  }
}
