package io.tablestream.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.model.Order;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.StageRow;
import io.tablestream.kafka.internal.sink.Format;
import io.tablestream.kafka.internal.sink.Note;
import io.tablestream.kafka.internal.sink.Piece;
import io.tablestream.kafka.internal.sink.Standing;
import io.tablestream.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.junit.jupiter.api.Test;

/** What the Kafka target has stored must open in every later release. */
class KafkaFormatsTest {
  private static final TableName NAME = new TableName("shop", "t");

  private static byte[] sample(String name) throws IOException {
    return Files.readAllBytes(
        Checkout.root().resolve("tests/e2e/src/test/resources/formats/1/kafka-" + name + ".bin"));
  }

  private static <T> T open(StateFormat<T> format, byte[] bytes) throws IOException {
    return SimpleVersionedSerialization.readVersionAndDeSerialize(format, bytes);
  }

  @Test
  void progressAndItsNotesOpenWhole() throws IOException {
    Progress.OfTable table =
        new Progress.OfTable(new TableName("public", "t"), "a shape", 2, 100, 0, 0, 8);
    Position position = new Position(7, "a place");
    assertThat(open(Standing.FORMAT, sample("progress")))
        .isEqualTo(
            new Standing(
                12,
                new Progress(
                    "default",
                    "slot",
                    "source",
                    2,
                    "run",
                    3,
                    position,
                    98,
                    99,
                    null,
                    Map.of(NAME, table)),
                Map.of(NAME, new Standing.Copy("an id", 6, Format.UPSERT))));
    assertThat(open(Note.FORMAT, sample("note")))
        .isEqualTo(new Note(12, 99, "an error", Map.of(NAME, new LoadCount(1, 2, 3))));
  }

  @Test
  void aStagedRowOpensWhole() throws IOException {
    Piece piece = open(Piece.FORMAT, sample("stage"));
    assertThat(List.of(piece.attempt(), piece.table(), piece.batch(), piece.block(), piece.rows()))
        .isEqualTo(List.of(3L, NAME, 11L, 5L, 1));
    assertThat(piece.start() + piece.bytes().length).isEqualTo(piece.size());
    StageRow row = Piece.readRow(new DataInputDeserializer(piece.bytes()));
    assertThat(List.of(row.action(), row.order(), row.micros()))
        .isEqualTo(List.of(StageRow.Action.WRITE, new Order(40, 2), 99L));
    assertThat(Rows.text(row.row(), Rows.FIRST)).isEqualTo("2");
    assertThat(Rows.text(row.unchanged().key(), Rows.FIRST)).isEqualTo("1");
  }

  @Test
  void aLaterFormatIsRefused() throws IOException {
    byte[] later = sample("progress");
    later[3] = 2;
    assertThatThrownBy(() -> open(Standing.FORMAT, later))
        .hasMessageContaining("is in format 2, and this release reads format 1");
  }
}
