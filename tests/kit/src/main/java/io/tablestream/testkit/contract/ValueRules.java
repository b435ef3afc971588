package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.TableStreamException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Values arrive exactly, with the JVM, the source and the target in three time zones. */
interface ValueRules extends Rules {
  @Test
  default void valuesOfEveryBuiltInTypeArriveExactly() {
    new ValueTrip(rig(), List.of(Samples.PORTABLE, Samples.OTHER_BUILT_IN)).run();
  }

  @Test
  default void aNegativeZeroArrivesOrElseIsNamedInAnError() {
    ValueTrip trip = new ValueTrip(rig(), List.of(Samples.ZEROS));
    try {
      rig().runOnce();
    } catch (TableStreamException refusal) {
      assertThat(refusal).hasMessageContainingAll("'-0'", "id = 0", ".c0", "--replace-unfit");
      return;
    }
    trip.run();
  }

  @Test
  default void aKeyMayHaveAnyCommonType() {
    Map<String, String> keys =
        Map.of(
            "uuid", "md5(g::text)::uuid",
            "bytea", "int4send(g)",
            "date", "date '2024-01-01' + g",
            "timestamptz", "to_timestamp(g)",
            "numeric(10,2)", "g / 4.0",
            "float8", "g / 3.0",
            "char(3)", "g",
            "inet", "inet '192.0.2.0' + g",
            "int[]", "ARRAY[g, NULL]",
            "jsonb", "jsonb_build_object('k', g)");
    Function<String, String> table = type -> "key_" + type.replaceAll("\\W", "");
    Function<String, String> forEachTable =
        sql ->
            keys.keySet().stream()
                .map(
                    type ->
                        sql.replace("@", table.apply(type))
                            .replace("TYPE", type)
                            .replace("KEY_OF_G", requireNonNull(keys.get(type))))
                .collect(joining(";"));
    rig()
        .source()
        .execute(
            forEachTable.apply(
                """
        CREATE TABLE @ (id TYPE PRIMARY KEY, n int, big text);
        ALTER TABLE @ ALTER big SET STORAGE EXTERNAL;
        INSERT INTO @ SELECT KEY_OF_G, g, repeat(g::text, 9000) FROM generate_series(1, 3) g
        """));
    rig().follow();

    rig()
        .write(
            forEachTable.apply(
                """
        UPDATE @ SET n = 10 WHERE n = 1;
        UPDATE @ SET id = KEY_OF_G FROM (VALUES (4)) v (g) WHERE n = 2;
        DELETE FROM @ WHERE n = 3
        """));

    for (String type : keys.keySet()) {
      assertThat(rig().copy().read(new TableName("public", table.apply(type)), List.of("n", "big")))
          .as(type)
          .containsExactlyInAnyOrder(
              List.of("10", "1".repeat(9000)), List.of("2", "2".repeat(9000)));
    }
  }
}
