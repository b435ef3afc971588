package io.tablestream.e2e.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.jobs.TableReport;
import io.tablestream.testkit.SqlDatabase;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What differs, and its repair, where no replication runs. */
class CompareTest extends Databases {
  private static final String PEOPLE =
      "CREATE TABLE people (id int %s, name varchar(20), city varchar(20))";
  private static final String HELD =
      "INSERT INTO people VALUES (1, 'Ann', 'Oslo'), (2, 'Bo', 'Rome'), (3, 'Cy', 'Lima')";
  private static final String GIVEN =
      "INSERT INTO people VALUES (1, 'Ann', 'Oslo'), (2, 'Bo', 'Pisa'), (4, 'Di', 'Bern')";
  private static final String ALL = "SELECT * FROM people ORDER BY 1, 2, 3";
  private static final List<String> THREE =
      List.of(
          "UPDATE [2, Bo, Pisa] [2, Bo, Rome]",
          "DELETE [] [3, Cy, Lima]",
          "INSERT [4, Di, Bern] []");

  private SqlDatabase input(String... statements) {
    SqlDatabase input = source(Product.POSTGRES);
    input.execute(statements);
    return input;
  }

  private SqlDatabase target(Product product, String... statements) {
    SqlDatabase target = target(product);
    target.execute(statements);
    return target;
  }

  @ParameterizedTest
  @EnumSource(Product.class)
  void eachKeyIsAnInsertAnUpdateADeleteOrUnchangedAndARepairLeavesNone(Product product) {
    SqlDatabase input = input(PEOPLE.formatted("PRIMARY KEY"), GIVEN);
    SqlDatabase target = target(product, PEOPLE.formatted("PRIMARY KEY"), HELD);

    Found found = compare(input, target, "people");
    assertThat(found.lines()).isEqualTo(THREE);
    assertThat(found.differences().get(0).changed()).containsExactly("city");
    assertThat(found.report())
        .extracting(
            TableReport::inserts,
            TableReport::updates,
            TableReport::deletes,
            TableReport::unchanged)
        .containsExactly(1L, 1L, 1L, 1L);

    assertThat(repair(input, target, "people", "deletes=false", "columns=name").lines())
        .containsExactly(THREE.get(2));
    assertThat(target.lines(ALL))
        .containsExactly("1|Ann|Oslo", "2|Bo|Rome", "3|Cy|Lima", "4|Di|Bern");
    assertThat(repair(input, target, "people").lines()).isEqualTo(THREE.subList(0, 2));
    assertThat(target.lines(ALL)).isEqualTo(input.lines(ALL));
  }

  @ParameterizedTest
  @EnumSource(Product.class)
  void aKeyTwiceIsAnErrorInTheInputAndADifferenceInTheTargetAndOneRowRemains(Product product) {
    SqlDatabase input = input(PEOPLE.formatted(""), GIVEN);
    SqlDatabase target = target(product, PEOPLE.formatted(""), HELD);
    String again = "INSERT INTO people VALUES (2, 'Bo', '%s')";

    target.execute(again.formatted("Rome"));
    assertThat(repair(input, target, "people", "key=id").lines())
        .containsExactly(
            "DUPLICATE [2, Bo, Pisa] [2, Bo, Rome]", THREE.get(0), THREE.get(1), THREE.get(2));
    assertThat(target.lines(ALL)).isEqualTo(input.lines(ALL));

    input.execute(again.formatted("Turin"));
    assertThatThrownBy(() -> compare(input, target, "people", "key=id", "repair"))
        .hasMessageContainingAll("several rows with the key id = '2'", "--order-by");
    assertThat(compare(input, target, "people", "key=id", "order_by=city").lines())
        .containsExactly("UPDATE [2, Bo, Turin] [2, Bo, Pisa]");

    // Both sides now hold the very same rows, so their hashes agree.
    target.execute(again.formatted("Turin"));
    assertThatThrownBy(() -> compare(input, target, "people", "key=id"))
        .hasMessageContaining("id = '2'");
    assertThatThrownBy(() -> compare(input, target, "people", "key=id", "order_by=name"))
        .hasMessageContaining("the same greatest name");
    assertThat(repair(input, target, "people", "key=id", "order_by=city").lines())
        .containsExactly("DUPLICATE [2, Bo, Turin] [2, Bo, Pisa]");
    assertThat(target.lines(ALL)).containsExactly("1|Ann|Oslo", "2|Bo|Turin", "4|Di|Bern");
  }

  @ParameterizedTest
  @EnumSource(Product.class)
  void aTableWithoutAKeyIsAMultisetInWhichPairsOfRowsDoNotCancel(Product product) {
    String table = "CREATE TABLE log (n int, note varchar(9), kg double precision)";
    SqlDatabase input =
        input(
            table,
            "INSERT INTO log VALUES (1, 'a', 0.1), (1, 'a', 0.1), (1, 'a', 0.1), (NULL, NULL, NULL), (2, 'b', 1), (2, 'b', 1)");
    SqlDatabase target =
        target(
            product,
            table,
            "INSERT INTO log VALUES (1, 'a', 0.1), (NULL, NULL, NULL), (NULL, NULL, NULL), (2, 'b', 1), (2, 'b', 1), (2, 'B', 1)");

    assertThat(repair(input, target, "log").report())
        .extracting(
            TableReport::inserts,
            TableReport::updates,
            TableReport::deletes,
            TableReport::unchanged)
        .containsExactly(2L, 0L, 2L, 4L);
    assertThat(target.lines("SELECT n, note FROM log"))
        .containsExactlyInAnyOrder("1|a", "1|a", "1|a", "null|null", "2|b", "2|b");
  }

