package io.tablestream.testkit.contract;

import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Whatever the source lets a table or a column be called, the target takes. */
interface NameRules extends Rules {
  @Test
  default void anyNameWorksInLoadStageAndCommit() {
    String longest = "é".repeat(31);
    // Each with a key, a large value and a third column.
    List<List<String>> tables =
        List.of(
            List.of("\"My-Schema\".\"Order\"", "\"Id\"", "\"a\"\"b\"", "\"select\""),
            List.of("public." + longest + "a", longest + "a", longest + "b", longest + "c"),
            List.of("public." + longest + "b", "batch", "op", "c0"),
            List.of("\"50%s?\".\"it's %d ?\"", "\"?\"", "\"%1$s\"", "\"'; -- {d} \\\""),
            List.of("public.\"a.b\"", "s", "t", "\"$1\""));
    rig().source().execute("CREATE SCHEMA \"My-Schema\"", "CREATE SCHEMA \"50%s?\"");
    Consumer<String> forEachTable =
        sql ->
            rig()
                .source()
                .execute(
                    tables.stream()
                        .map(names -> String.format(sql, names.toArray()))
                        .toArray(String[]::new));
    forEachTable.accept(
        """
        CREATE TABLE %1$s (%2$s int PRIMARY KEY, %3$s text, %4$s int);
        ALTER TABLE %1$s ALTER %3$s SET STORAGE EXTERNAL;
        INSERT INTO %1$s SELECT g, repeat(g::text, 9000), g FROM generate_series(1, 3) g
        """);
    rig()
        .source()
        .execute(
            "CREATE TABLE \"50%s?\".\"no key'?\" (\"%s?\" int, \"nth\" int, \"net\" int)",
            "ALTER TABLE \"50%s?\".\"no key'?\" REPLICA IDENTITY FULL",
            "INSERT INTO \"50%s?\".\"no key'?\" VALUES (1, 1, 1)");
    rig().follow();

    forEachTable.accept(
        """
        UPDATE %1$s SET %4$s = 0 WHERE %2$s = 1;
        UPDATE %1$s SET %2$s = 4 WHERE %2$s = 2;
        DELETE FROM %1$s WHERE %2$s = 3
        """);
    rig().write("UPDATE \"50%s?\".\"no key'?\" SET \"%s?\" = 2");

    rig().assertEqual();
  }
}
