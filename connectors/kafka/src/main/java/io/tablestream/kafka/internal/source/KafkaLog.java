package io.tablestream.kafka.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.Topic;
import io.tablestream.kafka.internal.Brokers;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Follows some topics. Each message is a commit. */
final class KafkaLog implements Log {
  private final Brokers brokers;
  private final Map<String, Topic> topics;
  private final Map<TableName, String> newShapes = new HashMap<>();
  private final Receiver receiver;
  private final Slot slot;

  private Place place;
  private long asOf;
  private boolean moved;

  KafkaLog(Brokers brokers, Request request, Map<String, Topic> topics, Consumer<String> notices) {
    this.brokers = brokers;
    this.topics = topics;
    this.place = Place.parse(request.place());
    topics.forEach(
        (name, topic) -> {
          if (!topic.shape().equals(request.shapes().get(Topic.name(name)))) {
            newShapes.put(Topic.name(name), topic.shape());
          }
        });
    this.receiver = new Receiver(brokers, request, topics, notices);
    this.slot = new Slot(brokers, request.slot(), topics.keySet(), notices);
  }

  KafkaLog start() {
    receiver.start();
    slot.start();
    return this;
  }

  @Override
  public boolean poll(Consumer<RowChange> out) {
    Receiver.Batch batch = receiver.next();
    if (batch == null) {
      return false;
    }
    batch.changes().forEach(out);
    moved |= !batch.place().equals(place);
    place = batch.place();
    asOf = batch.asOf();
    return true;
  }

  @Override
  public String place() {
    return place.toString();
  }

  @Override
  public boolean hasReached(String goal) {
    return place.covers(Place.parse(goal));
  }

  /** A topic has no beacons, so whoever waits for progress may wait for any place. */
  @Override
  public boolean takeBeacon() {
    boolean was = moved;
    moved = false;
    return was;
  }

  @Override
  public long asOf() {
    return asOf;
  }

  @Override
  public void verify() {
    MergedPartitions.verify(new SourceCatalog(brokers), topics);
  }

  @Override
  public Map<TableName, String> takeShapes() {
    Map<TableName, String> taken = Map.copyOf(newShapes);
    newShapes.clear();
    return taken;
  }

  @Override
  public void release(String applied) {
    slot.show(Place.parse(applied));
  }

  @Override
  public void close() {
    receiver.close();
    slot.close();
  }
}
