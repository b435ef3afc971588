package io.tablestream.deploy.internal.cli;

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

  @Option(
      names = "--publication",
      paramLabel = "NAME",
      description = "Read a PostgreSQL through this publication, which is never changed.")
  private @Nullable String publication;

  @Option(
      names = "--start",
      paramLabel = "initial|latest|TIME",
      description =
          "Whether a new table starts with a load of its rows (initial, the default), or without: now (latest), or at a TIME such as 2026-01-31T12:00:00Z.")
  private String start = "initial";

  @Option(
      names = "--reload",
      paramLabel = "T[,T...]",
      description = "Replace the target's rows of these tables by a new load.")
  private List<String> reload = new ArrayList<>();

  @Option(
      names = "--load-rate",
      paramLabel = "ROWS",
      description = "The most rows that a load reads in a second, for the whole job.")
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
      description = "The time between target commits, such as 200ms (default: 1s).")
  private @Nullable String interval;

  @Option(
      names = "--warn-after",
      paramLabel = "TIME",
      description = "The lag past which 'status' warns, such as 5min.")
  private @Nullable String warnAfter;

  @Option(
      names = "--error-after",
      paramLabel = "TIME",
      description = "The lag past which 'status' exits with 1.")
  private @Nullable String errorAfter;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description =
          "How many readers of a load, and writers (default: the cores, up to 4; on a cluster, its default).")
  private @Nullable Integer parallelism;

  @Mixin private MonitoringOptions monitoring;

  @Option(names = "-D", paramLabel = "OPTION=VALUE", description = "An option of Flink.")
  private Map<String, String> flink = new LinkedHashMap<>();

  MonitoringOptions monitoring() {
    return monitoring;
  }

  boolean once() {
    return once;
  }

  Replication replication(Consumer<String> notices) {
    Replication.Builder builder =
        Replication.builder().from(ends.from).to(ends.to).name(ends.name).onNotice(notices);
    tables.applyTo(builder, ends.file);
    strategy.applyTo(builder, ends.file);
    reload.forEach(builder::reload);
    replacements.forEach(builder::replaceUnfit);
    monitoring.flink().forEach(builder::option);
    flink.forEach(builder::option);
    if (publication != null) {
      builder.publication(publication);
    }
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
