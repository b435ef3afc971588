package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.codec.Wire;
import io.tablestream.internal.support.Problem;
import java.util.LinkedHashMap;
import java.util.Map;

/** The tables that a replication's star means but that it does not copy, each with the reason. */
public record Skipped(Map<TableName, Problem> tables) {
  public static final Skipped NONE = new Skipped(Map.of());

  /** A stored format, for a target that has no tables. */
  public static final StateFormat<Skipped> FORMAT =
      new StateFormat<>(
          "The skipped tables in the target",
          1,
          (out, skipped) -> {
            out.writeInt(skipped.tables.size());
            for (Map.Entry<TableName, Problem> each : skipped.tables.entrySet()) {
              Wire.writeName(out, each.getKey());
              Wire.writeText(out, each.getValue().cause());
              Wire.writeText(out, each.getValue().remedy());
            }
          },
          in -> {
            Map<TableName, Problem> tables = new LinkedHashMap<>();
            for (int left = in.readInt(); left > 0; left--) {
              tables.put(Wire.readName(in), new Problem(Wire.readText(in), Wire.readText(in)));
            }
            return new Skipped(tables);
          });
}
