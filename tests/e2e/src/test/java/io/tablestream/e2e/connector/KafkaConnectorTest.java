package io.tablestream.e2e.connector;

import io.tablestream.testkit.KafkaServer;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("soak")
class KafkaConnectorTest extends TableApi {
  @Test
  void aQueryOverAChangelogTopicIsKeptUpToDateInItsSink() {
    KafkaServer kafka = KafkaServer.shared();
    String topic = kafka.newTopic(2);
    kafka.produce(topic, "1", "{\"city\":\"Oslo\"}");
    kafka.produce(topic, "2", "{\"city\":\"Oslo\"}");
    open();
    declare("parcels", "id INT PRIMARY KEY NOT ENFORCED, city STRING NOT NULL", kafka.url(), topic);
    into("cities", "city STRING PRIMARY KEY NOT ENFORCED, n BIGINT");

    JobClient job = start("INSERT INTO cities SELECT city, COUNT(*) FROM parcels GROUP BY city");
    awaitRows(job, "cities", "(Oslo,2)");
    kafka.produce(topic, "1", "{\"city\":\"Lima\"}");
    kafka.produce(topic, "2", null);

    awaitRows(job, "cities", "(Lima,1)");
  }
}
