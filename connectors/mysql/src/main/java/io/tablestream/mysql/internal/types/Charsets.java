package io.tablestream.mysql.internal.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.RowBuilder;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.mysql.internal.Server;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * Turns text of any of MySQL's character sets into UTF-8. Java's tables differ from MySQL's, in
 * {@code latin1} too, so the server is asked once for each character. Any thread may use it.
 */
public final class Charsets implements AutoCloseable {
  private static final int LONGEST_CHARACTER = 4;
  private static final byte[] NO_CHARACTER = {};

  private final Server server;
  private final Map<String, UnaryOperator<byte[]>> decoders = new ConcurrentHashMap<>();
  private final Map<Integer, String> byCollation = new HashMap<>();

  /** Takes a connection for itself, which is opened only if it is needed. */
  public Charsets(Server server) {
    this.server = server;
  }

  /** Returns a decoder, which throws {@link IllegalArgumentException} for what Unicode lacks. */
  public UnaryOperator<byte[]> decoder(String charset) {
    return decoders.computeIfAbsent(
        charset,
        name ->
            switch (name) {
              case "utf8mb4", "utf8mb3", "utf8" -> UnaryOperator.identity();
              case "binary" -> unicode("UTF-8");
              case "ucs2", "utf16" -> unicode("UTF-16BE");
              case "utf16le" -> unicode("UTF-16LE");
              case "utf32" -> unicode("UTF-32BE");
              default -> new Asked(name);
            });
  }

  /** Returns the character set of the collation with a number. */
  public synchronized String of(int collation) {
    if (byCollation.isEmpty()) {
      server.run(
          "read the collations",
          sql ->
              sql.list(
                      "SELECT id, character_set_name FROM information_schema.collations",
                      row -> Map.entry(row.getInt(1), row.getString(2)))
                  .forEach(each -> byCollation.put(each.getKey(), each.getValue())));
    }
    return requireNonNull(byCollation.get(collation), "The server lacks a collation of its log");
  }

  private static UnaryOperator<byte[]> unicode(String name) {
    Charset charset = Charset.forName(name);
    // Java would drop a U+FEFF at the start of UTF-32, so a character is put before the text.
    byte[] first = "x".getBytes(charset);
    return text -> {
      ByteBuffer all = ByteBuffer.allocate(first.length + text.length).put(first).put(text).flip();
      try {
        return charset.newDecoder().decode(all).position(1).toString().getBytes(UTF_8);
      } catch (CharacterCodingException e) {
        throw new IllegalArgumentException(e);
      }
    };
  }

  private synchronized byte[] ask(String charset, byte[] bytes) {
    String text =
        server.call(
            "decode text in " + charset,
            sql ->
                sql.text(
                    "SELECT coalesce(CONVERT(CONVERT(UNHEX(?) USING %s) USING utf8mb4), '')"
                        .formatted(Sql.quote(charset)),
                    HexFormat.of().formatHex(bytes)));
    // A question mark is also the server's answer for a character that Unicode lacks.
    boolean one = text.codePointCount(0, text.length()) == 1;
    return one && (bytes[0] == '?' || !text.equals("?")) ? text.getBytes(UTF_8) : NO_CHARACTER;
  }

  private final class Asked implements UnaryOperator<byte[]> {
    private final String charset;
    private final boolean extendsAscii;

    /** By a character's bytes, which never start with zero if there are several. */
    private final Map<Integer, byte[]> known = new ConcurrentHashMap<>();

    Asked(String charset) {
      this.charset = charset;
      this.extendsAscii = !charset.equals("swe7");
    }

    @Override
    public byte[] apply(byte[] text) {
      RowBuilder decoded = new RowBuilder(text.length);
      int at = 0;
      while (at < text.length) {
        if (text[at] >= 0 && extendsAscii) {
          decoded.raw(text[at++]);
        } else {
          at = character(text, at, decoded);
        }
      }
      return decoded.take();
    }

    private int character(byte[] text, int start, RowBuilder decoded) {
      int code = 0;
      for (int end = start + 1; end <= Math.min(text.length, start + LONGEST_CHARACTER); end++) {
        code = (code << Byte.SIZE) | (text[end - 1] & 0xff);
        byte[] character = known.get(code);
        if (character == null) {
          character = ask(charset, Arrays.copyOfRange(text, start, end));
          known.put(code, character);
        }
        if (character.length > 0) {
          decoded.raw(character, 0, character.length);
          return end;
        }
      }
      throw new IllegalArgumentException("Not a character of " + charset);
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
