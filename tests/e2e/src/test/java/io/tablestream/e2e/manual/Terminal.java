package io.tablestream.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.deploy.internal.print.Format;
import io.tablestream.deploy.internal.print.Printer;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.syntax.Script;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.manual.Block;
import io.tablestream.testkit.manual.Shown;
import io.tablestream.testkit.manual.Typed;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a reader of the manual has: a shell beside {@code ./tablestream}, and its SQL prompt. */
final class Terminal implements AutoCloseable {
  private final Cli cli = new Cli();
  private final SqlSession sql = new SqlSession(new Catalog.Site(cli.home(), null));

  /** The lines of {@code export} that were typed so far. */
  private final StringBuilder exports = new StringBuilder();

  Terminal() {
    try {
      Files.createSymbolicLink(file("tablestream"), Checkout.launcher());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path file(String name) {
    return cli.workingDirectory().resolve(name);
  }

  void addToPath(Path program) {
    cli.env("PATH", program.getParent() + ":" + System.getenv("PATH"));
  }

  /** Runs the commands of a block. Each must print what the page shows, and end with this code. */
  void type(Block block, int code) {
    assertThat(Typed.in(block)).as("The commands of " + block).isNotEmpty();
    for (Typed typed : Typed.in(block)) {
      if (typed.command().startsWith("export ")) {
        exports.append(typed.command()).append('\n');
      } else {
        Exit exit = cli.runInBash(line(typed));
        typed.assertPrints(exit.stdout());
        exit.assertCode(code);
      }
    }
  }

  /** Starts a command that runs until it is stopped, and waits for what the page shows. */
  ChildProcess start(Block block) {
    Typed typed = Typed.in(block).get(0);
    ChildProcess running = cli.startInBash(line(typed));
    running.await("the output of " + block, () -> Shown.matches(typed.shown(), running.stdout()));
    return running;
  }

  private String line(Typed typed) {
    return exports + "exec 2>&1\nexec " + typed.command();
  }

  /** Runs statements, and returns what {@code ./tablestream sql} prints for them. */
  String sql(String statements) {
    StringWriter printed = new StringWriter();
    Printer printer = new Printer(Format.TABLE, printed, notice -> {});
    Script script = new Script(statements);
    for (Script.Entry entry = script.next(); entry != null; entry = script.next()) {
      sql.session().execute(entry.statement(), printer);
    }
    return printed.toString();
  }

  @Override
  public void close() {
    sql.close();
    cli.close();
  }
}
