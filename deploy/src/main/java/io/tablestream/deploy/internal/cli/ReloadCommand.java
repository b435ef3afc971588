package io.tablestream.deploy.internal.cli;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import io.tablestream.jobs.internal.Onlooker;
import io.tablestream.jobs.internal.Reloading;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "reload",
    description =
        "Asks a replication's running job to replace the target's rows of some tables by a new load. The other tables are not loaded again.",
    footer =
        "%nExample:%n  tablestream reload --to duckdb:shop.duckdb --tables public.orders --wait")
final class ReloadCommand extends Subcommand {
  @SuppressWarnings("UnusedVariable") // Its settings become flags before the parse.
  @Mixin
  private SettingsOption file;

  @Option(names = "--to", required = true, paramLabel = "ADDRESS", description = "The target.")
  private String to;

  @Option(
      names = "--tables",
      required = true,
      paramLabel = "T[,T...]",
      description = "The tables, as the source names them.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The replication (default: default).")
  private String name = Names.DEFAULT;

  @Option(names = "--wait", description = "Return only when the new rows are visible.")
  private boolean waits;

  @Override
  public Integer call() {
    List<TablePattern> patterns = TablePattern.parse(tables.toArray(String[]::new));
    try (Onlooker onlooker = new Onlooker(Names.replication(name), new Address(to), this::notice)) {
      Reloading reload = Reloading.ask(onlooker, patterns);
      Reloading.State goal = waits ? Reloading.State.VISIBLE : Reloading.State.LOADING;
      Reloading.State state = reload.await(goal, this::notice);
      String names = reload.tables().stream().map(TableName::toString).collect(joining(", "));
      String idle = "No job runs replication '%s'. Its next run loads %s.".formatted(name, names);
      if (waits && state != goal) {
        throw new Fatal(idle, "Start it with replicate.");
      }
      result(
          switch (state) {
            case ASKED -> idle;
            case LOADING -> "Replication '%s' is loading %s. See status.".formatted(name, names);
            case VISIBLE -> "Reloaded " + names + ".";
          });
    }
    return TableStreamCommand.DONE;
  }
}
