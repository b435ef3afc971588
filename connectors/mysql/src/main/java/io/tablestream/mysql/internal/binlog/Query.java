package io.tablestream.mysql.internal.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.mysql.internal.types.Charsets;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement in the binary log.
 *
 * @param database the session's default, or empty
 * @param written the databases that it has written to, through triggers too; null if unknown
 */
public record Query(String text, String database, long sqlMode, @Nullable List<String> written) {
  private static final int MODE = 1;
  private static final int CHARSETS = 4;
  private static final int TIME_ZONE = 5;
  private static final int CATALOG = 6;
  private static final int INVOKER = 11;
  private static final int DATABASES = 12;
  private static final int TOO_MANY = 254;

  /** The bytes of those variables before the list of databases that have a fixed size. */
  private static final Map<Integer, Integer> SIZES = Map.of(0, 4, 3, 4, 7, 2, 8, 2, 9, 8, 10, 4);

  private static final long ANSI_QUOTES = 1 << 2;
  private static final long NO_BACKSLASH_ESCAPES = 1 << 20;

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
    int collation = 0;
    List<String> written = null;
    while (variables.hasRemaining()) {
      int code = Bytes.one(variables);
      Integer size = SIZES.get(code);
      if (size != null) {
        Bytes.skip(variables, size);
      } else if (code == MODE) {
        mode = Bytes.little(variables, 8);
      } else if (code == CHARSETS) {
        collation = (int) Bytes.little(Bytes.part(variables, 6), 2);
      } else if (code == TIME_ZONE || code == CATALOG || code == INVOKER) {
        for (int names = code == INVOKER ? 2 : 1; names > 0; names--) {
          Bytes.skip(variables, Bytes.one(variables));
        }
      } else {
        written = code == DATABASES ? databases(variables) : null;
        break;
      }
    }
    return new Query(
        decode(Bytes.take(in, in.remaining()), collation, charsets), database, mode, written);
  }

  private static @Nullable List<String> databases(ByteBuffer in) {
    int count = Bytes.one(in);
    return count == TOO_MANY
        ? null
        : List.of(new String(Bytes.take(in, in.remaining()), UTF_8).split("\0", -1))
            .subList(0, count);
  }

  private static String decode(byte[] text, int collation, Charsets charsets) {
    String plain = new String(text, UTF_8);
    if (collation == 0 || plain.chars().allMatch(each -> each < 0x80)) {
      return plain;
    }
    try {
      return new String(charsets.decoder(charsets.of(collation)).apply(text), UTF_8);
    } catch (IllegalArgumentException binaryLiteral) {
      return plain;
    }
  }

  /** Returns whether a backslash escapes the next character between such quotes. */
  public boolean escapesIn(char quote) {
    return (sqlMode & NO_BACKSLASH_ESCAPES) == 0
        && (quote == '\'' || (quote == '"' && (sqlMode & ANSI_QUOTES) == 0));
  }
}
