package io.tablestream.deploy.internal.print;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.session.Output;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints the results of statements. In a format for programs, standard output gets only rows. */
public final class Printer implements Output {
  private static final int FILE_TYPE = 0170000;
  private static final int PIPE = 0010000;

  interface Writing {
    void run() throws IOException;
  }

  private final Format format;
  private final Writer out;
  private final Consumer<String> notices;

  public Printer(Format format, Writer out, Consumer<String> notices) {
    this.format = format;
    this.out = new BufferedWriter(out, 1 << 16);
    this.notices = notices;
  }

  @Override
  public void rows(List<Column> columns, Iterator<List<@Nullable String>> rows) {
    print(columns, rows, false);
  }

  @Override
  public void follow(List<Column> columns, Iterator<List<@Nullable String>> rows) {
    print(columns, rows, true);
  }

  private void print(List<Column> columns, Iterator<List<@Nullable String>> rows, boolean atOnce) {
    write(
        () -> {
          RowWriter writer =
              switch (format) {
                case TABLE -> new AlignedRows(out, columns, atOnce);
                case CSV -> new CsvRows(out, columns);
                case JSON -> new JsonRows(out, columns);
              };
          try {
            while (true) {
              if (atOnce) {
                writer.release();
                out.flush();
              }
              if (!rows.hasNext()) {
                break;
              }
              writer.row(rows.next());
            }
          } catch (RuntimeException failed) {
            write(() -> writer.end(false));
            throw failed;
          }
          writer.end(true);
        });
  }

  @Override
  public void plan(String text) {
    if (format == Format.TABLE) {
      done(text.stripTrailing());
    } else {
      List<List<@Nullable String>> row = List.of(Collections.<@Nullable String>singletonList(text));
      rows(List.of(Columns.of("plan", Kind.TEXT)), row.iterator());
    }
  }

  @Override
  public void changed(List<Map.Entry<String, Outcome>> tables, @Nullable Long consumed) {
    for (Map.Entry<String, Outcome> table : tables) {
      Outcome outcome = table.getValue();
      done(
          "%s: %s inserted, %s updated, %s deleted%s."
              .formatted(
                  table.getKey(),
                  Words.count(outcome.inserted(), "row"),
                  Words.number(outcome.updated()),
                  Words.number(outcome.deleted()),
                  consumed == null && outcome.unmatched() == 0
                      ? ""
                      : ", " + Words.number(outcome.unmatched()) + " matched no clause"));
    }
    if (consumed != null) {
      done("Consumed " + Words.count(consumed, "change") + ".");
    }
  }

  @Override
  public void done(String message) {
    if (format == Format.TABLE) {
      write(() -> out.write(message + "\n"));
    } else {
      notices.accept(message);
    }
  }

  private void write(Writing writing) {
    attempt(
        () -> {
          writing.run();
          out.flush();
        });
  }

  /** A reader that has left wants no more, but a full disk has lost what was wanted. */
  static void attempt(Writing writing) {
    try {
      writing.run();
    } catch (IOException e) {
      if (!isClosedPipe(e)) {
        throw new Fatal(
            "The result cannot be written to standard output: " + e.getMessage() + ".",
            "Mend that. If the statement changes something, it has done so.",
            e);
      }
    }
  }

  /** Java tells it only in the system's words, which may be in any language. */
  private static boolean isClosedPipe(IOException failure) {
    String said = String.valueOf(failure.getMessage());
    if (said.contains("Broken pipe") || said.contains("No space left")) {
      return said.contains("Broken pipe");
    }
    try {
      return ((int) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE) == PIPE;
    } catch (IOException | UnsupportedOperationException unknown) {
      return false;
    }
  }
}
