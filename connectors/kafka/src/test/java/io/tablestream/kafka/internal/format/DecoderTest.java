package io.tablestream.kafka.internal.format;

import static io.tablestream.internal.spi.Topic.Format.BINARY;
import static io.tablestream.internal.spi.Topic.Format.CSV;
import static io.tablestream.internal.spi.Topic.Format.DEBEZIUM_JSON;
import static io.tablestream.internal.spi.Topic.Format.JSON;
import static io.tablestream.internal.spi.Topic.Format.RAW_TEXT;
import static io.tablestream.kafka.internal.format.Reading.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.spi.Topic;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DecoderTest {
  private static final String KEY = "{\"id\":1}";

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  private static Reading debezium(Decoder.Reader reader, String id) {
    return new Reading(Reading.topic(DEBEZIUM_JSON, id, "v TEXT"), reader);
  }

  @Test
  void jsonIsReadByNameInAnyLetterCaseWhateverSurroundsIt() {
    Reading reading = Reading.of(JSON, "id INTEGER", "name TEXT");

    assertThat(reading.read(json("\uFEFF {'NAME':'Å','Id':1,'other':[]}\r\n"))).isEqualTo("I 1|Å");
    assertThat(reading.read(json("{'ID':1,'id':2}"))).isEqualTo("I 2|null");
    assertThat(reading.read(json("{'schema':{'type':'struct'},'payload':{'id':3,'name':''}}")))
        .isEqualTo("I 3|");
  }

  @Test
  void nestedJsonKeepsItsTextInAMessageOfAnySize() {
    String nested = json("{'a':['" + "x".repeat(100_000) + "', 1.0]}");

    assertThat(Reading.of(JSON, "c JSON", "d JSON").read("{\"c\":" + nested + ",\"d\":[ ]}"))
        .isEqualTo("I " + nested + "|[ ]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {"id":1 | is not JSON
      {"id":1}{"id":2} | more than one JSON value
      [{"id":1}] | is not a JSON object
      ` ` | is empty
      {"id":1,"id":2} | twice
      {"ID":1,"Id":2} | several fields
      """)
  void aMessageThatIsNoRowSaysWhy(String value, String reason) {
    assertThatThrownBy(() -> Reading.of(JSON, "id INTEGER").read(value))
        .hasMessageContainingAll("offset 7 of partition 3", reason);
  }

  @Test
  void csvTellsNullFromEmptyAndKeepsWhatIsQuoted() {
    Reading reading = Reading.of(CSV, "id INTEGER", "a TEXT", "b TEXT");

    assertThat(reading.read("\uFEFF1,,\"\"\r\n")).isEqualTo("I 1|null|");
    assertThat(reading.read("\"2\", \"x,\"\"y\"\"\nz\" , b \n")).isEqualTo("I 2|x,\"y\"\nz| b ");
    assertThatThrownBy(() -> reading.read("1,a"))
        .hasMessageContaining("2 fields of CSV, by the delimiter ',', for the 3 columns");
    assertThatThrownBy(() -> Reading.of(CSV, "day DATE").read("45361"))
        .hasMessageContaining("count days");
    assertThatThrownBy(() -> reading.read("1,a,b,c")).hasMessageContaining("4 fields");
    assertThatThrownBy(() -> reading.read("1,a,b\n2,a,b"))
        .hasMessageContaining("more than one row");
    assertThatThrownBy(() -> reading.read("1,a,\"b")).hasMessageContaining("not closed");
  }

  @Test
  void anOlderRowOfCsvMayLackAnAddedColumn() {
    Topic topic =
        Reading.topic(CSV, "id INTEGER")
            .adding(Columns.of("c", Kind.TEXT))
            .choosing(Topic.Setting.DELIMITER, "", "tab");
    Reading reading = new Reading(topic, Decoder.Reader.STREAM);

    assertThat(List.of(reading.read("1"), reading.read("2\ta,b")))
        .containsExactly("I 1|null", "I 2|a,b");
  }

  @Test
  void rawValuesKeepEveryByteAndTextMustBeUtf8() {
    byte[] latin = {(byte) 0xe5, 0};

    assertThat(Reading.of(RAW_TEXT, "data TEXT").read("\uFEFF a\n")).isEqualTo("I \uFEFF a\n");
    assertThat(Reading.of(BINARY, "data BYTES").read(null, latin, false)).isEqualTo("I \\xe500");
    assertThatThrownBy(() -> Reading.of(RAW_TEXT, "data TEXT").read(null, latin, false))
        .hasMessageContaining("not UTF-8");
  }

  @Test
  void aKeyIsTextOrAnObjectOrABinaryNumber() {
    Reading reading = Reading.of(JSON, "id INTEGER key", "v TEXT");

    assertThat(reading.read("1234", "{\"id\":9}")).isEqualTo("I 1234|null");
    assertThat(reading.read("123\n", "{}")).isEqualTo("I 123|null");
    assertThat(reading.read("{\"ID\":5}", "{}")).isEqualTo("I 5|null");
    assertThat(reading.read(new byte[] {0, 0, 1, 0}, bytes("{}"), false)).isEqualTo("I 256|null");
    Topic binary =
        Reading.topic(JSON, "id INTEGER key").with(Topic.Setting.KEY_FORMAT, Topic.KeyFormat.KAFKA);
    assertThat(new Reading(binary, Decoder.Reader.STREAM).read("1234", "{}"))
        .isEqualTo("I 825373492");
  }

  @Test
  void anUpsertTopicDeletesByATombstoneAndPassesOverAMessageWithNoKey() {
    Reading reading =
        new Reading(
            Reading.topic(JSON, "k TEXT key", "n INTEGER").with(Topic.Setting.UPSERT, true),
            Decoder.Reader.TABLE);

    assertThat(reading.read("a", "{\"n\":1}")).isEqualTo("A a|1");
    assertThat(reading.read("a", null)).isEqualTo("D a|?");
    assertThat(reading.read(null, "{\"n\":1}")).startsWith("I t|3|9|").endsWith("It has no key.");
  }

  @Test
  void aBadMessageBecomesADeadLetterAndLeavesNothingInTheNextRow() {
    Topic topic =
        Reading.topic(JSON, "a TEXT", "n INTEGER")
            .with(Topic.Setting.ON_ERROR, Topic.OnError.DEAD_LETTER);
    Reading reading = new Reading(topic, Decoder.Reader.TABLE);

    assertThat(reading.read("k", "{\"a\":\"x\",\"n\":\"\\u0000\"}"))
        .startsWith("I t|3|7|2023-11-14 22:13:20+00|\\x6b|\\x7b")
        .doesNotContain("\0");
    assertThat(reading.read("{\"a\":\"y\",\"n\":1}")).isEqualTo("I y|1");
  }

  @Test
  void aTombstoneDeletesOnlyIfNoDeleteHasComeBeforeIt() {
    Reading reading = debezium(Decoder.Reader.TABLE, "id INTEGER key");

    assertThat(reading.read(KEY, json("{'op':'d','before':{'id':1,'v':'a'}}"))).isEqualTo("D 1|a");
    assertThat(reading.read(bytes(KEY), null, true)).isEmpty();
    reading.read(KEY, json("{'op':'c','after':{'id':1,'v':'a'}}"));
    assertThat(reading.read(bytes(KEY), null, false)).isEqualTo("D 1|?");
    assertThat(debezium(Decoder.Reader.TABLE, "id INTEGER key").read(bytes(KEY), null, false))
        .isEmpty();
    assertThat(debezium(Decoder.Reader.TABLE, "id INTEGER key").read(bytes(KEY), null, true))
        .isEqualTo("D 1|?");
  }

  @Test
  void aTombstonesKeyInJsonNamesTheRowThatTheValuesFieldHasNamed() {
    Topic topic = Topic.declaring(List.of(Columns.of("id", Kind.TEXT)), List.of("id"));
    Reading reading = new Reading(topic, Decoder.Reader.TABLE);

    assertThat(List.of("a", "'a'", "{'id':'a'}", "{'schema':{'type':'string'},'payload':'a'}"))
        .allSatisfy(key -> assertThat(reading.read(json(key), null)).isEqualTo("D a"));
    assertThatThrownBy(() -> reading.read(json("{'user':'a'}"), null))
        .hasMessageContaining("no field for the column id");
  }

  @Test
  void fieldsThatDifferOnlyInLetterCaseStayApart() {
    String first = json("{'e':'trade','E':5,'p':1}");
    Sample sample = new Sample(List.of(new Message("t", 0, 0, 0, null, bytes(first), false)));
    Topic topic =
        new Topic(sample.columns(false), List.of(), Map.of()).with(Topic.Setting.INFERRED, true);
    Reading reading = new Reading(topic, Decoder.Reader.TABLE);

    assertThat(reading.read(first)).isEqualTo("I trade|5|1");
    assertThat(reading.read(json("{'E':6,'P':2}"))).isEqualTo("I null|6|2");
    assertThatThrownBy(() -> reading.read(json("{'p':1,'P':2}")))
        .hasMessageContaining("field 'P', for which there is no column");
  }

  @Test
  void anUpdateKeepsAnUnchangedLargeValueAndMovesAChangedKey() {
    Reading reading = debezium(Decoder.Reader.TABLE, "id INTEGER key");
    String unchanged = "'after':{'id':1,'v':'__debezium_unavailable_value'}";

    assertThat(reading.read(KEY, json("{'op':'u','before':null," + unchanged + "}")))
        .isEqualTo("A 1|?");
    assertThat(
            reading.read(KEY, json("{'op':'u','before':{'id':1,'v':'large'}," + unchanged + "}")))
        .isEqualTo("A 1|large");
    assertThat(reading.read(KEY, json("{'op':'u','before':{'id':1},'after':{'id':2,'v':'b'}}")))
        .isEqualTo("M 1|?; I 2|b");
  }

  @Test
  void aTableWithNoKeyNeedsWholeOldRows() {
    Reading reading = debezium(Decoder.Reader.TABLE, "id INTEGER");

    assertThat(reading.read(json("{'op':'u','before':{'id':1,'v':null},'after':{'id':1,'v':'b'}}")))
        .isEqualTo("B 1|null; A 1|b");
    assertThatThrownBy(() -> reading.read(json("{'op':'u','before':null,'after':{'id':1}}")))
        .hasMessageContaining("no old row");
    assertThatThrownBy(() -> reading.read(KEY, json("{'op':'d','before':{'id':1,'v':null}}")))
        .hasMessageContaining("part of the old row");
  }

  @Test
  void debeziumsSchemaGivesTypesAndItsSourceTheCommit() {
    String value =
        json(
            """
        {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[
          {'field':'price','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'10'}},
          {'field':'any','type':'struct','name':'io.debezium.data.VariableScaleDecimal'},
          {'field':'day','type':'int32','name':'io.debezium.time.Date'},
          {'field':'at','type':'int64','name':'io.debezium.time.MicroTimestamp'},
          {'field':'never','type':'int64','name':'io.debezium.time.MicroTimestamp'},
          {'field':'clock','type':'int64','name':'io.debezium.time.MicroTime'},
          {'field':'doc','type':'string','name':'io.debezium.data.Json'}]}]},
         'payload':{'op':'r','before':null,'source':{'ts_ms':1000,'ts_us':1000123,'txId':77},
          'after':{'price':'+y4=','any':{'scale':3,'value':'AQ=='},'day':-1,'at':1700000000123,'never':9223372036825200000,'clock':86400000000,'doc':'[1]'}}}
        """);
    Sample sample = new Sample(List.of(new Message("t", 0, 0, 0, bytes(KEY), bytes(value), false)));
    Topic topic =
        new Topic(sample.columns(true), List.of(), Map.of())
            .with(Topic.Setting.FORMAT, sample.format());
    Reading reading = new Reading(topic, Decoder.Reader.STREAM);

    assertThat(sample.key()).containsExactly("id");
    assertThat(topic.columns().get(0).type()).isEqualTo("numeric(10,2)");
    assertThat(reading.read(value))
        .isEqualTo("I -12.34|0.001|1969-12-31|1970-01-20 16:13:20.000123|infinity|24:00:00|[1]");
    assertThat(reading.decode(null, bytes(value), false).get(0).commit())
        .isEqualTo(new Commit(8, 1_000_123, 77, 0));
  }

  @Test
  void withNoSchemaDebeziumsTimesAreCountedByTheColumnsPrecision() {
    String event = json("{'op':'c','after':{'at':%s}}");

    assertThat(Reading.of(DEBEZIUM_JSON, "at TIMESTAMP").read(event.formatted(1700000000123456L)))
        .isEqualTo("I 2023-11-14 22:13:20.123456");
    assertThat(Reading.of(DEBEZIUM_JSON, "at TIMESTAMP 3").read(event.formatted(1700000000123L)))
        .isEqualTo("I 2023-11-14 22:13:20.123");
    assertThatThrownBy(
            () -> Reading.of(DEBEZIUM_JSON, "at TIMESTAMP").read(event.formatted(1700000000123L)))
        .hasMessageContaining("precision of 3");
  }

  @Test
  void inferredColumnsHoldEveryValueAndLeaveNoFieldOut() {
    Sample sample =
        new Sample(
            Stream.of(
                    "{'a':1,'b':1,'c':1,'d':1,'e':null}",
                    "oops",
                    "{'A':2,'b':0.5,'c':9223372036854775809,'d':'x','f':{}}")
                .map(text -> new Message("t", 0, 0, 0, null, bytes(json(text)), false))
                .toList());
    Topic topic =
        new Topic(sample.columns(false), List.of(), Map.of()).with(Topic.Setting.INFERRED, true);
    Reading reading = new Reading(topic, Decoder.Reader.TABLE);

    assertThat(topic.columns())
        .extracting(Column::kind)
        .containsExactly(Kind.BIGINT, Kind.DOUBLE, Kind.DECIMAL, Kind.TEXT, Kind.TEXT, Kind.JSON);
    assertThatThrownBy(() -> reading.read(json("{'g':1}")))
        .hasMessageContaining("field 'g', for which there is no column");
    assertThatThrownBy(() -> reading.read(json("{'b':0.12345678901234567890123}")))
        .hasMessageContaining("the column b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "CSV", "DEBEZIUM_JSON"})
  void whatAStatementWritesIsReadBackTheSame(Topic.Format format) {
    Topic topic =
        Reading.topic(
            format,
            "k BIGINT key",
            "s TEXT",
            "e TEXT",
            "n TEXT",
            "b BOOLEAN",
            "d DECIMAL 10 2",
            "f DOUBLE",
            "y BYTES",
            "at TIMESTAMPTZ",
            "j JSON");
    List<String> values =
        Arrays.asList(
            "-1",
            "\uFEFF\"a\",\n",
            "",
            null,
            "t",
            "1.50",
            "NaN",
            "\\x00ff",
            "2024-03-10 02:30:00.000001+00",
            "{\"a\": 1.0}");
    Map<String, String> row = new HashMap<>();
    IntStream.range(0, values.size())
        .forEach(i -> row.put(topic.columns().get(i).name(), values.get(i)));

    Message message = new Encoder(Topic.name("t"), topic, ZoneOffset.UTC).encode(row);

    assertThat(
            new Reading(topic, Decoder.Reader.STREAM).read(message.key(), message.value(), false))
        .isEqualTo("I " + String.join("|", values));
  }
}
