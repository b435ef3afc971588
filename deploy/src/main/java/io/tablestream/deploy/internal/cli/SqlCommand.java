package io.tablestream.deploy.internal.cli;

import io.tablestream.deploy.internal.launcher.ExitCode;
import io.tablestream.deploy.internal.launcher.StopSignal;
import io.tablestream.deploy.internal.print.Format;
import io.tablestream.deploy.internal.print.Printer;
import io.tablestream.deploy.internal.script.Runner;
import io.tablestream.deploy.internal.script.ScriptText;
import io.tablestream.deploy.internal.shell.Shell;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.session.Session;
import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description =
        "Runs statements on locations and streams. With neither -f nor -e it is a shell, or runs what is piped to it.",
    footer = "%nExample:%n  tablestream sql --format csv -e 'SELECT * FROM moves'")
final class SqlCommand extends Subcommand {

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
          "Stay after the script, and keep CDC tables, dynamic tables and tables of topics up to date until stopped. On a cluster, where the first two need no client, return.")
  private boolean follow;

  @Mixin private CatalogOption catalog;

  @Mixin private MonitoringOptions monitoring;

  @Mixin private FlinkOptions flink;

  @Override
  public Integer call() {
    if (file != null && text != null) {
      throw new Fatal("Both -f and -e are given.", "Give one of them.");
    }
    monitoring.flink().forEach(flink.values::putIfAbsent);
    monitoring.announce(this::notice);
    // Flink's client and its print connector write there too, and would spoil the rows.
    PrintStream standard = System.out;
    System.setOut(format == Format.TABLE ? standard : System.err);
    try {
      return run(catalog.site());
    } finally {
      System.setOut(standard);
    }
  }

  private int run(Catalog.Site site) {
    if (text != null) {
      return script(site, ScriptText.ofArgument(text));
    } else if (file != null && !file.equals("-")) {
      return script(site, ScriptText.ofFile(file));
    } else if (file != null || !Shell.inputIsATerminal()) {
      return script(site, ScriptText.read("standard input", System.in));
    }
    return follow ? script(site, new ScriptText(null, "")) : shell(site);
  }

  private int script(Catalog.Site site, ScriptText script) {
    CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    try (StopSignal signal = StopSignal.ask(this::notice);
        Session session = new Session(site, Configuration.fromMap(flink.values), this::notice)) {
      Runner runner = runner(session);
      signal.stops(
          () -> {
            stopped.complete(true);
            runner.stop();
          });
      if (follow) {
        session.runJobTables();
      }
      if (!runner.run(script)) {
        return ExitCode.FAILED;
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
    return ExitCode.DONE;
  }

  private int shell(Catalog.Site site) {
    try (StopSignal signal = StopSignal.ask(this::notice);
        Shell shell = new Shell(site, this::notice);
        Session session = new Session(site, Configuration.fromMap(flink.values), shell::notice)) {
      Runner runner = runner(session);
      signal.stops(
          () -> {
            runner.stop();
            shell.stop();
          });
      session.runJobTables();
      session.warmUp();
      shell.run(runner, session::location);
    }
    return ExitCode.DONE;
  }

  private Runner runner(Session session) {
    return new Runner(session, new Printer(format, out(), this::notice), this::report);
  }
}
