package io.tablestream.kafka.internal.format;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.Values;
import io.tablestream.internal.spi.DeadLetters;
import io.tablestream.internal.spi.Topic;
import io.tablestream.internal.support.Fatal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the messages of one topic into changes. A message gives all of its changes, or none. */
public final class Decoder {
  private static final Column BYTES = Columns.of("", Kind.BYTES);

  /** Who takes the changes. */
  public enum Reader {
    /** A stream, which shows what a message holds. */
    STREAM,
    /** A table, which must be told which row is meant. */
    TABLE,
    /** The same, through operators that want the old row of every update. */
    OPERATORS
  }

  /**
   * What a message has given.
   *
   * @param passedOver if not null, why it gives no row; the one change is then its dead letter
   */
  public record Result(List<RowChange> changes, @Nullable String passedOver) {}

  private final Topic topic;
  private final Table table;
  private final Table deadLetters;
  private final Reader reader;
  private final RowReader rows;

  /**
   * For each partition that has given a message, the key of its last delete if that still holds.
   */
  private final Map<Integer, byte @Nullable []> deleted = new HashMap<>();

  public Decoder(TableName name, Topic topic, Reader reader) {
    this.topic = topic;
    this.table = topic.table(name);
    this.deadLetters = DeadLetters.of(name);
    this.reader = reader;
    this.rows = new RowReader(topic, table);
  }

  /**
   * Returns a message's changes under a version, or throws if it cannot be read and the topic
   * allows no such.
   */
  public Result decode(Message message, long version) {
    Commit commit = new Commit(version, Math.max(0, message.millis()) * 1000, message.offset(), 0);
    try {
      return topic.format() == Topic.Format.DEBEZIUM_JSON
          ? debezium(message, commit)
          : plain(message, commit);
    } catch (Unreadable unreadable) {
      String reason = String.valueOf(unreadable.getMessage());
      if (topic.onError() == Topic.OnError.FAIL) {
        throw new Fatal(message + " " + reason + ".", remedy(message));
      }
      return passOver(message, commit, reason);
    }
  }

  private String remedy(Message message) {
    if (reader == Reader.STREAM) {
      return (topic.is(Topic.Setting.INFERRED)
              ? "The columns were taken from the first messages: add one with ALTER STREAM, or create the stream with a list of them. "
              : "")
          + "To pass this message: ALTER STREAM ... SET PARTITION %s OFFSET %s, which also passes all before it there. For all such messages, set the stream's property 'ON_ERROR' to 'SKIP' or 'DEAD_LETTER'."
              .formatted(message.partition(), message.offset() + 1);
    }
    return (topic.is(Topic.Setting.INFERRED)
            ? "The columns were taken from the first messages: add one to the target table, or widen it, and run again. "
            : "")
        + "To go on without such messages, add on-error=skip or on-error=dead_letter to the source's address; for a CDC table, set its stream's property 'ON_ERROR'.";
  }

  private Result plain(Message message, Commit commit) {
    Map<String, Json> fields = rows.fields(message.value());
    boolean upsert = topic.is(Topic.Setting.UPSERT);
    if (upsert
        && message.key() == null
        && (fields == null || !topic.is(Topic.Setting.KEY_IN_VALUE))) {
      return passOver(message, commit, "has no key");
    }
    if (fields != null) {
      return one(
          upsert ? RowChange.Op.UPDATE_AFTER : RowChange.Op.INSERT,
          rows.read(message, fields, RowReader.Image.NEW, Json.NULL),
          commit);
    }
    return upsert ? tombstone(message, commit) : passOver(message, commit, "has no value");
  }

  private Result tombstone(Message message, Commit commit) {
    return one(
        RowChange.Op.DELETE, rows.read(message, Map.of(), RowReader.Image.OLD, Json.NULL), commit);
  }

  private Result debezium(Message message, Commit ofMessage) {
    Payload payload = rows.payload(message.value());
    boolean first = !deleted.containsKey(message.partition());
    byte[] lastDeleted = deleted.get(message.partition());
    boolean again = Arrays.equals(lastDeleted, message.key());
    deleted.put(message.partition(), again && payload.fields() != null ? null : lastDeleted);
    if (payload.fields() == null) {
      // A tombstone repeats its delete. Before the first message, only compaction can have hidden
      // that.
      boolean alone = message.key() != null && (first ? message.afterHole() : !again);
      return alone && table.isKeyed() ? tombstone(message, ofMessage) : new Result(List.of(), null);
    }
    if (!payload.isDebezium()) {
      throw new Unreadable(
          "is no change event of Debezium, which has the fields op, before and after");
    }
    Commit commit = commit(payload, ofMessage);
    String op = payload.get("op").text();
    return switch (op) {
      case "c", "r" ->
          one(
              RowChange.Op.INSERT,
              required(message, payload, "after", RowReader.Image.NEW),
              commit);
      case "u" -> update(message, payload, commit);
      case "d" -> {
        byte[] key = message.key();
        boolean byKey =
            table.isKeyed() && key != null && payload.get("before").type() == Json.Type.NULL;
        Result delete =
            byKey
                ? tombstone(message, commit)
                : one(RowChange.Op.DELETE, before(message, payload), commit);
        if (key != null) {
          deleted.put(message.partition(), key);
        }
        yield delete;
      }
      case "t" -> new Result(List.of(RowChange.truncate(table, commit, 0)), null);
      case "m" -> new Result(List.of(), null); // A note in the source's log, which changes no row.
      default ->
          throw new Unreadable(
              "has the op " + Fit.show(op) + ", which is none of c, r, u, d and t");
    };
  }

