package io.tablestream.benchmark.contender;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** A source of Flink CDC into the {@code jdbc} sink, tuned for throughput. */
public final class FlinkCdcJob {
  private static final String COLUMNS =
      """
      order_id BIGINT, customer_id BIGINT, status STRING, amount DECIMAL(12, 2), quantity INT,
      paid BOOLEAN, note STRING, ordered_on DATE, updated_at TIMESTAMP(6),
      PRIMARY KEY (order_id) NOT ENFORCED
      """;

  private FlinkCdcJob() {}

  /** Takes the source's own options, the target's URL, the parallelism and the flush interval. */
  public static void main(String[] args) throws Exception {
    Configuration configuration =
        Configuration.fromMap(
            Map.of(
                "parallelism.default", args[2],
                "pipeline.object-reuse", "true",
                "table.exec.sink.upsert-materialize", "NONE",
                "execution.checkpointing.interval", "60s",
                "restart-strategy.type", "none",
                "rest.bind-address", "127.0.0.1"));
    TableEnvironment flink = TableEnvironment.create(configuration);
    flink.executeSql(
        """
        CREATE TABLE source_orders (%s) WITH (
          %s, 'hostname' = '127.0.0.1', 'table-name' = 'orders',
          'debezium.poll.interval.ms' = '20',
          'scan.incremental.snapshot.enabled' = 'true',
          'scan.incremental.snapshot.chunk.size' = '100000')
        """
            .formatted(COLUMNS, args[0]));
    flink.executeSql(
        """
        CREATE TABLE target_orders (%s) WITH (
          'connector' = 'jdbc', 'url' = '%s&reWriteBatchedInserts=true',
          'username' = 'postgres', 'password' = 'unused', 'table-name' = 'orders',
          'sink.buffer-flush.max-rows' = '5000', 'sink.buffer-flush.interval' = '%s')
        """
            .formatted(COLUMNS, args[1], args[3]));
    flink.executeSql("INSERT INTO target_orders SELECT * FROM source_orders").await();
  }
}
