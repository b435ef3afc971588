package io.tablestream.mongodb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;
import org.bson.BsonBinary;
import org.bson.BsonBinaryReader;
import org.bson.BsonDbPointer;
import org.bson.BsonRegularExpression;
import org.bson.BsonTimestamp;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.io.ByteBufferBsonInput;

/**
 * Writes BSON as relaxed Extended JSON, but for a long, which keeps its wrapper so that it differs
 * from an int. Keys are stored in this text, so unlike the driver's it does not depend on the JDK's
 * version. Both methods throw {@link NotUnicode}.
 */
final class ExtendedJson {
  /** Says that a string or a name is not UTF-8, which the server does not check. */
  static final class NotUnicode extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** The first millisecond of the year 10000, from which a date is written as a number. */
  private static final long END_OF_ISO_DATES = 253_402_300_800_000L;

  private static final Set<String> REFERENCE = Set.of("$ref", "$id", "$db");

  private final BsonBinaryReader in;
  private final StringBuilder out = new StringBuilder();
  private boolean inKey;

  private ExtendedJson(RawBsonDocument document) {
    in = new BsonBinaryReader(new StrictInput(document));
  }

  static String of(RawBsonDocument document) {
    ExtendedJson json = new ExtendedJson(document);
    json.document(true);
    return json.out.toString();
  }

  /** Returns the value of a document's {@code _id}. */
  static String idOf(RawBsonDocument document) {
    ExtendedJson json = new ExtendedJson(document);
    json.in.readStartDocument();
    while (!json.in.readName().equals(Documents.ID)) {
      json.in.skipValue();
    }
    json.inKey = true;
    json.value();
    return json.out.toString();
  }

  private void document(boolean top) {
    in.readStartDocument();
    out.append('{');
    for (String comma = ""; in.readBsonType() != BsonType.END_OF_DOCUMENT; comma = ", ") {
      String name = in.readName();
      out.append(comma);
      int start = out.length();
      string(name);
      if (name.startsWith("$") && !REFERENCE.contains(name)) {
        out.replace(start + 1, start + 2, "\\u0024"); // Or its text would be that of a wrapper.
      }
      out.append(": ");
      inKey = top ? name.equals(Documents.ID) : inKey;
      value();
    }
    in.readEndDocument();
    out.append('}');
  }

  private void array() {
    in.readStartArray();
    out.append('[');
    for (String comma = ""; in.readBsonType() != BsonType.END_OF_DOCUMENT; comma = ", ") {
      out.append(comma);
      value();
    }
    in.readEndArray();
    out.append(']');
  }

  private void value() {
    switch (in.getCurrentBsonType()) {
      case DOCUMENT -> document(false);
      case ARRAY -> array();
      case STRING -> string(in.readString());
      case BOOLEAN -> out.append(in.readBoolean());
      case INT32 -> out.append(in.readInt32());
      case INT64 -> wrapped("$numberLong", Long.toString(in.readInt64()));
      case DOUBLE -> number(in.readDouble());
      case DECIMAL128 -> wrapped("$numberDecimal", in.readDecimal128().toString());
      case OBJECT_ID -> wrapped("$oid", in.readObjectId().toHexString());
      case DATE_TIME -> date(in.readDateTime());
      case SYMBOL -> wrapped("$symbol", in.readSymbol());
      case JAVASCRIPT -> wrapped("$code", in.readJavaScript());
      case NULL -> constant("null");
      case UNDEFINED -> constant("{\"$undefined\": true}");
      case MIN_KEY -> constant("{\"$minKey\": 1}");
      case MAX_KEY -> constant("{\"$maxKey\": 1}");
      case BINARY -> {
        BsonBinary binary = in.readBinaryData();
        String base64 = Base64.getEncoder().encodeToString(binary.getData());
        pair("$binary", "base64", base64, "subType", HexFormat.of().toHexDigits(binary.getType()));
      }
      case REGULAR_EXPRESSION -> {
        BsonRegularExpression regex = in.readRegularExpression();
        pair("$regularExpression", "pattern", regex.getPattern(), "options", regex.getOptions());
      }
      case TIMESTAMP -> {
        BsonTimestamp time = in.readTimestamp();
        out.append("{\"$timestamp\": {\"t\": ").append(Integer.toUnsignedLong(time.getTime()));
        out.append(", \"i\": ").append(Integer.toUnsignedLong(time.getInc())).append("}}");
      }
      case DB_POINTER -> {
        BsonDbPointer pointer = in.readDBPointer();
        out.append("{\"$dbPointer\": {\"$ref\": ");
        string(pointer.getNamespace());
        out.append(", \"$id\": ");
        wrapped("$oid", pointer.getId().toHexString());
        out.append("}}");
      }
      case JAVASCRIPT_WITH_SCOPE -> {
        out.append("{\"$code\": ");
        string(in.readJavaScriptWithScope());
        out.append(", \"$scope\": ");
        document(false);
        out.append('}');
      }
      case END_OF_DOCUMENT -> throw new IllegalStateException("A value is missing");
    }
  }

