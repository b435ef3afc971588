package io.tablestream.deploy.internal.script;

import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A script, read whole before any of it runs, and never with a character replaced.
 *
 * @param file the name by which errors call it, or null if it has none
 */
public record ScriptText(@Nullable String file, String text) {
  private static final int MOST_MEBIBYTES = 128;
  private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");
  private static final Pattern PLACE = Pattern.compile("Line \\d+, column \\d+: ");

  /** Takes an argument, in which the JVM has replaced what is not of the locale's encoding. */
  public static ScriptText ofArgument(String text) {
    int replaced = text.indexOf('\uFFFD');
    if (replaced >= 0) {
      throw new Fatal(
          "Line %d: the text of -e holds bytes that are not of the locale's encoding, %s."
              .formatted(
                  lastLine(text.substring(0, replaced)), System.getProperty("native.encoding")),
          "Set LC_ALL to a locale with your terminal's encoding, or give a UTF-8 file with -f.");
    }
    return new ScriptText(null, text);
  }

  public static ScriptText ofFile(String file) {
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      return read(file, in);
    } catch (IOException | InvalidPathException e) {
      throw unreadable(file, e);
    }
  }

  public static ScriptText read(String name, InputStream in) {
    byte[] bytes;
    try {
      bytes = in.readNBytes((MOST_MEBIBYTES << 20) + 1);
    } catch (IOException e) {
      throw unreadable(name, e);
    }
    if (bytes.length > MOST_MEBIBYTES << 20) {
      throw new Fatal(
          "The script " + name + " is larger than " + MOST_MEBIBYTES + " MiB.",
          "Split it into several.");
    }
    return new ScriptText(name, decode(name, bytes));
  }

  /** Puts the file and the line before a message. One that has its own place keeps that. */
  String locate(String message, int line) {
    String place =
        PLACE.matcher(message).lookingAt() || line == 0 ? message : "Line " + line + ": " + message;
    return file == null ? place : file + ", " + place.replaceFirst("^Line", "line");
  }

  private static String decode(String name, byte[] bytes) {
    CharsetDecoder decoder = encoding(bytes).newDecoder();
    CharBuffer text = CharBuffer.allocate(bytes.length);
    boolean faulty = decoder.decode(ByteBuffer.wrap(bytes), text, true).isError();
    text.flip();
    if (faulty) {
      throw new Fatal(
          "%s, line %d: there are bytes that are not %s. No statement has run."
              .formatted(name, lastLine(text), decoder.charset()),
          "Save the script as UTF-8, for example with: iconv -f WINDOWS-1252 -t UTF-8");
    }
    String decoded = text.toString();
    // The mark with which "copy" on Windows ends a text.
    return decoded.endsWith("\u001a") ? decoded.substring(0, decoded.length() - 1) : decoded;
  }

  /**
   * A script starts with a byte order mark or in ASCII, so its zero bytes give its encoding away.
   */
  private static Charset encoding(byte[] bytes) {
    String start = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 4));
    if (start.matches("(fffe|..00)0000")) {
      return Charset.forName("UTF-32LE");
    } else if (start.matches("0000(feff|00..)")) {
      return Charset.forName("UTF-32BE");
    } else if (start.matches("(fffe|..00).*")) {
      return StandardCharsets.UTF_16LE;
    }
    return start.matches("(feff|00..).*") ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
  }

  private static long lastLine(CharSequence text) {
    return LINE_END.matcher(text).results().count() + 1;
  }

  private static Fatal unreadable(String name, Exception e) {
    String why =
        e instanceof NoSuchFileException
            ? "there is no such file"
            : e instanceof AccessDeniedException ? "permission is denied" : e.getMessage();
    // It may be a statement that was meant for -e.
    return new Fatal(
        Secrets.hide("The script " + name + " cannot be read: " + why + "."),
        "Give -f the path of a file, or -e the statements themselves.");
  }
}