  @ParameterizedTest
  @EnumSource(Product.class)
  @Tag("soak")
  void theRowThatStaysOfSeveralKeepsItsOwnIdAndColumns(Product product) {
    SqlDatabase input =
        input(
            "CREATE TABLE users (mail text PRIMARY KEY, city text)",
            "INSERT INTO users VALUES ('a', 'Oslo'), ('A', 'Pisa')");
    SqlDatabase target =
        target(
            product,
            "CREATE TABLE users (id int PRIMARY KEY, mail varchar(9), city varchar(9))",
            "INSERT INTO users VALUES (1, 'a', 'Rome'), (2, 'a', 'Oslo'), (3, 'A', 'Bern'), (4, 'a ', 'Lima')");

    repair(input, target, "users");

    assertThat(target.lines("SELECT * FROM users ORDER BY id"))
        .containsExactly("2|a|Oslo", "3|A|Pisa");
  }

  @Test
  void aRepairOfSeveralTablesHeedsTheirForeignAndUniqueKeysAndIsOneTransaction() {
    String tables =
        """
        CREATE TABLE z (id int PRIMARY KEY, n int);
        CREATE TABLE a (id int PRIMARY KEY, z int REFERENCES z ON DELETE CASCADE, code text UNIQUE);
        CREATE VIEW v AS SELECT * FROM a
        """;
    SqlDatabase input =
        input(
            tables, "INSERT INTO z VALUES (2, 7)", "INSERT INTO a VALUES (1, 2, 'y'), (2, 2, 'x')");
    SqlDatabase target =
        target(
            Product.POSTGRES,
            tables,
            "INSERT INTO z VALUES (1, 0)",
            "INSERT INTO a VALUES (1, 1, 'x'), (2, 1, 'y')",
            "ALTER TABLE a ADD CONSTRAINT no CHECK (z < 2)");

    assertThatThrownBy(() -> compareAll(input.address(), target, "public.*", "repair"))
        .hasMessageContaining("constraint \"no\"");
    assertThat(target.lines("SELECT id FROM z")).containsExactly("1");

    target.execute("ALTER TABLE a DROP CONSTRAINT no");
    assertThat(compareAll(input.address(), target, "public.*", "repair")).hasSize(2);
    assertThat(target.lines("SELECT * FROM a JOIN z ON z.id = a.z ORDER BY 1"))
        .containsExactly("1|2|y|2|7", "2|2|x|2|7");
    assertThat(target.lines("SELECT id FROM z")).containsExactly("2");
  }

  @ParameterizedTest
  @EnumSource(Product.class)
  @Tag("soak")
  void aHistoryIsCreatedAndThenKeepsAVersionOfEachDifference(Product product) {
    SqlDatabase input = input(PEOPLE.formatted("PRIMARY KEY"), HELD);
    SqlDatabase target = target(product);
    assertThat(
            repair(input, target, "people", "strategy=history", "target_table=people")
                .report()
                .inserts())
        .isEqualTo(3);

    input.execute("TRUNCATE people", GIVEN);
    // Its columns say what it is, so a repair that forgets the option destroys no version.
    assertThat(repair(input, target, "people").lines()).isEqualTo(THREE);

    assertThat(
            target.lines(
                "SELECT id, city, CASE WHEN is_current THEN 'now' ELSE 'past' END FROM people ORDER BY id, valid_from"))
        .containsExactly("1|Oslo|now", "2|Rome|past", "2|Pisa|now", "3|Lima|past", "4|Bern|now");
    assertThat(
            target.lines(
                "SELECT a.city FROM people a JOIN people b ON a.id = b.id AND a.valid_to = b.valid_from"))
        .containsExactly("Rome");
  }

  @Test
  void namesThatNeedQuotesWorkAndWhatCannotBeComparedIsRefused() {
    String odd = "\"My-Schema\".\"Order\"";
    String table =
        "CREATE SCHEMA \"My-Schema\"; CREATE TABLE "
            + odd
            + " (\"Id\" int PRIMARY KEY, \"a\"\"b?\" text, \"select\" %s)";
    SqlDatabase input =
        input(
            table.formatted("numeric"),
            "INSERT INTO " + odd + " VALUES (1, 'x', 1.5)",
            "CREATE TABLE t (a int, b date)",
            "CREATE TABLE lone (a int)");
    SqlDatabase target =
        target(Product.POSTGRES, table.formatted("int"), "CREATE TABLE t (a date)");

    assertThatThrownBy(() -> compare(input, target, odd, "repair"))
        .hasMessageContainingAll("select", "integer", "'1.5'", "Id = '1'");
    input.execute("UPDATE " + odd + " SET \"select\" = 2.00");
    assertThat(repair(input, target, odd, "key=id", "columns=\"a\"\"b?\",SELECT").lines())
        .containsExactly("INSERT [1, x, 2.00] []");

    assertThatThrownBy(() -> compare(input, target, "t"))
        .hasMessageContaining("no value in common");
    assertThatThrownBy(() -> compare(input, target, "t", "columns=b"))
        .hasMessageContaining("has a column b, and the target table public.t has none");
    assertThatThrownBy(() -> compare(input, target, "t", "key=c"))
        .hasMessageContaining("no column c, which --key names");
    assertThatThrownBy(() -> compare(input, target, "lone"))
        .hasMessageContaining("The target has no table public.lone");
    assertThatThrownBy(() -> compare(input, target, "none"))
        .hasMessageContaining("The source has no table none");
    assertThatThrownBy(() -> compare(input, target, "t", "duplicates=last"))
        .hasMessageContaining("have no order");
    assertThatThrownBy(() -> compare(input, target, odd, "strategy=history"))
        .hasMessageContaining("is no history");
    assertThatThrownBy(() -> compare("kafka://127.0.0.1:1", target, "t"))
        .hasMessageContaining("holds messages");
  }
}
