package io.tablestream.kafka.internal;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.kafka.internal.sink.KafkaTarget;
import java.util.List;
import java.util.function.Consumer;

/** A Kafka cluster, whose tables are topics. */
public final class KafkaConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("kafka");
  }

  @Override
  public boolean hasSchemas() {
    return false;
  }

  @Override
  public String defaultSchema(Address address, Consumer<String> notices) {
    return Brokers.SCHEMA;
  }

  @Override
  public Source source(Address address, Consumer<String> notices) {
    throw new Fatal("This build does not read Kafka.", "Name another source.");
  }

  @Override
  public History history(Address address, Consumer<String> notices) {
    throw new Fatal("This build has no streams on Kafka.", "Name another location.");
  }

  @Override
  public Target target(Address address, Consumer<String> notices) {
    return new KafkaTarget(new Brokers(address));
  }
}
