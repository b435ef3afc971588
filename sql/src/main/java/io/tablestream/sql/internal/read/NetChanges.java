package io.tablestream.sql.internal.read;

import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * The mode {@code STANDARD} as keyed operators. In batch mode Flink sorts their input on disk and
 * keeps the state of one key at a time, so a range may be larger than memory.
 */
final class NetChanges {
  private static final TypeInformation<Tuple2<String, byte[]>> KEYED =
      Types.TUPLE(Types.STRING, PackedChange.TYPE);

  private NetChanges() {}

  static DataStream<byte[]> of(StreamExecutionEnvironment env, StreamRange range) {
    Table table = range.table();
    String name = range.name().toString();
    if (table.key().isEmpty()) {
      // A row may be deleted, and another be brought to the same values.
      DataStream<byte[]> netted =
          netByKey(Scan.once(env, name, (once, out) -> readByChain(range, out), KEYED), table);
      DataStream<byte[]> whole = netted.filter(NetChanges::isWhole).forceNonParallel();
      return netted
          .filter(packed -> !isWhole(packed))
          .forceNonParallel()
          .union(cancel(whole, table));
    }
    if (table.deferrable()) {
      // Two rows may share a key for a while, so its first and its last change tell nothing.
      DataStream<byte[]> changes =
          Scan.once(
              env,
              name,
              (once, out) -> range.read(change -> out.collect(PackedChange.pack(change))),
              PackedChange.TYPE);
      return netByKey(
          cancel(changes, table)
              .map(packed -> Tuple2.of(key(PackedChange.unpack(table, packed)), packed), KEYED)
              .forceNonParallel(),
          table);
    }
    return ofKeyed(env, name, table, range::read);
  }

  /** Gives changes in commit order. */
  interface Changes extends Serializable {
    void read(Consumer<RowChange> out);
  }

  static DataStream<byte[]> ofKeyed(
      StreamExecutionEnvironment env, String name, Table table, Changes changes) {
    return netByKey(
        Scan.once(
            env,
            name,
            (once, out) ->
                changes.read(
                    change -> out.collect(Tuple2.of(key(change), PackedChange.pack(change)))),
            KEYED),
        table);
  }

  private static boolean isWhole(byte[] packed) {
    return PackedChange.op(packed) == RowChange.Op.INSERT
        || PackedChange.op(packed) == RowChange.Op.DELETE;
  }

  private static void readByChain(StreamRange range, Collector<Tuple2<String, byte[]>> out) {
    try (RowChains chains = new RowChains()) {
      range.read(
          change -> {
            byte[] packed = PackedChange.pack(change);
            out.collect(
                Tuple2.of(
                    change.isTruncate()
                        ? ""
                        : Long.toString(chains.follow(change.op(), PackedChange.digest(packed))),
                    packed));
          });
    }
  }

  /** The numbers 1.0 and 1.00 are one key. No row has the key of a TRUNCATE. */
  private static String key(RowChange change) {
    if (change.isTruncate()) {
      return "";
    }
    StringBuilder key = new StringBuilder();
    for (int index : change.definition().key()) {
      String text = String.valueOf(Rows.text(change.row(), Rows.field(change.row(), 0, index)));
      if (change.definition().columns().get(index).kind() == Kind.DECIMAL && text.contains(".")) {
        text = new BigDecimal(text).stripTrailingZeros().toPlainString();
      }
      key.append(text.length()).append(':').append(text);
    }
    return key.toString();
  }

  private static DataStream<byte[]> netByKey(
      DataStream<Tuple2<String, byte[]>> changes, Table table) {
    return changes
        .keyBy(change -> change.f0, Types.STRING)
        .process(new NetByKey(table), PackedChange.TYPE)
        .name("Net")
        .forceNonParallel();
  }

  private static DataStream<byte[]> cancel(DataStream<byte[]> changes, Table table) {
    return changes
        .keyBy(packed -> HexFormat.of().formatHex(PackedChange.digest(packed)), Types.STRING)
        .process(new CancelEqualRows(table), PackedChange.TYPE)
        .name("Cancel equal rows")
        .forceNonParallel();
  }
}
