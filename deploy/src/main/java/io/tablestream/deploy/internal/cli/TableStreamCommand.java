package io.tablestream.deploy.internal.cli;

import io.tablestream.TableStreamException;
import io.tablestream.deploy.internal.print.Errors;
import io.tablestream.internal.support.Secrets;
import java.io.PrintWriter;
import java.io.Writer;
import org.apache.flink.util.ExceptionUtils;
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
      CompareCommand.class,
      ReloadCommand.class,
      CutoverCommand.class,
      DropCommand.class,
      SqlCommand.class,
      MaintainCommand.class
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

  private final Writer out;
  private final PrintWriter err;

  private final Discretion discretion;

  private TableStreamCommand(Writer out, PrintWriter err, Discretion discretion) {
    this.discretion = discretion;
    this.out = out;
    this.err = err;
  }

  /** Runs a command, and returns its exit code. */
  public static int execute(String[] args, Writer out, PrintWriter err) {
    TableStreamCommand root = new TableStreamCommand(out, err, new Discretion(args));
    CommandLine parser = parser(root);
    try {
      return parser.execute(Settings.expand(args, () -> parser(root), parser));
    } catch (TableStreamException unreadable) {
      return root.failed(unreadable);
    }
  }

  private static CommandLine parser(TableStreamCommand root) {
    return new CommandLine(root)
        .registerConverter(SettingsOption.Named.class, SettingsOption::unread)
        .setOut(new PrintWriter(root.out, true))
        .setErr(root.err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(TableStreamCommand::wrongUse)
        .setExecutionExceptionHandler((failure, command, parsed) -> root.failed(failure));
  }

  private static int wrongUse(CommandLine.ParameterException failure, String[] args) {
    CommandLine command = failure.getCommandLine();
    PrintWriter err = command.getErr();
    err.println(
        "Error: " + Secrets.hide(new Discretion(args).hide(String.valueOf(failure.getMessage()))));
    if (command.getParent() == null && args.length == 0) {
      command.usage(err);
    } else {
      CommandLine.UnmatchedArgumentException.printSuggestions(failure, err);
      err.println("  Remedy: See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return FAILED;
  }

  /** Returns standard output as something that tells when it cannot be written. */
  Writer out() {
    return out;
  }

  private int failed(Exception failure) {
    report(Errors.explain(failure), failure);
    return FAILED;
  }

  void report(String message, Throwable failure) {
    err.println("Error: " + discretion.hide(message));
    if (verbose) {
      err.print(discretion.hide(ExceptionUtils.stringifyException(failure)));
      err.flush();
    }
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"TableStream " + Version.class.getPackage().getImplementationVersion()};
    }
  }
}
