package io.tablestream.mysql.internal.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.mysql.internal.types.Charsets;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement in the binary log.
 *
 * @param database the session's default, or empty
 * @param ofSession whether it may be about a temporary table, which can have any table's name
 * @param written the databases that it has written to, through triggers too; null if unknown
 */
public record Query(
    String text,
    String database,
    Session session,
    boolean ofSession,
    @Nullable List<String> written) {
  private static final int MODE = 1;
  private static final int CHARSETS = 4;
  private static final int TIME_ZONE = 5;
  private static final int CATALOG = 6;
  private static final int INVOKER = 11;
  private static final int DATABASES = 12;
  private static final int EXPLICIT_DEFAULTS = 16;
  private static final int TOO_MANY = 254;

  /** The bytes of the variables that have a fixed size and are passed over. */
  private static final Map<Integer, Integer> SIZES =
      Map.of(0, 4, 3, 4, 7, 2, 8, 2, 9, 8, 10, 4, 13, 3);

  private static final long ANSI_QUOTES = 1 << 2;
  private static final long NO_BACKSLASH_ESCAPES = 1 << 20;
  private static final long STRICT = (1 << 21) | (1 << 22);
  private static final long PAD_CHAR_TO_FULL_LENGTH = 1L << 31;
  private static final String UNICODE = "utf8mb4";

  /**
   * The settings under which a statement has run.
   *
   * @param timeZone empty if the statement has not needed it
   * @param explicitDefaults whether a TIMESTAMP is known to be declared like any other column
   * @param unicode whether the server has taken each character of its strings as we read it
   */
  public record Session(long sqlMode, String timeZone, boolean explicitDefaults, boolean unicode) {}

  /** Takes a text that the server has printed. */
  public static Query plain(String text) {
    return new Query(text, "", new Session(0, "", true, true), false, null);
  }

  public static Query of(LogEvent event, Charsets charsets) {
    ByteBuffer in = event.body().position(8);
    int databaseLength = Bytes.one(in);
    Bytes.skip(in, 2); // The error that it ended with.
    long variablesLength = Bytes.little(in, 2);
    Bytes.skip(in, event.type() == LogEvent.LOAD_QUERY ? 13 : 0);
    ByteBuffer variables = Bytes.part(in, variablesLength);
    String database = new String(Bytes.take(in, databaseLength), UTF_8);
    in.get();
    long mode = 0;
    int client = 0;
    int connection = 0;
    String zone = "";
    boolean explicitDefaults = false;
    List<String> written = null;
    while (variables.hasRemaining()) {
      int code = Bytes.one(variables);
      Integer size = SIZES.get(code);
      if (size != null) {
        Bytes.skip(variables, size);
      } else if (code == MODE) {
        mode = Bytes.little(variables, 8);
      } else if (code == CHARSETS) {
        client = (int) Bytes.little(variables, 2);
        connection = (int) Bytes.little(Bytes.part(variables, 4), 2);
      } else if (code == TIME_ZONE) {
        zone = new String(Bytes.take(variables, Bytes.one(variables)), UTF_8);
      } else if (code == CATALOG || code == INVOKER) {
        for (int names = code == INVOKER ? 2 : 1; names > 0; names--) {
          Bytes.skip(variables, Bytes.one(variables));
        }
      } else if (code == DATABASES) {
        written = databases(variables);
      } else { // They come in the order of their codes, and no later one matters.
        explicitDefaults = code == EXPLICIT_DEFAULTS && Bytes.one(variables) != 0;
        break;
      }
    }
    String text = decode(Bytes.take(in, in.remaining()), client, charsets);
    boolean unicode =
        isAscii(text)
            || (client != 0
                && charsets.of(client).equals(UNICODE)
                && charsets.of(connection).equals(UNICODE)
                && text.indexOf(0xfffd) < 0);
    return new Query(
        text,
        database,
        new Session(mode, zone, explicitDefaults, unicode),
        event.isOfSession(),
        written);
  }

  private static @Nullable List<String> databases(ByteBuffer in) {
    int count = Bytes.one(in);
    if (count == TOO_MANY) {
      return null;
    }
    List<String> names = new ArrayList<>();
    while (names.size() < count) {
      int length = 0;
      while (in.get(in.position() + length) != 0) {
        length++;
      }
      names.add(new String(Bytes.take(in, length + 1), 0, length, UTF_8));
    }
    return names;
  }

  private static boolean isAscii(CharSequence text) {
    return text.chars().allMatch(each -> each < 0x80);
  }

  private static String decode(byte[] text, int collation, Charsets charsets) {
    String plain = new String(text, UTF_8);
    if (collation == 0 || isAscii(plain)) {
      return plain;
    }
    try {
      return new String(charsets.decoder(charsets.of(collation)).apply(text), UTF_8);
    } catch (IllegalArgumentException binaryLiteral) {
      return plain;
    }
  }

  /** Returns whether such quotes hold a string, and not a name. */
  public boolean isString(char quote) {
    return quote == '\'' || (quote == '"' && (session.sqlMode() & ANSI_QUOTES) == 0);
  }

  /** Returns whether a backslash escapes the next character of a string. */
  public boolean hasEscapes() {
    return (session.sqlMode() & NO_BACKSLASH_ESCAPES) == 0;
  }

  /** Returns whether a value that does not fit its column would have failed it. */
  public boolean isStrict() {
    return (session.sqlMode() & STRICT) != 0;
  }

  /** Returns whether it reads a CHAR with the spaces that fill it. */
  public boolean padsChars() {
    return (session.sqlMode() & PAD_CHAR_TO_FULL_LENGTH) != 0;
  }

  /** Returns whether a string of its text is known to be what the server has taken it for. */
  public boolean spellsExactly(CharSequence string) {
    return session.unicode() || isAscii(string);
  }
}