  private void constant(String text) {
    in.skipValue();
    out.append(text);
  }

  private void wrapped(String wrapper, String text) {
    out.append("{\"").append(wrapper).append("\": ");
    string(text);
    out.append('}');
  }

  private void pair(
      String wrapper, String firstName, String first, String secondName, String second) {
    out.append("{\"").append(wrapper).append("\": {\"").append(firstName).append("\": ");
    string(first);
    out.append(", \"").append(secondName).append("\": ");
    string(second);
    out.append("}}");
  }

  private void date(long millis) {
    if (millis >= 0 && millis < END_OF_ISO_DATES) {
      wrapped("$date", Instant.ofEpochMilli(millis).toString());
    } else {
      out.append("{\"$date\": {\"$numberLong\": \"").append(millis).append("\"}}");
    }
  }

  private void number(double value) {
    if (!Double.isFinite(value)) {
      wrapped("$numberDouble", Double.toString(value));
    } else if (inKey && value != 0) {
      out.append(shortest(value));
    } else {
      out.append(value);
    }
  }

  /** {@link Double#toString} is faster, but gives other digits for some values from JDK 19. */
  private static String shortest(double value) {
    BigDecimal exact = new BigDecimal(value);
    for (int digits = 1; ; digits++) {
      BigDecimal rounded = exact.round(new MathContext(digits));
      if (Double.parseDouble(rounded.toString()) == value) {
        boolean whole = rounded.scale() <= 0 && Math.abs(value) < 1e21;
        return whole ? rounded.toPlainString() + ".0" : rounded.toString();
      }
    }
  }

  private void string(String text) {
    out.append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '"', '\\' -> out.append('\\').append(c);
        case '\n' -> out.append("\\n");
        case '\r' -> out.append("\\r");
        case '\t' -> out.append("\\t");
        default -> {
          if (c < ' ') {
            out.append("\\u").append(HexFormat.of().toHexDigits(c));
          } else {
            out.append(c);
          }
        }
      }
    }
    out.append('"');
  }

  /** The driver reads bytes that are not UTF-8 as U+FFFD, and says nothing. */
  private static final class StrictInput extends ByteBufferBsonInput {
    private final ByteBuffer bytes;

    StrictInput(RawBsonDocument document) {
      super(document.getByteBuffer());
      bytes = document.getByteBuffer().asNIO();
    }

    @Override
    public String readString() {
      int start = getPosition() + Integer.BYTES;
      return checked(super.readString(), start);
    }

    @Override
    public String readCString() {
      int start = getPosition();
      return checked(super.readCString(), start);
    }

    private String checked(String text, int start) {
      if (text.indexOf(0xFFFD) >= 0) {
        try {
          UTF_8.newDecoder().decode(bytes.slice(start, getPosition() - start));
        } catch (CharacterCodingException e) {
          throw new NotUnicode();
        }
      }
      return text;
    }
  }
}
