package io.tablestream.e2e.api;

import io.tablestream.Change;
import io.tablestream.jobs.ChangeSink;
import io.tablestream.jobs.ChangeSource;
import io.tablestream.jobs.Comparison;
import io.tablestream.jobs.LoadStrategy;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.jobs.TableReport;
import java.time.Duration;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The examples of the manual. {@link ExamplesTest} runs them, and holds the manual to them. */
final class Examples {
  private Examples() {}

  static void replicate(String source, String target) {
    Replication.builder().from(source).to(target).tables("public.*").once().build().run();
  }

  static void keepReplicating(String source, String target, Runnable meanwhile) {
    Replication replication =
        Replication.builder()
            .from(source)
            .to(target)
            .tables("public.*")
            .interval(Duration.ofMillis(200))
            .onNotice(System.err::println)
            .build();
    try (ReplicationJob job = replication.start()) {
      meanwhile.run();
    }
    replication.drop();
  }

  static void someColumnsAndRows(String source, String target) {
    Replication.builder()
        .from(source)
        .to(target)
        .tables("public.*")
        .excludeColumns("customers.email")
        .filter("customers", "country IN ('NO', 'SE')")
        .strategy("customers", LoadStrategy.softDelete())
        .once()
        .build()
        .run();
  }

  static void withOperators(String source, String target) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.enableCheckpointing(1000);

    DataStream<Change> changes =
        ChangeSource.builder().from(source).tables("public.customers").once().build().read(env);
    DataStream<Change> norwegians =
        changes
            .filter(change -> change.isTruncate() || "NO".equals(change.get("country")))
            .map(change -> change.with("email", null));
    ChangeSink.builder().to(target).build().write(norwegians);

    env.execute();
  }

  static List<String> sourceAlone(String source) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.enableCheckpointing(1000);

    ChangeSource customers =
        ChangeSource.builder().name("audit").from(source).tables("customers").once().build();
    List<String> lines = customers.read(env).map(Change::toString).executeAndCollect(100);
    customers.drop();
    return lines;
  }

  static void history(String source, String target) {
    LoadStrategy history = LoadStrategy.history().checkCols("country").hardDeletes("new_record");
    Replication.builder()
        .from(source)
        .to(target)
        .tables("customers")
        .strategy(history)
        .once()
        .build()
        .run();
  }

  static List<TableReport> repair(String source, String target) {
    List<TableReport> reports =
        Comparison.builder()
            .from(source)
            .to(target)
            .tables("public.*")
            .onDifference(difference -> System.out.println(difference))
            .repair()
            .build()
            .run();
    return reports;
  }
}
