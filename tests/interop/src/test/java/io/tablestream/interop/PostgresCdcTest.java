package io.tablestream.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.Change;
import io.tablestream.debezium.DebeziumChanges;
import io.tablestream.jobs.ChangeSink;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PostgresCdcTest extends Interop {
  private static final String LARGE =
      "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 300) i)";

  /** A column's type, a value, and how the target prints it. */
  private static final String[][] VALUES = {
    {"boolean", "false", "false"},
    {"bigserial", "-9223372036854775808", "-9223372036854775808"},
    {"real", "'NaN'", "NaN"},
    {"double precision", "'-Infinity'", "-Infinity"},
    {"numeric(10,2)", "-0.5", "-0.50"},
    {"numeric", "1e40 + 1e-20", "10000000000000000000000000000000000000000.00000000000000000001"},
    {"char(3)", "'a'", "a  "},
    {"varchar(5) DEFAULT 'x'", "NULL", null},
    {"varchar", "''", ""},
    {"bytea", "'\\x00ff'", "\\x00ff"},
    {"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
    {"jsonb", "'{\"a\": [1.10]}'", "{\"a\": [1.10]}"},
    {"xml", "'<a/>'", "<a/>"},
    {"inet", "'10.0.0.1/8'", "10.0.0.1/8"},
    {"bit(10)", "B'0100000011'", "0100000011"},
    {"mood", "'sad'", "sad"},
    {"date", "'2024-02-29'", "2024-02-29"},
    {"time", "'23:59:59.999'", "23:59:59.999"},
    {"time(0)", "'01:02:03'", "01:02:03"},
    {"timestamp", "'1969-12-31 23:59:59.999999'", "1969-12-31 23:59:59.999999"},
    {"timestamp(0)", "'2024-01-02 03:04:05'", "2024-01-02 03:04:05"},
    {"timestamptz", "'2024-01-02 03:04:05.000006+01'", "2024-01-02 02:04:05.000006+00"},
    {"timestamp", "'infinity'", "infinity"},
    {"timestamp(3)", "'-infinity'", "-infinity"},
    {"timestamptz", "'-infinity'", "-infinity"},
    {"date", "'infinity'", "infinity"},
    {"date", "'-infinity'", "-infinity"},
    {"interval", "'1 year -2 days 0.3 seconds'", "1 year -2 days +00:00:00.3"},
    {"int[]", "'{1,NULL}'", "{1,NULL}"},
    {"text[]", "ARRAY['a\"\\', 'NULL', '']", "{\"a\\\"\\\\\",\"NULL\",\"\"}"},
    {"numeric(4,1)[]", "'{1.5}'", "{1.5}"},
    {"tsvector", "'a'", "\\x276127"},
  };

  private final TestDatabase source = postgres();
  private final AtomicInteger next = new AtomicInteger(100);

  @Test
  void tablesOfEveryShapeAndTypeArriveOnceAcrossFailures() {
    ValueTable values = new ValueTable(VALUES);
    source.execute(
        """
        CREATE TYPE mood AS ENUM ('sad');
        CREATE TABLE items (id int PRIMARY KEY, n int NOT NULL);
        CREATE TABLE pages (id int PRIMARY KEY, n int, body text, raw bytea);
        CREATE TABLE events (id int NOT NULL, what text);
        ALTER TABLE events REPLICA IDENTITY FULL;
        INSERT INTO items SELECT i, i FROM generate_series(1, 6) i;
        INSERT INTO pages SELECT i, 0, %1$s, %1$s::bytea FROM generate_series(1, 2) i;
        """
            .formatted(LARGE),
        values.create(),
        values.insert(1));
    JobClient job = start();
    awaitCopied(job, "items", "pages");

    source.execute(
        values.insert(2),
        "UPDATE pages SET n = 1 WHERE id = 1",
        "UPDATE pages SET id = 3 WHERE id = 2");
    awaitCopied(job, "pages");
    values.assertIn(target, 1, 2);
    failAt(POINTS, job, this::change);
    awaitCopied(job, "items", "events");

    source.execute(
        "INSERT INTO items VALUES (0, 0); TRUNCATE items; INSERT INTO items VALUES (1, 1)");
    awaitCopied(job, "items", "events");
  }

  @Test
  @Tag("soak")
  void anArrayThatDebeziumWouldTurnIntoNullStopsTheJob() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, tags text[])",
        "INSERT INTO t VALUES (1, 0, ARRAY[%s])".formatted(LARGE));
    JobClient job = start();
    awaitCopied(job, "t");
    List<String> before = rows(target, "t");

    source.execute("UPDATE t SET n = 1");

    assertThatThrownBy(() -> MiniFlink.end(job))
        .hasMessageContaining("An update gives NULL for public.t.tags, in the row with id = 1")
        .hasMessageContaining("ALTER TABLE public.t REPLICA IDENTITY FULL");
    assertThat(rows(target, "t")).isEqualTo(before);
  }

  @Test
  @Tag("soak")
  void aLoadOfATableWithoutAKeyIsRefusedSinceItWouldLoseRows() {
    source.execute("CREATE TABLE t (id int NOT NULL)", "INSERT INTO t VALUES (1), (2)");

    assertThatThrownBy(() -> MiniFlink.end(start()))
        .hasMessageContaining("public.t has no primary key");
  }

  /** If this fails, Flink CDC has been mended, and the manual's list can be shorter. */
  @Test
  @Tag("soak")
  void theseValuesAreBentBeforeTheyReachUs() {
    ValueTable values =
        new ValueTable(
            new String[][] {
              {"numeric", "'NaN'", null},
              {"numeric", "1.50", "1.5"},
              {"int[]", "'{{1},{2}}'", "{NULL,NULL}"},
              {"time", "'23:59:59.999999'", "23:59:59.999"},
              {"time", "'24:00'", "00:00:00"},
              {"timetz", "'10:00+02'", "04:30:00+00"},
              {"date", "'0044-03-15 BC'", "0044-03-15"},
              {"timestamptz", "'1500-03-01+00'", "1500-03-10 00:00:00+00"},
              {"timestamp", "'2024-03-10 02:30'", "2024-03-10 03:30:00"},
            });
    source.execute(values.create(), values.insert(1));

    MiniFlink.eventually(start(), () -> assertThat(rows(target, "vals")).hasSize(1));

    values.assertIn(target, 1);
  }

  /** No key would hide a repeat in the events. */
  private void change() {
    source.execute(
        """
        INSERT INTO events SELECT %1$d, 'new' FROM generate_series(1, 4);
        UPDATE events SET what = 'old' WHERE ctid = (SELECT min(ctid) FROM events WHERE id = %1$d - 1);
        DELETE FROM events WHERE ctid = (SELECT min(ctid) FROM events WHERE id = %1$d - 2);
        INSERT INTO items VALUES (%1$d, 0);
        UPDATE items SET n = n + 1;
        UPDATE items SET id = -%1$d WHERE id = %1$d - 1;
        DELETE FROM items WHERE id = (SELECT id FROM items ORDER BY n DESC LIMIT 1)
        """
            .formatted(next.incrementAndGet()));
  }

  private void awaitCopied(JobClient job, String... tables) {
    for (String table : tables) {
      List<String> expected = rows(source, table);
      MiniFlink.eventually(
          job, () -> assertThat(rows(target, table)).as(table).isEqualTo(expected));
    }
  }

  private JobClient start() {
    PostgresIncrementalSource<Change> changes =
        PostgresIncrementalSource.<Change>builder()
            .hostname("127.0.0.1")
            .port(source.server().port())
            .username("postgres")
            .password("")
            .database(source.name())
            .schemaList("public")
            .tableList("public.*")
            .decodingPluginName("pgoutput")
            .slotName(source.name())
            .chunkKeyColumn("id")
            .debeziumProperties(DebeziumChanges.properties())
            .deserializer(new DebeziumChanges())
            .build();
    StreamExecutionEnvironment env = environment();
    ChangeSink.builder()
        .to(target.address())
        .build()
        .write(env.fromSource(changes, WatermarkStrategy.noWatermarks(), "cdc"));
    return start(env);
  }
}
