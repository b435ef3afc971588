package io.tablestream.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Says why a message gives no row. Its text ends a sentence that starts with the message. */
public final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Unreadable(String reason) {
    super(reason, null, false, false);
  }

  /** Returns a message's text, without a byte order mark if it is data in a format. */
  public static String text(byte[] bytes, String what, boolean keepsMark) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return !keepsMark && text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new Unreadable("has " + what + " that is not UTF-8 text");
    }
  }
}
