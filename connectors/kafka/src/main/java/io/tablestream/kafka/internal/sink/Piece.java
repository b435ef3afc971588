package io.tablestream.kafka.internal.sink;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.codec.Wire;
import io.tablestream.internal.model.Order;
import io.tablestream.internal.spi.StageRow;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * A message of the stage topic: a block of rows, or a part of one that is too large for a message.
 * The block of a load is its rows; that of a batch is rows as {@link #writeRow} writes them.
 *
 * @param batch the batch that the rows belong to, or {@link #LOAD}
 * @param block a random number that the parts of a block share
 * @param rows how many rows the block holds
 * @param start where in the block its bytes belong
 * @param size the size of the whole block
 */
@SuppressWarnings("ArrayRecordComponent") // Never written to, and too large to copy.
public record Piece(
    long attempt,
    TableName table,
    long batch,
    long block,
    int rows,
    int start,
    int size,
    byte[] bytes) {
  /** No batch has a negative number. */
  static final long LOAD = -1;

  static final int BYTES = 512 * 1024;

  /** A stored format. */
  public static final StateFormat<Piece> FORMAT =
      new StateFormat<>("The stage in the Kafka target", 1, Piece::write, Piece::read);

  private static final StageRow.Action[] ACTIONS = {
    StageRow.Action.WRITE, StageRow.Action.REMOVE, StageRow.Action.REPLACE
  };

  /** Writes a row of a batch. */
  public static void writeRow(DataOutputView out, StageRow row) throws IOException {
    out.writeByte(
        switch (row.action()) {
          case WRITE -> 0;
          case REMOVE -> 1;
          case REPLACE -> 2;
        });
    Wire.writeBytes(out, row.row());
    out.writeLong(row.order().version());
    out.writeLong(row.order().sequence());
    out.writeLong(row.micros());
    StageRow.Origin origin = row.unchanged();
    Wire.writeOptional(out, origin == null ? null : origin.key(), Wire::writeBytes);
  }

  /** Reads a row of a batch. Nothing is netted, so its origin is as of its own order. */
  public static StageRow readRow(DataInputView in) throws IOException {
    StageRow.Action action = ACTIONS[in.readByte()];
    byte[] row = Wire.readBytes(in);
    Order order = new Order(in.readLong(), in.readLong());
    long micros = in.readLong();
    byte[] origin = Wire.readOptional(in, Wire::readBytes);
    return new StageRow(
        action, row, order, micros, origin == null ? null : new StageRow.Origin(origin, order));
  }

  private static void write(DataOutputView out, Piece piece) throws IOException {
    out.writeLong(piece.attempt);
    Wire.writeName(out, piece.table);
    out.writeLong(piece.batch);
    out.writeLong(piece.block);
    out.writeInt(piece.rows);
    out.writeInt(piece.start);
    out.writeInt(piece.size);
    Wire.writeBytes(out, piece.bytes);
  }

  private static Piece read(DataInputView in) throws IOException {
    return new Piece(
        in.readLong(),
        Wire.readName(in),
        in.readLong(),
        in.readLong(),
        in.readInt(),
        in.readInt(),
        in.readInt(),
        Wire.readBytes(in));
  }
}
