package io.tablestream.deploy.internal.shell;

import io.tablestream.sql.internal.syntax.Script;
import java.util.List;
import java.util.regex.Pattern;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;

/**
 * What has been typed, and the name in it at which the cursor stands.
 *
 * @param start where that name starts
 */
record Typed(String line, int cursor, int start) implements CompletingParsedLine {
  private static final Pattern EXIT = Pattern.compile("(?i)\\s*(exit|quit|\\\\q)[;\\s]*");
  private static final Pattern HELP = Pattern.compile("(?i)\\s*(help|\\\\?\\?|\\\\h)[;\\s]*");

  /** Asks JLine for another line, if Enter is pressed within a statement. */
  static ParsedLine parse(String line, int cursor, Parser.ParseContext context) {
    if (context == Parser.ParseContext.ACCEPT_LINE
        && !isExit(line)
        && !isHelp(line)
        && !Script.isComplete(line)) {
      throw new EOFError(-1, -1, "The statement goes on.", "");
    }
    int start = 0;
    char quote = 0;
    for (int i = 0; i < cursor; i++) {
      char c = line.charAt(i);
      if (quote != 0) {
        quote = c == quote ? 0 : quote;
      } else if (c == '"' || c == '`' || c == '\'') {
        quote = c;
      } else if (c != '.' && c != '$' && !Character.isUnicodeIdentifierPart(c)) {
        start = i + 1;
      }
    }
    return new Typed(line, cursor, start);
  }

  static boolean isExit(String line) {
    return EXIT.matcher(line).matches();
  }

  static boolean isHelp(String line) {
    return HELP.matcher(line).matches();
  }

  @Override
  public String word() {
    return line.substring(start, cursor);
  }

  @Override
  public int wordCursor() {
    return cursor - start;
  }

  @Override
  public int wordIndex() {
    return 0;
  }

  @Override
  public List<String> words() {
    return List.of(word());
  }

  @Override
  public CharSequence escape(CharSequence candidate, boolean complete) {
    return candidate;
  }

  @Override
  public int rawWordCursor() {
    return wordCursor();
  }

  @Override
  public int rawWordLength() {
    return wordCursor();
  }
}
