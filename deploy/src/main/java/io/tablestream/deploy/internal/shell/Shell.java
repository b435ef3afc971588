package io.tablestream.deploy.internal.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.deploy.internal.script.Runner;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.PrivateFile;
import java.io.IOError;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.exec.ExecTerminalProvider;
import org.jline.terminal.spi.SystemStream;
import org.jspecify.annotations.Nullable;

/** Reads statements from the terminal and runs them, until its user leaves. */
public final class Shell implements AutoCloseable {
  private static final String HELP =
      """
      A statement ends with a semicolon, and may have several lines.
        CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '${env:SHOP}');
        USE LOCATION shop;
        ALTER TABLE t SET PROPERTIES ('change_tracking' = 'true');
        CREATE TABLE STREAM s ON TABLE t;
        SELECT * FROM s;                    -- shows the changes
        INSERT INTO log SELECT * FROM s;    -- consumes them, as MERGE does
        SHOW LOCATIONS;  SHOW TABLES;  SHOW STREAMS;  DESC t;
      Tab completes a word. Up and Ctrl-R recall a statement.
      Ctrl-C cancels a statement or clears the line. Ctrl-D, exit or quit leaves.""";

  /** It runs stty, and so needs no native library. */
  private static final ExecTerminalProvider TERMINALS = new ExecTerminalProvider();

  private final Catalog.Site site;
  private final Consumer<String> notices;
  private final Terminal terminal;
  private volatile @Nullable LineReader reader;
  private volatile boolean stopped;

  public Shell(Catalog.Site site, Consumer<String> notices) {
    this.site = site;
    this.notices = notices;
    this.terminal = open();
  }

  public static boolean inputIsATerminal() {
    return TERMINALS.isSystemStream(SystemStream.Input);
  }

  /** Returns whether standard output is a terminal that can be cleared. */
  public static boolean outputIsAScreen() {
    String kind = Objects.requireNonNullElse(System.getenv("TERM"), Terminal.TYPE_DUMB);
    return !kind.equals(Terminal.TYPE_DUMB) && TERMINALS.isSystemStream(SystemStream.Output);
  }

  /** Results may go to a file while the prompt stays on the screen. */
  private static Terminal open() {
    SystemStream screen =
        TERMINALS.isSystemStream(SystemStream.Output) ? SystemStream.Output : SystemStream.Error;
    try {
      return TERMINALS.sysTerminal(
          "tablestream",
          Objects.requireNonNullElse(System.getenv("TERM"), Terminal.TYPE_DUMB),
          false,
          UTF_8,
          UTF_8,
          UTF_8,
          true,
          Terminal.SignalHandler.SIG_DFL,
          false,
          screen);
    } catch (IOException e) {
      throw new Fatal(
          "The shell cannot use this terminal: " + e.getMessage() + ".",
          "Leave standard output or standard error on the terminal, or give statements with -f or -e.",
          e);
    }
  }

  /** Shows a notice from any thread, and keeps what is being typed. */
  public void notice(String line) {
    LineReader current = reader;
    if (current != null && current.isReading()) {
      current.printAbove(line);
    } else {
      notices.accept(line);
    }
  }

  public void run(Runner runner, Supplier<String> location) {
    terminal.handle(Terminal.Signal.INT, signal -> runner.cancel());
    Completion completion = new Completion(site, location);
    LineReader lines = reader(completion);
    reader = lines;
    notices.accept("TableStream. End a statement with a semicolon; type help for help.");
    for (String text = read(lines, location.get());
        text != null;
        text = read(lines, location.get())) {
      if (Typed.isHelp(text)) {
        notices.accept(HELP);
      } else if (text.indexOf('\uFFFD') >= 0) {
        notices.accept(
            "Error: The terminal has sent bytes that are not UTF-8.\n  Remedy: Set it to UTF-8.");
      } else {
        runner.runTyped(text);
        completion.forget();
      }
    }
  }

  private LineReader reader(Completion completion) {
    Path history = site.home().resolve("history");
    PrivateFile.ensure(history);
    return LineReaderBuilder.builder()
        .appName("tablestream")
        .terminal(terminal)
        .parser(Typed::parse)
        .completer(completion)
        .history(new PrivateHistory())
        .variable(LineReader.HISTORY_FILE, history)
        .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P -> ")
        // Else ! and backslashes would be rewritten, in strings too.
        .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
        .option(LineReader.Option.CASE_INSENSITIVE, true)
        .option(LineReader.Option.INSERT_TAB, true)
        .build();
  }

  /** Returns null when the shell is to end. */
  private @Nullable String read(LineReader lines, String location) {
    while (!stopped) {
      try {
        String text = lines.readLine(location.replace("%", "%%") + "> ");
        return Typed.isExit(text) ? null : text;
      } catch (UserInterruptException cleared) {
        Thread.interrupted();
      } catch (EndOfFileException | IOError ended) {
        return null;
      }
    }
    return null;
  }

  /** Makes {@link #run} return at its next prompt, or now if it is at one. For another thread. */
  public void stop() {
    stopped = true;
    for (LineReader current = reader; current != null; current = reader) {
      if (current.isReading()) {
        terminal.raise(Terminal.Signal.INT);
      }
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  @Override
  public void close() {
    reader = null;
    IOUtils.closeQuietly(terminal);
  }
}
