package io.tablestream.sql.internal.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Reads a file in which each line of SQL is followed by an indented line of what is expected. */
public final class Examples {
  /** A statement, and what a test expects of it. */
  public record Example(String text, String expected) {}

  private Examples() {}

  public static List<Example> read(String file) {
    try (InputStream in = Objects.requireNonNull(Examples.class.getResourceAsStream("/" + file))) {
      List<String> lines =
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> !line.isBlank() && !line.startsWith("#"))
              .toList();
      List<Example> examples = new ArrayList<>();
      for (int i = 0; i < lines.size(); i += 2) {
        examples.add(new Example(lines.get(i), lines.get(i + 1).strip()));
      }
      return examples;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
