package io.tablestream.kafka.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.Topic;
import io.tablestream.kafka.internal.Brokers;
import io.tablestream.kafka.internal.format.Decoder;
import io.tablestream.kafka.internal.format.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows some topics. A thread of its own fetches and decodes, while the task emits. */
final class KafkaLog implements Log {
  private static final int BATCH_BYTES = 1 << 20;
  private static final int CHANGE_OVERHEAD = 100;
  private static final Duration IDLE_BATCHES = Duration.ofSeconds(1);
  private static final Duration NOTICES = Duration.ofSeconds(30);

  /** The changes up to a place, and a time up to which that holds every message. */
  private record Batch(List<RowChange> changes, Place place, long asOf) {}

  private final Brokers brokers;
  private final Request request;
  private final Map<String, Topic> topics;
  private final Consumer<String> notices;
  private final Map<String, Decoder> decoders = new HashMap<>();
  private final Map<TableName, String> newShapes = new HashMap<>();
  private final BlockingQueue<Batch> batches = new ArrayBlockingQueue<>(4);
  private final Thread receiver = new Thread(this::receive, "tablestream-kafka");
  private final Presence presence;
  private volatile @Nullable Throwable failure;
  private Place place;
  private long asOf;
  private boolean moved;

  KafkaLog(Brokers brokers, Request request, Map<String, Topic> topics, Consumer<String> notices) {
    this.brokers = brokers;
    this.request = request;
    this.topics = topics;
    this.notices = notices;
    this.place = Place.parse(request.place());
    topics.forEach(
        (name, topic) -> {
          decoders.put(
              name,
              new Decoder(
                  Topic.name(name),
                  topic,
                  request.oldRows() ? Decoder.Reader.OPERATORS : Decoder.Reader.TABLE));
          if (!topic.shape().equals(request.shapes().get(Topic.name(name)))) {
            newShapes.put(Topic.name(name), topic.shape());
          }
        });
    this.presence = new Presence(brokers, request.slot(), topics.keySet(), notices);
  }

  KafkaLog start() {
    receiver.setDaemon(true);
    receiver.start();
    presence.start();
    return this;
  }

  private void receive() {
    Place from = Place.parse(request.place());
    try (Messages messages = new Messages(brokers, topics, from, null, notices)) {
      Receiving receiving = new Receiving(messages, from);
      while (!Thread.currentThread().isInterrupted()) {
        receiving.step();
      }
    } catch (InterruptedException closing) {
      return;
    } catch (RuntimeException | OutOfMemoryError e) {
      failure = e;
      request.wake().run();
    }
  }

  /** The receiver's state. */
  private final class Receiving {
    private final Messages messages;
    private Place sent;
    private long skipped;
    private long time;
    private long nextIdle = System.nanoTime();
    private long nextNotice = System.nanoTime();

    Receiving(Messages messages, Place from) {
      this.messages = messages;
      this.sent = from;
      this.skipped = from.skipped();
    }

    void step() throws InterruptedException {
      long began = Times.micros(Instant.now());
      messages.fetch();
      boolean more = true;
      while (more) {
        more = send(began);
      }
    }

    /** Sends one batch, and returns whether there may be more without a fetch. */
    private boolean send(long began) throws InterruptedException {
      List<RowChange> changes = new ArrayList<>();
      // Changes are applied in the order of their versions, which offsets give for one partition
      // only.
      long version = sent.sum();
      long bytes = 0;
      while (bytes < BATCH_BYTES) {
        Message message = messages.next();
        if (message == null) {
          break;
        }
        for (RowChange change : decode(message, version++)) {
          changes.add(change);
          bytes += change.row().length + CHANGE_OVERHEAD;
        }
        time = Math.max(time, Math.min(began, message.millis() * 1000));
      }
      time = messages.isCaughtUp() ? began : time;
      Place reached = new Place(messages.offsets(), skipped);
      if (!reached.equals(sent) || System.nanoTime() - nextIdle >= 0) {
        batches.put(new Batch(changes, reached, time));
        request.wake().run();
        sent = reached;
        nextIdle = System.nanoTime() + IDLE_BATCHES.toNanos();
      }
      return bytes >= BATCH_BYTES;
    }

    private List<RowChange> decode(Message message, long version) {
      Decoder.Result result =
          requireNonNull(decoders.get(message.topic())).decode(message, version);
      if (result.passedOver() == null) {
        return result.changes();
      }
      skipped++;
      boolean kept =
          requireNonNull(topics.get(message.topic())).onError() == Topic.OnError.DEAD_LETTER;
      if (System.nanoTime() - nextNotice >= 0) {
        nextNotice = System.nanoTime() + NOTICES.toNanos();
        notices.accept(
            "%s %s, and %s. The position counts all such: %s so far."
                .formatted(
                    message,
                    result.passedOver(),
                    kept ? "goes to the dead letters" : "is skipped",
                    skipped));
      }
      return kept ? result.changes() : List.of();
    }
  }

  @Override
  public boolean poll(Consumer<RowChange> out) {
    Throwable met = failure;
    Batch batch = batches.poll();
    if (batch == null) {
      if (met instanceof Error error) {
        throw error;
      } else if (met != null) {
        throw (RuntimeException) met;
      }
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

  /** A topic has no marks, so whoever waits for progress may wait for any place. */
  @Override
  public boolean takeMarked() {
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
    Messages.verify(new Topics(brokers), topics);
  }

  @Override
  public Map<TableName, String> takeShapes() {
    Map<TableName, String> taken = Map.copyOf(newShapes);
    newShapes.clear();
    return taken;
  }

  @Override
  public void release(String applied) {
    presence.show(Place.parse(applied));
  }

  @Override
  public void close() {
    receiver.interrupt();
    presence.close();
  }
}
