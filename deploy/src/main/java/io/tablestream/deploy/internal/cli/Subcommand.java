package io.tablestream.deploy.internal.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine;

/** A command. Results go to standard output, progress and notices to standard error. */
abstract class Subcommand implements Callable<Integer> {
  @CommandLine.Spec private CommandLine.Model.CommandSpec spec;

  final void result(String line) {
    spec.commandLine().getOut().println(line);
  }

  /** Returns whether standard output cannot be written, as when a pipe's reader has left. */
  final boolean hasNoReader() {
    return spec.commandLine().getOut().checkError();
  }

  final void notice(String line) {
    spec.commandLine().getErr().println(line);
  }
}
