package io.tablestream.postgres.internal.source;

import io.tablestream.internal.model.RowChange;
import io.tablestream.postgres.internal.Recording;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Decodes a recording as often as it is asked to. */
public final class Replay implements AutoCloseable {
  private final Recording recording;
  private final CatalogWatch catalog;

  public Replay(boolean binary) {
    recording = new Recording(binary);
    catalog = new CatalogWatch(recording.server(), recording.request(), false);
  }

  public Recording recording() {
    return recording;
  }

  void decode(Consumer<RowChange> out) {
    Decoder decoder = new Decoder(recording.request(), catalog, false);
    for (byte[] message : recording.messages()) {
      decoder.decode(ByteBuffer.wrap(message), out);
    }
  }

  /** Throws unless they are as many as the scores are divided by. */
  public List<RowChange> changes() {
    List<RowChange> changes = new ArrayList<>();
    decode(changes::add);
    if (changes.size() != Recording.CHANGES) {
      throw new IllegalStateException(
          "The recording gives " + changes.size() + " changes, not " + Recording.CHANGES);
    }
    return changes;
  }

  @Override
  public void close() {
    recording.close();
  }
}
