package io.tablestream.jobs.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.internal.support.Fatal;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A file's records: its lines, of which a quoted field of CSV may join several. */
final class Records implements Closeable {
  /** It bounds what a quote that is never closed takes in. */
  private static final int MOST_CHARACTERS = 16 << 20;

  private final String path;
  private final Charset charset;
  private final Reader in;
  private final char[] buffer = new char[1 << 13];
  private int at;
  private int end;
  private long lines;
  private long start;

  /** With null for the character set, reads UTF-8, or the UTF-16 that a byte order mark names. */
  Records(String path, @Nullable Charset given) throws IOException {
    this.path = path;
    InputStream file = Files.newInputStream(Path.of(path));
    try {
      InputStream bytes =
          new BufferedInputStream(path.endsWith(".gz") ? new GZIPInputStream(file) : file);
      bytes.mark(2);
      int mark = bytes.read() << Byte.SIZE | bytes.read();
      bytes.reset();
      this.charset =
          given != null
              ? given
              : mark == 0xfffe || mark == 0xfeff ? StandardCharsets.UTF_16 : UTF_8;
      this.in = new InputStreamReader(bytes, charset.newDecoder());
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Returns the line, from 1, on which the last record starts. */
  long line() {
    return start;
  }

  /**
   * Returns the next record that is not blank, or null at the end.
   *
   * @param delimiter what a quoted field may follow; 0 if no quote joins lines
   */
  @Nullable String next(char delimiter) throws IOException {
    while (peek() >= 0) {
      start = lines + 1;
      String record = record(delimiter);
      if (start == 1 && record.startsWith("\uFEFF")) {
        record = record.substring(1);
      }
      if (!record.isBlank() && !record.equals("\u001a")) {
        return record;
      }
    }
    return null;
  }

  private String record(char delimiter) throws IOException {
    StringBuilder text = new StringBuilder();
    boolean quoted = false;
    boolean mayOpen = true;
    for (int next = peek(); next >= 0; next = peek()) {
      at++;
      if (next == '\n' || (next == '\r' && peek() != '\n')) {
        lines++;
      }
      if (!quoted && (next == '\n' || next == '\r')) {
        if (next == '\r' && peek() == '\n') {
          continue;
        }
        break;
      }
      if (next == '"' && delimiter != 0 && (quoted || mayOpen)) {
        // A quote that closes a field may be the first of two, which stand for one.
        quoted = !quoted;
        mayOpen = true;
      } else {
        mayOpen = next == delimiter || (mayOpen && (next == ' ' || next == '\uFEFF'));
      }
      if (text.append((char) next).length() > MOST_CHARACTERS) {
        throw new Fatal(
            "Line %s of %s starts a row of more than 16 million characters.".formatted(start, path),
            "Look for a quote that is not closed. A JSON file must have one object on each line.");
      }
    }
    return text.toString();
  }

  private int peek() throws IOException {
    if (at == end) {
      at = 0;
      try {
        end = Math.max(0, in.read(buffer));
      } catch (CharacterCodingException e) {
        throw new Fatal(
            "%s is not %s text%s."
                .formatted(path, charset, lines == 0 ? "" : " after line " + lines),
            "Save it as UTF-8, or name its character set, as in --encoding windows-1252. Only CSV and JSON Lines are read; a DuckDB file is named as duckdb:PATH.",
            e);
      }
    }
    return at == end ? -1 : buffer[at];
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
