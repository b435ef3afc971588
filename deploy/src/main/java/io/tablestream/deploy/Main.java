package io.tablestream.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.deploy.internal.cli.TableStreamCommand;
import io.tablestream.deploy.internal.launcher.Ending;
import io.tablestream.deploy.internal.launcher.ExitCode;
import io.tablestream.deploy.internal.launcher.HiddenArguments;
import io.tablestream.deploy.internal.launcher.Signals;
import io.tablestream.internal.support.Vault;
import io.tablestream.jobs.internal.Environments;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The program behind {@code ./tablestream}, {@code flink run tablestream.jar} and application mode.
 */
public final class Main {
  private Main() {}

  /** Runs one command. */
  public static void main(String[] args) {
    Writer out = new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    if (System.getProperty("tablestream.root") != null) {
      Signals.install();
      Vault.open();
      Ending.prepare();
      Ending.exit(TableStreamCommand.execute(HiddenArguments.restore(args), out, err));
    } else if (Environments.isInJobManager(StreamExecutionEnvironment.getExecutionEnvironment())) {
      TableStreamCommand.executeInJobManager(args, out, err);
    } else {
      int code = TableStreamCommand.execute(args, out, err);
      if (code != ExitCode.DONE) {
        Ending.exit(code);
      }
    }
  }
}
