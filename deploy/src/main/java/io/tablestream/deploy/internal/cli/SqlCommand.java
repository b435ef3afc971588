package io.tablestream.deploy.internal.cli;

import io.tablestream.deploy.internal.print.Format;
import io.tablestream.deploy.internal.print.Printer;
import io.tablestream.deploy.internal.script.Runner;
import io.tablestream.deploy.internal.script.ScriptText;
import io.tablestream.deploy.internal.shell.Shell;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.session.Session;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "sql",
    description =
        "Runs statements on locations and streams. With neither -f nor -e it is a shell, or runs what is piped to it.",
    footer = "%nExample:%n  tablestream sql --format csv -e 'SELECT * FROM moves'")
final class SqlCommand extends Subcommand {
  @ParentCommand private TableStreamCommand root;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "A script, or - for standard input.")
  private @Nullable String file;

  @Option(
      names = {"-e", "--execute"},
      paramLabel = "TEXT",
      description = "The statements themselves.")
  private @Nullable String text;

  @Option(
      names = "--format",
      paramLabel = "table|csv|json",
      description =
          "How to print rows (default: table). With csv or json, standard output holds nothing else.")
  private Format format = Format.TABLE;

  @Option(
      names = "--follow",
      description =
          "Stay after the script, and run the CDC tables and dynamic tables until stopped.")
  private boolean follow;

  @Mixin private CatalogOption catalog;

  @Mixin private MonitoringOptions monitoring;

  @Option(names = "-D", paramLabel = "OPTION=VALUE", description = "An option of Flink.")
  private Map<String, String> flink = new LinkedHashMap<>();

  @Override
  public Integer call() {
    if (file != null && text != null) {
      throw new Fatal("Both -f and -e are given.", "Give one of them.");
    }
    monitoring.flink().forEach(flink::putIfAbsent);
    monitoring.announce(this::notice);
    // Flink's client and its print connector write there too, and would spoil the rows.
    PrintStream standard = System.out;
    System.setOut(format == Format.TABLE ? standard : System.err);
    try {
      return run(catalog.place());
    } finally {
      System.setOut(standard);
    }
  }

  private int run(Catalog.Place place) {
    if (text != null) {
      return script(place, ScriptText.ofArgument(text));
    } else if (file != null && !file.equals("-")) {
      return script(place, ScriptText.ofFile(file));
    } else if (file != null || !Shell.inputIsATerminal()) {
      return script(place, ScriptText.read("standard input", System.in));
    }
    return follow ? script(place, new ScriptText(null, "")) : shell(place);
  }

  private int script(Catalog.Place place, ScriptText script) {
    CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    try (StopSignal signal = StopSignal.ask(this::notice);
        Session session = new Session(place, Configuration.fromMap(flink), this::notice)) {
      Runner runner = runner(session);
      signal.stops(
          () -> {
            stopped.complete(true);
            runner.stop();
          });
      if (follow) {
        session.runCdcTables();
      }
      if (!runner.run(script)) {
        return TableStreamCommand.FAILED;
      }
      if (follow && session.isEmbedded()) {
        notice("Running the CDC tables. Stop with Ctrl-C.");
        stopped.join();
      } else if (follow) {
        notice("The CDC tables go on running on the cluster, so there is nothing to stay for.");
      }
    }
    if (follow && stopped.isDone()) {
      notice("Stopped. Run again to resume.");
    }
    return TableStreamCommand.DONE;
  }

  private int shell(Catalog.Place place) {
    try (StopSignal signal = StopSignal.ask(this::notice);
        Shell shell = new Shell(place, this::notice);
        Session session = new Session(place, Configuration.fromMap(flink), shell::notice)) {
      Runner runner = runner(session);
      signal.stops(
          () -> {
            runner.stop();
            shell.stop();
          });
      session.runCdcTables();
      session.warmUp();
      shell.run(runner, session::location);
    }
    return TableStreamCommand.DONE;
  }

  private Runner runner(Session session) {
    return new Runner(session, new Printer(format, root.out(), this::notice), root::report);
  }
}
