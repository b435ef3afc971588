package io.tablestream.e2e.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.deploy.internal.cli.TableStreamCommand;
import io.tablestream.jobs.Comparison;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.TableReport;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The command, the builder, the procedure and the query, each as a Flink job. */
@Timeout(180)
class CompareFormsTest extends Databases {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  private static final String ALL = "SELECT * FROM people ORDER BY 1";

  private TestDatabase input;
  private TestDatabase target;

  @BeforeEach
  void createTables() {
    input = (TestDatabase) source(Product.POSTGRES);
    target = (TestDatabase) target(Product.POSTGRES);
    String table = "CREATE TABLE people (id int PRIMARY KEY, name text, city text)";
    input.execute(
        table,
        "INSERT INTO people VALUES (1, 'Ann', 'Oslo'), (2, 'Bo', 'Pisa'), (4, 'Di', 'Bern')");
    target.execute(
        table,
        "INSERT INTO people VALUES (1, 'Ann', 'Oslo'), (2, 'Bo', 'Rome'), (3, 'Cy', 'Lima')");
  }

  private Exit command(String... more) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "compare",
                "--from",
                input.address(),
                "--to",
                target.address(),
                "--tables",
                "people"));
    arguments.addAll(List.of(more));
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code =
        TableStreamCommand.execute(
            arguments.toArray(String[]::new), out, new PrintWriter(err, true));
    return new Exit(code, out.toString(), err.toString());
  }

  @Test
  void theCommandReportsInEachFormatAndItsExitCodeSaysWhetherDifferencesRemain() {
    assertThat(command().assertCode(1).stdout())
        .isEqualTo(
            """
            public.people: 1 insert, 1 update, 1 delete, 1 unchanged.
              update    id = '2': city is 'Pisa' in the input, 'Rome' in the target
              delete    id = '3': name = 'Cy', city = 'Lima'
              insert    id = '4': name = 'Di', city = 'Bern'
            Found 3 differences.
            """);
    assertThat(command("--format=csv", "--no-deletes", "--columns=name").assertCode(1).stdout())
        .isEqualTo(
            "table,difference,key,changed,input,target\n"
                + "public.people,insert,\"{'id':'4'}\",[],\"{'id':'4','name':'Di','city':'Bern'}\",\n"
                    .replace("'", "\"\""));
    Exit repaired = command("--format=json", "--repair").assertSuccess();
    assertThat(repaired.stdout().replace('"', '\''))
        .startsWith(
            "{'differences':[\n{'table':'public.people','difference':'update','key':{'id':'2'},'changed':['city'],'input':{")
        .contains(
            "'input':null,'target':{'id':'3'",
            "}\n],\n'tables':[{'table':'public.people','inserts':1,")
        .endsWith("'repaired':true}\n");
    assertThat(repaired.stderr()).endsWith("Repaired 3 differences.\n");
    assertThat(command().assertSuccess().stdout()).endsWith("3 unchanged.\nNo differences.\n");

    input.execute("UPDATE people SET name = 'Bo'");
    assertThat(command("--key=name").assertCode(2).stderr())
        .startsWith("Error: public.people has several rows with the key name = 'Bo'.");
  }

  @Test
  void theBuilderHearsOfRowsLargerThanFlinksWayBackAndOfAnyNumber() {
    input.execute(
        "UPDATE people SET city = repeat('x', 5000000) WHERE id = 2",
        "INSERT INTO people SELECT generate_series(5, 3000), 'n', NULL");
    List<Difference> heard = new ArrayList<>();

    List<TableReport> reports =
        Comparison.builder()
            .from(input.address())
            .to(target.address())
            .tables("people")
            .onDifference(heard::add)
            .build()
            .run();

    assertThat(reports).singleElement().extracting(TableReport::inserts).isEqualTo(2997L);
    assertThat(heard).hasSize(2999);
    assertThat(heard.get(0).input().get("city")).hasSize(5_000_000);
    assertThat(heard.get(2998).input()).containsEntry("id", "3000").containsEntry("city", null);
  }

  @Test
  void aQueryGivesTheDifferencesAsAChangelogThatAMergeApplies() throws IOException {
    Path file =
        Files.writeString(directory.resolve("people.csv"), "id,city\n1,Oslo\n2,Graz\n2,Nice\n");
    try (SqlSession sql = new SqlSession()) {
      sql.use(input);
      sql.use(target);
      String differences = "COMPARE(TABLE %s.public.people, TABLE people)".formatted(input.name());
      assertThat(sql.lines("SELECT * FROM " + differences))
          .containsExactly(
              "2|Bo|Rome|UPDATE_BEFORE",
              "2|Bo|Pisa|UPDATE_AFTER",
              "3|Cy|Lima|DELETE",
              "4|Di|Bern|INSERT");

      sql.run(
          """
          MERGE INTO people p USING (SELECT * FROM %s WHERE __change_type != 'UPDATE_BEFORE') d ON p.id = d.id
          WHEN MATCHED AND d.__change_type = 'DELETE' THEN DELETE
          WHEN MATCHED THEN UPDATE SET city = d.city
          WHEN NOT MATCHED THEN INSERT (id, name, city) VALUES (d.id, d.name, d.city)
          """
              .formatted(differences));
      assertThat(target.lines(ALL)).isEqualTo(input.lines(ALL));

      assertThat(
              sql.lines(
                  "SELECT c.id + 1, city FROM TABLE(COMPARE('%s', TABLE people, duplicates => 'last', deletes => false)) c"
                      .formatted(file)))
          .containsExactly("3|Pisa", "3|Nice");
      assertThatThrownBy(
              () -> sql.run("SELECT * FROM COMPARE(TABLE people, TABLE people, repair => true)"))
          .hasMessageContaining("an option of COMPARE");
      assertThatThrownBy(() -> sql.run("SELECT * FROM COMPARE(TABLE people)"))
          .hasMessageContaining("TABLE target");
    }
  }

  @Test
  @Tag("soak")
  void theProcedureTakesLocationsAddressesAndOptions() {
    TableEnvironment flink = TableEnvironment.create(new Configuration());
    flink.executeSql(
        "CREATE CATALOG ts WITH ('type' = 'tablestream', 'home' = '%s', 'catalog' = '')"
            .formatted(directory));
    flink.useCatalog("ts");
    flink.executeSql(
        "CALL sys.run('CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = ''%s'')')"
            .formatted(input.address()));
    String call = "CALL sys.compare('shop', '" + target.address() + "', 'people'%s)";

    assertThat(flink.executeSql(call.formatted(", 'key=id; repair=true'")).collect())
        .toIterable()
        .last()
        .asString()
        .contains("Repaired 3 differences.");
    assertThat(flink.executeSql(call.formatted("")).collect())
        .toIterable()
        .last()
        .asString()
        .contains("No differences.");
    assertThatThrownBy(() -> flink.executeSql(call.formatted(", 'repiar=true'")))
        .hasStackTraceContaining("is no option of sys.compare");
    flink.getCatalog("ts").orElseThrow().close();
  }
}
