package io.tablestream.testkit.contract;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Topic;
import io.tablestream.testkit.KafkaServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** Topics that hold a database's changes as Debezium writes them, in Kafka's transactions. */
public final class KafkaSourceFixture implements SourceFixture {
  private final KafkaServer kafka = KafkaServer.shared();
  private final String prefix = kafka.newName();
  private final Producer<byte[], byte[]> producer =
      kafka.newProducer(Map.of("transactional.id", prefix));
  private final Map<Integer, String> values = new HashMap<>();
  private final List<String> topics = new ArrayList<>();
  private long transactions;

  public KafkaSourceFixture() {
    producer.initTransactions();
  }

  @Override
  public String address() {
    return kafka.url();
  }

  @Override
  public TableName create(String table) {
    topics.add(prefix + "." + table);
    kafka.create(prefix + "." + table, 1, Map.of());
    return Topic.name(prefix + "." + table);
  }

  @Override
  public String shortName(TableName table) {
    return table.table().substring(prefix.length() + 1);
  }

  @Override
  public Transaction begin() {
    producer.beginTransaction();
    return new Events(++transactions);
  }

  @Override
  public void truncate(TableName table) {
    try (Events events = (Events) begin()) {
      events.send(table, null, "t", null, null);
      events.commit();
    }
  }

  @Override
  public int slots() {
    return (int)
        KafkaServer.get(kafka.admin().listGroups().all()).stream()
            .map(
                group ->
                    KafkaServer.get(
                        kafka
                            .admin()
                            .listConsumerGroupOffsets(group.groupId())
                            .partitionsToOffsetAndMetadata()))
            .filter(
                offsets ->
                    offsets.keySet().stream().anyMatch(each -> topics.contains(each.topic())))
            .count();
  }

  /** An open transaction keeps the job from what retention then removes. */
  @Override
  public void loseLog() {
    try (Events events = (Events) begin()) {
      long offset = events.send(Topic.name(topics.get(0)), 99, "c", null, "lost");
      kafka.deleteBefore(topics.get(0), 0, offset + 1);
      events.commit();
    }
  }

  @Override
  public void close() {
    producer.close();
  }

  private final class Events implements Transaction {
    private final long id;
    private long end;
    private @Nullable String topic;
    private boolean committed;

    Events(long id) {
      this.id = id;
    }

    @Override
    public void insert(TableName table, int first, int last, String value) {
      IntStream.rangeClosed(first, last)
          .forEach(
              key -> {
                values.put(key, value);
                send(table, key, "c", null, value);
              });
    }

    @Override
    public void update(TableName table, int key, String value) {
      send(table, key, "u", values.put(key, value), value);
    }

    @Override
    public void delete(TableName table, int key) {
      send(table, key, "d", values.remove(key), null);
      write(table, key, null);
    }

    long send(
        TableName table,
        @Nullable Integer key,
        String op,
        @Nullable String before,
        @Nullable String after) {
      return write(
          table,
          key,
          "{\"before\":%s,\"after\":%s,\"op\":\"%s\",\"source\":{\"txId\":%s,\"ts_ms\":%s}}"
              .formatted(row(key, before), row(key, after), op, id, System.currentTimeMillis()));
    }

    private long write(TableName table, @Nullable Integer key, @Nullable String value) {
      topic = table.table();
      end =
          KafkaServer.get(
                  producer.send(
                      new ProducerRecord<>(
                          topic,
                          KafkaServer.bytes(key == null ? null : "{\"id\":" + key + "}"),
                          KafkaServer.bytes(value))))
              .offset();
      return end;
    }

    private static String row(@Nullable Integer key, @Nullable String value) {
      return value == null ? "null" : "{\"id\":%s,\"v\":\"%s\"}".formatted(key, value);
    }

    /** Returns only once readers see it, which is a moment after the commit's answer. */
    @Override
    public long commit() {
      producer.commitTransaction();
      committed = true;
      TopicPartition partition = new TopicPartition(topic, 0);
      Awaitility.await()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(5))
          .until(
              () ->
                  KafkaServer.get(
                              kafka
                                  .admin()
                                  .listOffsets(
                                      Map.of(partition, OffsetSpec.latest()),
                                      new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                                  .partitionResult(partition))
                          .offset()
                      > end + 1);
      return id;
    }

    @Override
    public void close() {
      if (!committed) {
        producer.abortTransaction();
      }
    }
  }
}
