package io.tablestream.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tablestream.Change;
import io.tablestream.internal.model.RowChange;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The records that neither MySQL nor PostgreSQL gives on demand. Theirs are in tests/interop. */
class DebeziumChangesTest {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final Schema KEY = SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).build();
  private static final Schema SOURCE =
      SchemaBuilder.struct()
          .field("connector", Schema.STRING_SCHEMA)
          .field("db", Schema.STRING_SCHEMA)
          .field("schema", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .build();

  private final DebeziumChanges adapter = new DebeziumChanges();
  private Schema rows = rowsOf(SchemaBuilder.string());
  private String connector = "oracle";
  private String database = "db";
  private Schema key = KEY;

  static Stream<Arguments> values() {
    return Stream.of(
        arguments(SchemaBuilder.int8(), (byte) -128, "-128"),
        arguments(SchemaBuilder.string().defaultValue("default"), null, null),
        arguments(SchemaBuilder.bytes(), ByteBuffer.wrap(new byte[] {1, 2, 3}, 1, 2), "\\x0203"),
        arguments(Decimal.builder(-2), new BigDecimal("1E+2"), "100"),
        arguments(
            org.apache.kafka.connect.data.Date.builder(), new Date(-86_400_000), "1969-12-31"),
        arguments(org.apache.kafka.connect.data.Time.builder(), new Date(1), "00:00:00.001"),
        arguments(
            org.apache.kafka.connect.data.Timestamp.builder(),
            new Date(-1),
            "1969-12-31 23:59:59.999"),
        arguments(time(SchemaBuilder.int32(), "Time"), 86_400_000, "24:00:00"),
        arguments(time(SchemaBuilder.int64(), "NanoTime"), 100L, "00:00:00.0000001"),
        arguments(
            time(SchemaBuilder.int64(), "NanoTimestamp"), -1L, "1969-12-31T23:59:59.999999999"),
        arguments(
            time(SchemaBuilder.string(), "ZonedTimestamp"),
            "2024-01-01T01:00:00+02:00",
            "2023-12-31 23:00:00+00"),
        arguments(
            time(SchemaBuilder.string(), "ZonedTimestamp")
                .parameter("__debezium.source.column.scale", "7"),
            "2024-01-01T01:00:00.0000001+02:00",
            "2024-01-01T01:00:00.0000001+02:00"),
        arguments(time(SchemaBuilder.string(), "ZonedTime"), "10:00:00Z", "10:00:00Z"),
        arguments(
            time(SchemaBuilder.string(), "Interval"),
            "P0Y0M0DT0H0M0.000000001S",
            "P0Y0M0DT0H0M0.000000001S"),
        arguments(
            SchemaBuilder.map(Schema.STRING_SCHEMA, Schema.STRING_SCHEMA),
            Map.of("b", "\"", "a", ""),
            "{\"a\":\"\",\"b\":\"\\\"\"}"));
  }

  @ParameterizedTest
  @MethodSource("values")
  void aValueArrivesExactly(SchemaBuilder type, Object value, String text) {
    rows = rowsOf(type);
    assertThat(decode(record("c", null, row(7, value))).get(0).getText("v")).isEqualTo(text);
  }

  static Stream<Arguments> unfit() {
    return Stream.of(
        arguments(time(SchemaBuilder.int64(), "MicroTime"), -1L, "outside one day"),
        arguments(time(SchemaBuilder.int64(), "MicroDuration"), 1L, "rounded an interval"),
        arguments(
            time(SchemaBuilder.string(), "ZonedTimestamp"),
            "2024-01-01T01:00:00.0000001Z",
            "at most six digits"),
        arguments(
            SchemaBuilder.bytes().name("io.debezium.data.Bits"), new byte[1], "leading zeros"),
        arguments(SchemaBuilder.int64().name("com.example.Odd"), 1L, "com.example.Odd"));
  }

  @ParameterizedTest
  @MethodSource("unfit")
  void aValueThatCannotBeCarriedNamesItsColumnAndRow(SchemaBuilder type, Object value, String why) {
    rows = rowsOf(type);
    assertThatThrownBy(() -> decode(record("c", null, row(7, value))))
        .hasMessageContainingAll("s.t.v cannot be carried exactly", "id = 7", why);
  }

  @Test
  void thePlaceholderMeansUnchangedOnlyWhereAnUpdateHasNoOtherOldValue() {
    assertThat(decode(record("c", null, row(1, UNAVAILABLE))).get(0).has("v")).isTrue();
    assertThat(decode(record("u", row(1, "a"), row(1, UNAVAILABLE))).get(1).has("v")).isTrue();
    assertThat(decode(record("u", null, row(1, UNAVAILABLE))))
        .hasToString("[UPDATE_AFTER s.t (id=1)]");

    rows = rowsOf(SchemaBuilder.bytes());
    Struct unchanged = row(1, UNAVAILABLE.getBytes(UTF_8));
    assertThat(decode(record("u", unchanged, unchanged)))
        .hasToString("[UPDATE_BEFORE s.t (id=1), UPDATE_AFTER s.t (id=1)]");

    key = null;
    assertThatThrownBy(() -> decode(record("u", unchanged, unchanged)))
        .hasMessageContaining("The log lacks the value of s.t.v");
  }

  @Test
  void aChangedKeyIsOneMoveThoughATombstoneLiesBetweenItsHalves() {
    SourceRecord delete = record("d", row(1, "a"), null);
    delete.headers().addStruct("__debezium.newkey", new Struct(KEY).put("id", 2));
    SourceRecord create = record("c", null, row(2, UNAVAILABLE));
    create.headers().addStruct("__debezium.oldkey", new Struct(KEY).put("id", 1));

    RowChange out = (RowChange) decode(delete).get(0);
    assertThat(decode(new SourceRecord(null, null, "t", KEY, delete.key(), null, null))).isEmpty();
    RowChange in = (RowChange) decode(create).get(0);

    assertThat(out.op()).isEqualTo(RowChange.Op.MOVE_OUT);
    assertThat(in.origin()).isEqualTo(out.keyRow());
    assertThat(in.sequence()).isEqualTo(out.sequence() + 1);
  }

  @Test
  void aDeleteInPostgreSqlHoldsNoValueThatDebeziumMayHaveMadeUp() {
    connector = "postgresql";
    assertThat(decode(record("d", row(1, ""), null))).hasToString("[DELETE s.t (id=1)]");
  }

  @Test
  void anUpdateWithNeitherKeyNorOldRowIsAStop() {
    key = null;
    assertThatThrownBy(() -> decode(record("u", null, row(1, "a"))))
        .hasMessageContaining("A change of s.t lacks the old row");
  }

  @Test
  void tablesOfOneNameInTwoDatabasesAreNotMixed() {
    decode(record("c", null, row(1, "a")));
    database = "other";
    assertThatThrownBy(() -> decode(record("c", null, row(1, "a"))))
        .hasMessageContaining("The databases db and other both have a table s.t");
  }

  @Test
  void heartbeatsAndTransactionBoundsAreNoChangesAndAnyOtherRecordIsAStop() {
    assertThat(decode(other("io.debezium.connector.common.Heartbeat", ""))).isEmpty();
    assertThat(decode(other("io.debezium.connector.common.TransactionMetadataValue", "")))
        .isEmpty();
    assertThatThrownBy(() -> decode(other("com.example.Flat", "")))
        .hasMessageContaining("is not Debezium's change of a table's row");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/* why */ truncate t",
        "-- why\nDROP TABLE `t`",
        "RENAME TABLE t TO u",
        "ALTER TABLE t RENAME TO u",
        "ALTER TABLE t\n DROP PARTITION p"
      })
  void aStatementThatMovesRowsIsAStop(String statement) {
    assertThatThrownBy(() -> decode(other("x.SchemaChangeValue", statement)))
        .hasMessageContaining(statement);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE truncated (n int)",
        "ALTER TABLE t RENAME INDEX a TO b",
        "ALTER TABLE `rename` COMMENT 'drop partition'",
        "DROP INDEX a ON t"
      })
  void anyOtherStatementPasses(String statement) {
    assertThat(decode(other("x.SchemaChangeValue", statement))).isEmpty();
  }

  @Test
  void flinkCdcsStatementIsFoundInItsDocument() {
    Schema schema =
        SchemaBuilder.struct()
            .name("x.SchemaChangeValue")
            .field("historyRecord", Schema.STRING_SCHEMA)
            .build();
    Struct value =
        new Struct(schema)
            .put("historyRecord", "{\"source\": {\"ddl\": \"\"}, \"ddl\": \"TRUNCATE t\"}");

    assertThatThrownBy(() -> decode(new SourceRecord(null, null, "t", schema, value)))
        .hasMessageContaining("TRUNCATE t");
  }

  private static SchemaBuilder time(SchemaBuilder type, String name) {
    return type.name("io.debezium.time." + name);
  }

  private static Schema rowsOf(SchemaBuilder type) {
    return SchemaBuilder.struct()
        .field("id", Schema.INT32_SCHEMA)
        .field("v", type.optional().build())
        .optional()
        .build();
  }

  private Struct row(int id, Object value) {
    return new Struct(rows).put("id", id).put("v", value);
  }

  private SourceRecord record(String op, Struct before, Struct after) {
    Schema envelope =
        SchemaBuilder.struct()
            .field("before", rows)
            .field("after", rows)
            .field("source", SOURCE)
            .field("op", Schema.STRING_SCHEMA)
            .build();
    Struct source =
        new Struct(SOURCE)
            .put("connector", connector)
            .put("db", database)
            .put("schema", "s")
            .put("table", "t");
    Struct value =
        new Struct(envelope)
            .put("before", before)
            .put("after", after)
            .put("source", source)
            .put("op", op);
    return new SourceRecord(null, null, "t", key, null, envelope, value);
  }

  private static SourceRecord other(String name, String statement) {
    Schema schema = SchemaBuilder.struct().name(name).field("ddl", Schema.STRING_SCHEMA).build();
    return new SourceRecord(null, null, "t", schema, new Struct(schema).put("ddl", statement));
  }

  private List<Change> decode(SourceRecord record) {
    List<Change> changes = new ArrayList<>();
    adapter.deserialize(record, new ListCollector<>(changes));
    return changes;
  }
}
