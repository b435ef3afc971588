package io.tablestream.kafka.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.model.Order;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Remedy;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.StageRow;
import io.tablestream.internal.support.Fatal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns one commit's load and changes of a table into messages, such that a reader who applies them
 * in order ends with the table. It keeps the {@link Mirror} in step, if there is one.
 */
final class Changelog {
  private static final int MOST_SHOWN = 200;

  private final Run run;
  private final Table table;
  private final RowJson json;
  private final Messages messages;
  private final @Nullable Mirror mirror;
  private final Sender sender;

  /** A removal that the next change may turn into an update. */
  private @Nullable StageRow replaced;

  Changelog(Run run, Table table, Messages messages, @Nullable Mirror mirror, Sender sender) {
    this.run = run;
    this.table = table;
    this.json = new RowJson(table);
    this.messages = messages;
    this.mirror = mirror;
    this.sender = sender;
  }

  /** Starts a load, which replaces all rows. With a key, only what differs is written. */
  void beginLoad() {
    if (!table.isKeyed()) {
      empty();
    } else if (mirror != null) {
      mirror.age();
    }
  }

  void load(byte[] row) {
    byte[] after = whole(row);
    if (!table.isKeyed()) {
      count('r', null, after, 0);
      return;
    }
    byte[] key = key(row);
    byte[] before = mirror == null ? null : mirror.get(key);
    if (mirror != null && Arrays.equals(before, after)) {
      mirror.put(key, after);
    } else {
      write(before == null ? 'r' : 'u', key, before, after, 0);
    }
  }

  void endLoad() {
    if (table.isKeyed()) {
      removeStale();
    }
  }

  /** Deletes each row, since no reader knows a TRUNCATE. */
  void empty() {
    settle();
    if (mirror != null) {
      mirror.age();
      removeStale();
    }
  }

  private void removeStale() {
    if (mirror != null) {
      mirror.takeStale(
          (key, row) -> {
            if (table.isKeyed()) {
              sendDelete(key, row, 0);
            } else {
              sendKeyless('d', row, null, 0);
            }
          });
    }
  }

  void apply(StageRow change) {
    if (change.action() != StageRow.Action.WRITE) {
      settle();
      replaced = change;
      if (change.action() == StageRow.Action.REMOVE) {
        settle();
      }
    } else if (table.isKeyed()) {
      upsert(change);
    } else if (replaced != null && follows(change.order(), replaced.order())) {
      count('u', whole(replaced.row()), whole(change.row()), change.micros());
      replaced = null;
    } else {
      settle();
      count('c', null, whole(change.row()), change.micros());
    }
  }

  private static boolean follows(Order order, Order before) {
    return order.version() == before.version() && order.sequence() == before.sequence() + 1;
  }

  private void upsert(StageRow change) {
    byte[] key = key(change.row());
    StageRow.Origin origin = change.unchanged();
    // Before the removal of the old key, under which the unchanged values may stand.
    byte[] older = origin == null ? null : requireNonNull(mirror).get(json.key(origin.key()));
    byte[] after = json.row(change.row(), older);
    if (after == null) {
      throw new Fatal(
          "The row of %s with key (%s) was updated, but the topic %s does not hold that row, and the log lacks its unchanged large values."
              .formatted(table.name(), keyText(change.row()), messages.topic()),
          Remedy.RELOAD.say(run.caller(), table.name()));
    }
    if (replaced != null && Arrays.equals(key, key(replaced.row()))) {
      replaced = null;
    }
    settle();
    byte[] before = held(key);
    write(before == null ? 'c' : 'u', key, before, after, change.micros());
  }

  /** Writes a removal that no row has taken the place of. */
  void settle() {
    StageRow removal = replaced;
    replaced = null;
    if (removal == null) {
      return;
    }
    if (!table.isKeyed()) {
      count('d', whole(removal.row()), null, removal.micros());
      return;
    }
    byte[] key = key(removal.row());
    sendDelete(key, held(key), removal.micros());
    if (mirror != null) {
      mirror.remove(key);
    }
  }

  /** Returns the old row if the format shows it: as the topic has it, which a reader retracts. */
  private byte @Nullable [] held(byte[] key) {
    return messages.hasEnvelopes() ? requireNonNull(mirror).get(key) : null;
  }

  private void write(char op, byte[] key, byte @Nullable [] before, byte[] after, long micros) {
    send(key, value(op, before, after, micros), key);
    if (mirror != null) {
      mirror.put(key, after);
    }
  }

  /** A row that no reader has seen gets only the tombstone: there is nothing to retract. */
  private void sendDelete(byte[] key, byte @Nullable [] before, long micros) {
    if (before != null && messages.hasEnvelopes()) {
      send(key, value('d', before, null, micros), key);
    }
    send(key, null, key);
  }

  private void count(char op, byte @Nullable [] before, byte @Nullable [] after, long micros) {
    sendKeyless(op, before, after, micros);
    if (mirror != null && before != null) {
      mirror.count(before, -1);
    }
    if (mirror != null && after != null) {
      mirror.count(after, 1);
    }
  }

  private void sendKeyless(
      char op, byte @Nullable [] before, byte @Nullable [] after, long micros) {
    if (before != null && !messages.hasEnvelopes()) {
      throw new Fatal(
          "The row %s of %s is updated or removed, which format=append cannot say without a key."
              .formatted(show(before), table.name()),
          "Delete the topic %s, and run again with format=debezium.".formatted(messages.topic()));
    }
    send(null, value(op, before, after, micros), requireNonNull(after == null ? before : after));
  }

  private byte @Nullable [] value(
      char op, byte @Nullable [] before, byte @Nullable [] after, long micros) {
    return messages.hasEnvelopes()
        ? messages.envelope(op, new Messages.Effect(before, after), micros)
        : after;
  }

  private void send(byte @Nullable [] key, byte @Nullable [] value, byte[] shown) {
    // The producer keeps this for each message that it holds, so it must not keep a large row.
    byte[] start = shown.length <= MOST_SHOWN ? shown : Arrays.copyOf(shown, MOST_SHOWN + 1);
    sender.send(
        messages.message(key, value), () -> "the row " + show(start) + " of " + table.name());
  }

  private byte[] key(byte[] row) {
    return json.key(Rows.select(row, table.key()));
  }

  private String keyText(byte[] row) {
    return table.key().stream()
        .map(index -> Rows.text(row, Rows.field(row, 0, index)))
        .collect(joining(", "));
  }

  private byte[] whole(byte[] row) {
    byte[] spelled = json.row(row, null);
    if (spelled == null) {
      throw new Fatal(
          "A change of " + table.name() + ", which has no key, lacks some of its values.",
          "Have the source log whole rows.");
    }
    return spelled;
  }

  private static String show(byte[] json) {
    return new String(json, 0, Math.min(json.length, MOST_SHOWN), UTF_8)
        + (json.length > MOST_SHOWN ? "..." : "");
  }
}
