package io.tablestream.interop;

import io.tablestream.Change;
import io.tablestream.debezium.DebeziumChanges;
import io.tablestream.jobs.ChangeSink;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The code of docs/flink-cdc.md. */
final class Example {
  private Example() {}

  static void addTo(
      StreamExecutionEnvironment env,
      String host,
      int port,
      String user,
      String password,
      String target) {
    MySqlSource<Change> shop =
        MySqlSource.<Change>builder()
            .hostname(host)
            .port(port)
            .username(user)
            .password(password)
            .serverTimeZone("+08:00")
            .databaseList("shop")
            .tableList("shop.*")
            .includeSchemaChanges(true)
            .debeziumProperties(DebeziumChanges.properties())
            .deserializer(new DebeziumChanges())
            .build();
    DataStream<Change> changes =
        env.fromSource(shop, WatermarkStrategy.noWatermarks(), "shop").uid("shop");
    ChangeSink.builder().to(target).build().write(changes);
  }
}
