package io.tablestream.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.Change;
import io.tablestream.TableName;
import io.tablestream.internal.codec.EventType;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.jobs.ChangeSink;
import io.tablestream.jobs.ChangeSource;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the sink does with tables that it learns from their changes, given in an exact order. */
class ForeignSinkTest extends Interop {
  private static final Table A = table("public", "a", Kind.TEXT);
  private static final Table B = table("public", "b", Kind.TEXT);

  private long sequence;

  @Test
  void aJobWithoutACheckpointReplacesAnEarlierOnesRowsOnlyIfAskedEvenOfATableThatHasNoChange() {
    run(sink(), loaded(A, "1"), loaded(B, "1"));
    assertThatThrownBy(() -> run(sink().reload("a"), loaded(A, "2")))
        .hasMessageContaining("starts without a checkpoint, and 'sink-default' has written")
        .hasMessageContaining("public.b already holds rows");

    run(sink().reload("*.*"), loaded(A, "2"));

    assertThat(rows(target, "a")).containsExactly("(2)");
    assertThat(rows(target, "b")).isEmpty();
  }

  @Test
  void rowsOfOthersStayUnderTheLogKeepALoadOutAndGoWithATruncate() {
    target.execute(
        "CREATE TABLE a AS SELECT 'old'::text AS v", "CREATE TABLE b AS SELECT 'old'::text AS v");
    assertThatThrownBy(() -> run(sink(), loaded(A, "1")))
        .hasMessageContaining("public.a already holds rows");
    assertThatThrownBy(() -> run(sink(), logged(A, "2"), loaded(A, "1")))
        .hasMessageContaining("public.a already holds rows");

    Change overtaken = logged(B, "before");
    run(sink(), logged(A, "new"), truncate(B), overtaken, logged(B, "after"));

    assertThat(rows(target, "a")).containsExactly("(new)", "(old)");
    assertThat(rows(target, "b")).containsExactly("(after)");
  }

  @Test
  void otherColumnsOrASecondTableForOneTargetStopTheJob() {
    assertThatThrownBy(
            () -> run(sink(), logged(A, "1"), logged(table("public", "a", Kind.INTEGER), "1")))
        .hasMessageContaining("public.a have changed in the source, from (v text) to (v integer)");
    assertThatThrownBy(
            () ->
                run(
                    sink().targetSchema("public").reload("*.*"),
                    logged(A, "1"),
                    logged(table("other", "a", Kind.TEXT), "1")))
        .hasMessageContaining("other.a would be copied to public.a, which is already the target");
  }

  @Test
  void aSinkTakesOneSourceAndIsNamedOnlyIfThatIsNotOurs() {
    StreamExecutionEnvironment env = environment();
    DataStream<Change> foreign = env.fromData(List.of(logged(A, "1")), EventType.CHANGE);
    DataStream<Change> ours =
        ChangeSource.builder().from(target.address()).tables("t").build().read(env);

    assertThatThrownBy(() -> sink().build().write(foreign.union(ours)))
        .hasMessageContaining("comes from 2 sources of changes");
    assertThatThrownBy(() -> sink().name("x").build().write(ours))
        .hasMessageContaining("its ChangeSource names the replication");
  }

  @Test
  void aKafkaTargetIsRefusedBeforeTheJobStarts() {
    DataStream<Change> foreign = environment().fromData(List.of(logged(A, "1")), EventType.CHANGE);
    ChangeSink topics =
        ChangeSink.builder().to("kafka://127.0.0.1:" + target.server().port()).build();

    assertThatThrownBy(() -> topics.write(foreign)).hasMessageContaining("in Flink SQL");
  }

  @Test
  @Tag("soak")
  void mySqlLearnsAndReloadsTablesToo() {
    MySqlDatabase copy = closing(MySqlServer.shared().newDatabase());
    learnAndReload(copy.address());
    assertThat(copy.rows("SELECT v FROM a UNION ALL SELECT v FROM b"))
        .containsExactly(List.of("?"));
  }

  @Test
  @Tag("soak")
  void duckDbLearnsAndReloadsTablesToo(@TempDir Path directory) throws SQLException {
    String address = "duckdb:" + directory.resolve("copy.duckdb");
    learnAndReload(address);
    try (Connection connection = DriverManager.getConnection("jdbc:" + address);
        ResultSet found =
            connection
                .createStatement()
                .executeQuery(
                    "SELECT list(v)::text FROM (FROM public.a UNION ALL FROM public.b)")) {
      assertThat(found.next()).isTrue();
      assertThat(found.getString(1)).isEqualTo("[?]");
    }
  }

  private void learnAndReload(String address) {
    run(ChangeSink.builder().to(address), loaded(A, "1"), loaded(B, "1"));
    run(ChangeSink.builder().to(address).reload("*.*"), loaded(A, "?"));
  }

  @Test
  void anUnfitValueIsReplacedThoughItsTableComesSecond() {
    run(sink().replaceUnfit("public.b.v", "?"), loaded(A, "1"), loaded(B, "a\0b"));
    assertThat(rows(target, "b")).containsExactly("(?)");
  }

  private ChangeSink.Builder sink() {
    return ChangeSink.builder().to(target.address());
  }

  /** With no checkpoints, all changes are one commit. */
  private void run(ChangeSink.Builder sink, Change... changes) {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    sink.parallelism(2)
        .build()
        .write(env.fromData(List.of(changes), EventType.CHANGE).setParallelism(1));
    MiniFlink.end(start(env));
  }

  private static Table table(String schema, String name, Kind kind) {
    return new Table(
        new TableName(schema, name),
        List.of(Columns.of("v", kind)),
        List.of(),
        false,
        "",
        0,
        false);
  }

  private Change loaded(Table table, String value) {
    return insert(table, value, new Commit(0, 0, 0, 1));
  }

  private Change logged(Table table, String value) {
    return insert(table, value, new Commit(1, 0, 0, 0));
  }

  private Change truncate(Table table) {
    return RowChange.truncate(table, new Commit(1, 0, 0, 0), sequence++);
  }

  private Change insert(Table table, String value, Commit commit) {
    RowBuilder row = new RowBuilder(16).begin(1);
    row.add(value);
    return new RowChange(table, RowChange.Op.INSERT, row.take(), null, commit, sequence++);
  }
}