  private Result update(Message message, Payload payload, Commit commit) {
    byte[] after = required(message, payload, "after", RowReader.Image.NEW);
    if (payload.get("before").type() == Json.Type.NULL
        && (table.isKeyed() || reader == Reader.STREAM)) {
      return one(RowChange.Op.UPDATE_AFTER, after, commit);
    }
    byte[] before = before(message, payload);
    after = Rows.fill(after, before, table.columns().size());
    byte[] oldKey = Rows.select(before, table.key());
    boolean moved = !Arrays.equals(oldKey, Rows.select(after, table.key()));
    boolean whole = Rows.lacking(table, before).isEmpty();
    if (reader != Reader.STREAM && table.isKeyed() && !(whole && reader == Reader.OPERATORS)) {
      return moved
          ? new Result(
              List.of(
                  new RowChange(table, RowChange.Op.MOVE_OUT, before, null, commit, 0),
                  new RowChange(
                      table,
                      RowChange.Op.INSERT,
                      after,
                      Rows.lacking(table, after).isEmpty() ? null : oldKey,
                      commit,
                      1)),
              null)
          : one(RowChange.Op.UPDATE_AFTER, after, commit);
    }
    return new Result(
        List.of(
            new RowChange(table, RowChange.Op.UPDATE_BEFORE, before, null, commit, 0),
            new RowChange(table, RowChange.Op.UPDATE_AFTER, after, null, commit, 1)),
        null);
  }

  /**
   * With no key, only a whole old row says which row is meant; and a table that has a key may log
   * less.
   */
  private byte[] before(Message message, Payload payload) {
    boolean needsWhole = !table.isKeyed() && reader != Reader.STREAM;
    if (needsWhole && payload.get("before").type() == Json.Type.NULL) {
      throw new Unreadable(
          "has no old row, and no key is declared that would say which row it changes");
    }
    byte[] before = required(message, payload, "before", RowReader.Image.OLD);
    boolean mayBeKeyAlone =
        needsWhole
            && message.key() != null
            && payload.get("before").fields().containsValue(Json.NULL);
    if (mayBeKeyAlone || (needsWhole && !Rows.lacking(table, before).isEmpty())) {
      throw new Unreadable(
          "may have only a part of the old row, and no key is declared that would say which row it changes");
    }
    return before;
  }

  private byte[] required(Message message, Payload payload, String side, RowReader.Image image) {
    Json row = payload.get(side);
    if (row.type() != Json.Type.OBJECT) {
      throw new Unreadable(
          "has the op " + Fit.show(payload.get("op").text()) + ", and no row in its field " + side);
    }
    return rows.read(message, row.fields(), image, payload.get("source"));
  }

  /**
   * Keeps the time and the id of the source's transaction. Its log position does not rise with
   * commits, so the version stays.
   */
  private static Commit commit(Payload payload, Commit ofMessage) {
    Map<String, Json> source = payload.get("source").fields();
    long millis =
        number(source.get("ts_ms"), number(payload.get("ts_ms"), ofMessage.micros() / 1000));
    return new Commit(
        ofMessage.version(),
        number(source.get("ts_us"), millis * 1000),
        number(source.get("txId"), ofMessage.id()),
        0);
  }

  private static long number(@Nullable Json value, long otherwise) {
    try {
      return value == null || value.type() != Json.Type.NUMBER
          ? otherwise
          : Long.parseLong(value.text());
    } catch (NumberFormatException fraction) {
      return otherwise;
    }
  }

  private Result one(RowChange.Op op, byte[] row, Commit commit) {
    return new Result(List.of(new RowChange(table, op, row, null, commit, 0)), null);
  }

  private Result passOver(Message message, Commit commit, String reason) {
    RowBuilder row = new RowBuilder(256).begin(DeadLetters.COLUMNS.size());
    row.add(message.topic());
    row.add(Integer.toString(message.partition()));
    row.add(Long.toString(message.offset()));
    row.add(message.time());
    row.add(bytes(message.key()));
    row.add(bytes(message.value()));
    // The reason may quote the message, and PostgreSQL's text holds no NUL.
    row.add("It " + reason.replace("\0", "\\0") + ".");
    return new Result(
        List.of(new RowChange(deadLetters, RowChange.Op.INSERT, row.take(), null, commit, 0)),
        reason);
  }

  private static @Nullable String bytes(byte @Nullable [] bytes) {
    return bytes == null ? null : Values.print(BYTES, bytes);
  }
}
