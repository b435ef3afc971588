package io.tablestream.kafka.internal.sink;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.codec.Wire;
import io.tablestream.internal.spi.LoadCount;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * What a run says beside its {@link Standing}. A note is in no transaction, so it disturbs no
 * commit, and no guarantee rests on it.
 *
 * @param revision that of the standing which it adds to; the next one makes it void
 */
public record Note(long revision, long micros, String error, Map<TableName, LoadCount> loads) {
  /** A stored format. */
  public static final StateFormat<Note> FORMAT =
      new StateFormat<>("A note in the Kafka target", 1, Note::write, Note::read);

  /** The keys of notes in the progress topic. */
  enum About {
    ERROR,
    LOAD,
    /** A long commit is still under way. */
    BUSY
  }

  private static void write(DataOutputView out, Note note) throws IOException {
    out.writeLong(note.revision);
    out.writeLong(note.micros);
    Wire.writeText(out, note.error);
    out.writeInt(note.loads.size());
    for (Map.Entry<TableName, LoadCount> load : note.loads.entrySet()) {
      Wire.writeName(out, load.getKey());
      out.writeLong(load.getValue().rows());
      out.writeLong(load.getValue().done());
      out.writeLong(load.getValue().total());
    }
  }

  private static Note read(DataInputView in) throws IOException {
    Note note = new Note(in.readLong(), in.readLong(), Wire.readText(in), new HashMap<>());
    for (int left = in.readInt(); left > 0; left--) {
      note.loads.put(Wire.readName(in), new LoadCount(in.readLong(), in.readLong(), in.readLong()));
    }
    return note;
  }
}
