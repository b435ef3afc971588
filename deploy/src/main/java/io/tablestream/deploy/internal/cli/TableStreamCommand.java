package io.tablestream.deploy.internal.cli;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableStreamException;
import io.tablestream.deploy.internal.server.ServerException;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Problem;
import io.tablestream.internal.support.Secrets;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The root of the command line. It turns every failure into one message and exit code 2. */
@Command(
    name = "tablestream",
    description =
        "Copies tables between databases on Apache Flink: exactly once, in whole transactions.",
    mixinStandardHelpOptions = true,
    versionProvider = TableStreamCommand.Version.class,
    scope = CommandLine.ScopeType.INHERIT,
    usageHelpAutoWidth = true,
    sortOptions = false,
    abbreviateSynopsis = true,
    requiredOptionMarker = '*',
    optionListHeading = "%nOptions (* is required):%n",
    subcommands = {
      DemoCommand.class,
      ReplicateCommand.class,
      StatusCommand.class,
      CheckCommand.class,
      DropCommand.class
    })
public final class TableStreamCommand {
  static final int DONE = 0;
  static final int FOUND_SOMETHING = 1;
  public static final int FAILED = 2;

  @Option(
      names = "--verbose",
      description = "Print a stack trace with an error.",
      scope = CommandLine.ScopeType.INHERIT)
  private boolean verbose;

  private TableStreamCommand() {}

  /** Runs a command, and returns its exit code. */
  public static int execute(String[] args, PrintWriter out, PrintWriter err) {
    TableStreamCommand root = new TableStreamCommand();
    return new CommandLine(root)
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(TableStreamCommand::wrongUse)
        .setExecutionExceptionHandler((failure, command, parsed) -> root.failed(failure, err))
        .execute(args);
  }

  private static int wrongUse(CommandLine.ParameterException failure, String[] args) {
    CommandLine command = failure.getCommandLine();
    PrintWriter err = command.getErr();
    err.println("Error: " + Secrets.hide(String.valueOf(failure.getMessage())));
    if (command.getParent() == null && args.length == 0) {
      command.usage(err);
    } else {
      CommandLine.UnmatchedArgumentException.printSuggestions(failure, err);
      err.println("  Remedy: See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return FAILED;
  }

  private int failed(Exception failure, PrintWriter err) {
    err.println("Error: " + explain(failure));
    if (verbose) {
      failure.printStackTrace(err);
    }
    return FAILED;
  }

  private static String explain(Exception failure) {
    if (failure instanceof ServerException) {
      return String.valueOf(failure.getMessage());
    }
    TableStreamException known = Failures.classify(failure);
    String message = String.valueOf(known.getMessage());
    if (known instanceof Fatal fatal && fatal.problems().size() > 1) {
      return fatal.problems().stream()
          .map(Problem::toString)
          .collect(joining("\n\n", "Found " + fatal.problems().size() + " problems.\n\n", ""));
    }
    return known.isRetryable()
        ? new Problem(message, "Check that the server runs, and run again.").toString()
        : message;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"TableStream " + Version.class.getPackage().getImplementationVersion()};
    }
  }
}
