package io.tablestream.mysql.internal.ddl;

import io.tablestream.mysql.internal.binlog.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The words of a statement that the server has accepted, to be taken one by one. */
final class Words {
  static final Pattern NUMBER = Pattern.compile("(?>(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?)");

  /**
   * A word, a sign, or what stood between quotes.
   *
   * @param quote {@code '} for a string, {@code `} for a name, and 0 if there were none
   */
  record Word(String text, char quote) {
    /** Spells it so that only what had no quotes can be taken for a keyword. */
    String keyword() {
      return (quote == 0 ? "" : String.valueOf(quote)) + text.toUpperCase(Locale.ROOT);
    }

    boolean isString() {
      return quote == '\'';
    }
  }

  private final List<Word> words;
  private int at;

  private Words(List<Word> words) {
    this.words = words;
  }

  Words(Query query) {
    this(new ArrayList<>());
    int next = 0;
    while (next < query.text().length()) {
      next = read(query, next);
    }
  }

  private int read(Query query, int start) {
    String text = query.text();
    char first = text.charAt(start);
    int end = start + 1;
    if (text.startsWith("/*!", start)) { // The server has run this comment's contents.
      end = start + 3;
      while (end < text.length() && Character.isDigit(text.charAt(end))) {
        end++;
      }
    } else if (text.startsWith("*/", start)) {
      end++;
    } else if (text.startsWith("/*", start)) {
      end = after(text, "*/", start + 2);
    } else if (first == '#'
        || (text.startsWith("--", start)
            && (start + 2 == text.length() || text.charAt(start + 2) <= ' '))) {
      end = after(text, "\n", start);
    } else if (first == '`' || first == '"' || first == '\'') {
      end = quoted(query, end, first);
    } else if (first > ' ') {
      end = endOfWord(text, start);
      words.add(new Word(text.substring(start, end), (char) 0));
    }
    return end;
  }

  /** A name may start with digits, and after its database's name it needs no letter at all. */
  private static int endOfWord(String text, int start) {
    char first = text.charAt(start);
    boolean followsName = start > 0 && isLetterAt(text, start - 1);
    if ((first == '.' && !followsName) || Character.isDigit(first)) {
      Matcher number = NUMBER.matcher(text).region(start, text.length());
      if (number.lookingAt() && !isLetterAt(text, number.end())) {
        return number.end();
      }
    }
    int end = start + 1;
    while (isLetterAt(text, start) && isLetterAt(text, end)) {
      end++;
    }
    return end;
  }

  private static int after(String text, String mark, int from) {
    int found = text.indexOf(mark, from);
    return found < 0 ? text.length() : found + mark.length();
  }

  private static boolean isLetterAt(String text, int index) {
    char each = index < text.length() ? text.charAt(index) : ' ';
    return each >= 0x80 || each == '_' || each == '$' || Character.isLetterOrDigit(each);
  }

  private int quoted(Query query, int start, char quote) {
    String text = query.text();
    boolean string = query.isString(quote);
    StringBuilder inner = new StringBuilder();
    int next = start;
    while (next < text.length()) {
      char each = text.charAt(next++);
      boolean more = next < text.length();
      if (each == quote && !(more && text.charAt(next) == quote)) {
        break;
      }
      if (each == '\\' && more && string && query.hasEscapes()) {
        inner.append(escaped(text.charAt(next++)));
      } else {
        inner.append(each);
        next += each == quote ? 1 : 0;
      }
    }
    words.add(new Word(inner.toString(), string ? '\'' : '`'));
    return next;
  }

  private static String escaped(char letter) {
    int known = "0bnrtZ".indexOf(letter);
    if (known >= 0) {
      return "\0\b\n\r\t\032".substring(known, known + 1);
    }
    return letter == '%' || letter == '_' ? "\\" + letter : String.valueOf(letter);
  }

  /** Returns the words that are left, to be taken without moving these. */
  Words rest() {
    return new Words(words.subList(at, words.size()));
  }

  boolean hasMore() {
    return at < words.size();
  }

  boolean mentions(String name) {
    return words.stream().anyMatch(word -> !word.isString() && word.text().equalsIgnoreCase(name));
  }

  Word peek() {
    return hasMore() ? words.get(at) : new Word("", (char) 0);
  }

  String next() {
    return hasMore() ? words.get(at++).text() : "";
  }

  /** Takes these keywords if they come next, all of them. */
  boolean take(String... keywords) {
    for (int i = 0; i < keywords.length; i++) {
      if (at + i == words.size() || !words.get(at + i).keyword().equals(keywords[i])) {
        return false;
      }
    }
    at += keywords.length;
    return true;
  }

  /** Takes one of these keywords, if it comes next. */
  boolean takeAny(String... keywords) {
    boolean found = List.of(keywords).contains(peek().keyword());
    at += found ? 1 : 0;
    return found;
  }

  /** Takes a pair of brackets, if one comes next, and returns what stands between. */
  Words bracketed() {
    if (!take("(")) {
      return new Words(List.of());
    }
    Words inner = until(")");
    take(")");
    return inner;
  }

  /** Takes all that is left, as the parts between its commas. */
  List<Words> parts() {
    List<Words> parts = new ArrayList<>();
    while (hasMore()) {
      parts.add(until(","));
      take(",");
    }
    return parts;
  }

  private Words until(String sign) {
    int start = at;
    for (int depth = 0; hasMore() && (depth > 0 || !peek().keyword().equals(sign)); at++) {
      String word = peek().keyword();
      depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
    }
    return new Words(words.subList(start, at));
  }

  /** Returns the words that are left as keywords, with spaces only between them. */
  String outline() {
    return words.subList(at, words.size()).stream()
        .map(word -> word.keyword().replace(' ', '_'))
        .collect(Collectors.joining(" "));
  }
}
