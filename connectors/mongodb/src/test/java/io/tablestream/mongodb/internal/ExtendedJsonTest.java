package io.tablestream.mongodb.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableName;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.types.Decimal128;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExtendedJsonTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "1",
        "\"1\"",
        "1.0",
        "-0.0",
        "100.0",
        "0.002",
        "1E+23",
        "{\"$numberLong\": \"1\"}",
        "{\"$numberDecimal\": \"1.00\"}",
        "{\"$numberDouble\": \"NaN\"}",
        "{\"$numberDouble\": \"-Infinity\"}",
        "\"a\\u0000\\\"\\\\\\n é 😀 \uFFFD\"",
        "null",
        "true",
        "[1, [], {}]",
        "{\"b\": 1, \"a\": {\"_id\": 2.5}}",
        "{\"$ref\": \"c\", \"$id\": 1}",
        "{\"$oid\": \"0123456789abcdef01234567\"}",
        "{\"$date\": \"2026-01-31T12:00:00.001Z\"}",
        "{\"$date\": {\"$numberLong\": \"-1\"}}",
        "{\"$date\": {\"$numberLong\": \"253402300800000\"}}",
        "{\"$binary\": {\"base64\": \"AP8=\", \"subType\": \"80\"}}",
        "{\"$binary\": {\"base64\": \"AP8=\", \"subType\": \"02\"}}",
        "{\"$timestamp\": {\"t\": 4294967295, \"i\": 1}}",
        "{\"$regularExpression\": {\"pattern\": \"a\\\\.\", \"options\": \"im\"}}",
        "{\"$code\": \"f()\"}",
        "{\"$code\": \"f()\", \"$scope\": {\"x\": 1}}",
        "{\"$symbol\": \"s\"}",
        "{\"$dbPointer\": {\"$ref\": \"c\", \"$id\": {\"$oid\": \"0123456789abcdef01234567\"}}}",
        "{\"$undefined\": true}",
        "{\"$minKey\": 1}",
        "{\"$maxKey\": 1}"
      })
  void everyTypeHasOneTextThatTheDriverReadsBack(String value) {
    String text = "{\"first\": 0, \"_id\": " + value + "}";
    RawBsonDocument document = RawBsonDocument.parse(text);

    assertThat(ExtendedJson.of(document)).isEqualTo(text);
    assertThat(ExtendedJson.idOf(document)).isEqualTo(value);
  }

  @Test
  void randomNumbersAndDatesAreReadBackAsTheyWere() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      BsonDocument document =
          new BsonDocument("_id", new BsonDouble(Double.longBitsToDouble(random.nextLong())))
              .append("double", new BsonDouble(Double.longBitsToDouble(random.nextLong())))
              .append("long", new BsonInt64(random.nextLong() >> random.nextInt(64)))
              .append("date", new BsonDateTime(random.nextLong() >> random.nextInt(64)))
              .append(
                  "decimal",
                  new BsonDecimal128(
                      new Decimal128(
                          BigDecimal.valueOf(random.nextLong(), random.nextInt(-99, 99)))));

      assertThat(BsonDocument.parse(ExtendedJson.of(raw(document)))).isEqualTo(document);
    }
  }

  @Test
  void aFieldThatIsNamedLikeAWrapperHasAnotherText() {
    BsonDocument document =
        new BsonDocument("v", new BsonDocument("$numberLong", new BsonString("1")));

    assertThat(ExtendedJson.of(raw(document))).isEqualTo("{\"v\": {\"\\u0024numberLong\": \"1\"}}");
  }

  @Test
  void aLoneSurrogateInAValueOrANameIsAnErrorThatNamesTheDocument() {
    for (BsonDocument inner :
        List.of(
            new BsonDocument("v", new BsonString("a\uD800")),
            new BsonDocument("\uDC00", BsonNull.VALUE))) {
      RawBsonDocument outer =
          raw(
              new BsonDocument(
                  "event", new BsonDocument("_id", new BsonInt32(7)).append("in", inner)));

      assertThatThrownBy(
              () -> Documents.row(new TableName("d", "c"), (RawBsonDocument) outer.get("event")))
          .hasMessageContainingAll("{\"_id\": 7}", "d.c", "not UTF-8", "Remedy");
    }
  }

  private static RawBsonDocument raw(BsonDocument document) {
    return new RawBsonDocument(document, new BsonDocumentCodec());
  }
}
