package io.tablestream.kafka.internal.sink;

import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.support.Fatal;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.jspecify.annotations.Nullable;

/** The values in our own topics, each of which starts with the version of its format. */
final class Stored {
  private Stored() {}

  static <T> byte[] write(StateFormat<T> format, T value) {
    try {
      return SimpleVersionedSerialization.writeVersionAndSerialize(format, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T> T read(StateFormat<T> format, String topic, byte @Nullable [] bytes) {
    try {
      return SimpleVersionedSerialization.readVersionAndDeSerialize(
          format, bytes == null ? new byte[0] : bytes);
    } catch (IOException | IllegalArgumentException e) {
      throw new Fatal(
          "The topic " + topic + " holds a message that TableStream has not written.",
          "Delete the topic, and run again with --reload '*.*'.",
          e);
    }
  }
}
