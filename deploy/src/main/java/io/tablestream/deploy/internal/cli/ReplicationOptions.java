package io.tablestream.deploy.internal.cli;

import io.tablestream.deploy.internal.settings.TableSettings;
import io.tablestream.internal.support.Durations;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jobs.Replication;
import io.tablestream.sql.internal.stream.AsOf;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The options of {@code replicate}. {@code check} takes the same, so that a line can be tried
 * first.
 */
final class ReplicationOptions {
  @Mixin private Ends ends;

  @Mixin private TableOptions tables;
  @Mixin private StrategyOptions strategy;

  @Mixin private PublicationOption publication;

  @Option(
      names = "--start",
      paramLabel = "initial|latest|TIME",
      description =
          "Whether a new table starts with a load of its rows (initial, the default), or empty: now (latest), or at a TIME such as 2026-01-31T12:00:00Z that the log of MySQL, MongoDB or Kafka still holds.")
  private String start = "initial";

  @Option(
      names = "--reload",
      paramLabel = "T[,T...]",
      description =
          "Replace the target's rows of these tables by a new load, once in this run. '*.*' means all.")
  private List<String> reload = new ArrayList<>();

  @Option(
      names = "--load-rate",
      paramLabel = "ROWS",
      description =
          "The most rows that a load reads in a second, for the whole job (default: no limit).")
  private @Nullable Long loadRate;

  @Option(
      names = "--replace-unfit",
      paramLabel = "SCHEMA.TABLE.COLUMN=VALUE",
      description =
          "Store VALUE, or NULL, in place of a value that the target's column cannot hold.")
  private Map<String, String> replacements = new LinkedHashMap<>();

  @Option(
      names = "--once",
      description = "Apply all that was committed before the start, then exit.")
  private boolean once;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description =
          "The time between target commits, from 10ms to 1d. A load becomes visible with the next one (default: the checkpoint interval in Flink's configuration, else 1s).")
  private @Nullable String interval;

  @Option(
      names = "--warn-after",
      paramLabel = "TIME",
      description = "The lag past which status warns, such as 5min.")
  private @Nullable String warnAfter;

  @Option(
      names = "--error-after",
      paramLabel = "TIME",
      description = "The lag past which status exits with 1.")
  private @Nullable String errorAfter;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description =
          "How many readers of a load, and writers, from 1 to 128 (default: the cores, up to 4; on a cluster, its default). Between two PostgreSQL databases, a default of 2 leaves all changes to one writer.")
  private @Nullable Integer parallelism;

  @Mixin private MonitoringOptions monitoring;

  @Mixin private FlinkOptions flink;

  MonitoringOptions monitoring() {
    return monitoring;
  }

  boolean once() {
    return once;
  }

  Replication replication(List<TableSettings> file, Consumer<String> notices) {
    Replication.Builder builder =
        Replication.builder()
            .from(ends.from)
            .to(ends.to.address)
            .name(ends.name.value)
            .onNotice(notices);
    tables.applyTo(builder, file);
    strategy.applyTo(builder, file);
    reload.forEach(builder::reload);
    replacements.forEach(builder::replaceUnfit);
    monitoring.flink().forEach(builder::option);
    flink.values.forEach(builder::option);
    publication.name().ifPresent(builder::publication);
    if (start.equalsIgnoreCase("latest")) {
      builder.startLatest();
    } else if (!start.equalsIgnoreCase("initial")) {
      builder.startAt(startTime());
    }
    if (once) {
      builder.once();
    }
    if (interval != null) {
      builder.interval(Durations.parse("--interval", interval));
    }
    if (warnAfter != null) {
      builder.warnAfter(Durations.parse("--warn-after", warnAfter));
    }
    if (errorAfter != null) {
      builder.errorAfter(Durations.parse("--error-after", errorAfter));
    }
    if (loadRate != null) {
      builder.loadRate(loadRate);
    }
    if (parallelism != null) {
      builder.parallelism(parallelism);
    }
    return builder.build();
  }

  private Instant startTime() {
    try {
      return AsOf.parse(start, ZoneId.systemDefault());
    } catch (Fatal e) {
      throw new Fatal(
          "--start cannot be '" + start + "'.",
          "Use --start initial or --start latest, or a time such as '2026-01-31 12:00:00+01:00'.",
          e);
    }
  }
}
