package io.tablestream.e2e.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableStreamException;
import io.tablestream.testkit.SqlDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** CSV and JSON Lines files as the input. */
class FilesTest extends Databases {
  private SqlDatabase target;

  @BeforeEach
  void createTable() {
    target = target(Product.POSTGRES);
    target.execute(
        "CREATE TABLE t (id int PRIMARY KEY, full_name text, kg numeric(5,2), born date, paid bool)",
        "INSERT INTO t VALUES (1, E'Zoë \"Z\",\\n;x', 1.5, '2020-01-31', true), (2, '', NULL, NULL, false), (3, NULL, 0, NULL, NULL)");
  }

  private String file(String name, byte[] bytes) throws IOException {
    return Files.write(directory.resolve(name), bytes).toString();
  }

  private String file(String text) throws IOException {
    return file("in.csv", text.getBytes(UTF_8));
  }

  @Test
  void theSameRowsAreReadHoweverTheyWereSaved() throws IOException {
    String csv =
        "id,full_name,kg,born,paid\n1,\"Zoë \"\"Z\"\",\n;x\",1.50,2020-01-31,true\n2,\"\",,,f\n3,,0,,\n";
    String json =
        """
        {"id": 1, "full_name": "Zoë \\"Z\\",\\n;x", "kg": 1.5, "born": "2020-01-31", "paid": true}

        {"paid": false, "ID": "2", "full_name": "", "kg": null}\r
        {"id": 3.0, "kg": 0}""";
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(csv.getBytes(UTF_8));
    }
    for (String path :
        List.of(
            file("plain.csv", csv.getBytes(UTF_8)),
            file("spaced.csv", csv.replaceAll(",(?!\n;)", ", ").getBytes(UTF_8)),
            file("wide.csv", csv.getBytes(StandardCharsets.UTF_16)),
            file("packed.csv.gz", zipped.toByteArray()),
            file("lines.jsonl", ("\uFEFF" + json).getBytes(UTF_8)),
            file(
                "\uFEFFPeople, as of today\r\n\r\n Paid ;ID;Full Name;KG;born;\r\nYes;1;\"Zoë \"\"Z\"\",\n;x\";1.5;2020-01-31 00:00:00;\r\n"
                    + ";;;;;\r\nNO;2;\"\";\"\";\"\";\r\n;3;;0e0;;"))) {
      Found found = compare(path, target, "t");
      assertThat(found.lines()).as(path).isEmpty();
      assertThat(found.report().unchanged()).as(path).isEqualTo(3);
    }
    assertThat(notices).singleElement().asString().contains("is line 3");
    String old =
        file("old.txt", csv.replace("3,,", "3,\\N,").getBytes(StandardCharsets.ISO_8859_1));
    assertThatThrownBy(() -> compare(old, target, "t")).hasMessageContaining("--encoding");
    assertThat(compare(old, target, "t", "encoding=latin1", "null=\\N").lines()).isEmpty();
  }

  @Test
  void theFirstTheLastOrTheGreatestOfAFilesDuplicatesWins() throws IOException {
    String path = file("id,full_name,version\n2,first,9\n2,greatest,10\n2,last,\n");
    String[] options = {"deletes=false", "columns=full_name", ""};

    assertThatThrownBy(() -> compare(path, target, "t", options[1]))
        .hasMessageContainingAll("id = '2'", "lines 2 and 3", "--duplicates last|first");
    for (String rule : List.of("duplicates=first", "duplicates=last", "order_by=version")) {
      options[2] = rule;
      repair(path, target, "t", options);
      assertThat(target.value("SELECT full_name FROM t WHERE id = 2"))
          .isEqualTo(rule.startsWith("order") ? "greatest" : rule.split("=", -1)[1]);
    }
  }

  @Test
  void whatCouldBeMisreadIsRefusedWithItsLineAndChangesNothing() throws IOException {
    Map<String, String> refusals = new LinkedHashMap<>();
    refusals.put("", "is empty");
    refusals.put("1,Ann\n", "has no header");
    refusals.put("id,nmae\n1,Ann\n", "has a column nmae");
    refusals.put("full_name,kg\nAnn,1\n", "lacks a part of the key \\(id\\)");
    refusals.put("id,kg,KG\n", "names the column kg twice");
    refusals.put("id,kg\n1,2\n2\n", "Line 3 .* has 1 fields");
    refusals.put("id,kg\n1,2,5\n", "Line 2 .* has 3 fields");
    refusals.put("id;kg\n1;2,5\n", "Line 2 .* '2,5'");
    refusals.put("id,kg\n1,2.555\n", "Line 2 .* cannot hold exactly");
    refusals.put("id,born\n1,01/02/2024\n", "Line 2 .* '01/02/2024'");
    refusals.put("id,born\n1,45000\n", "may count days");
    refusals.put("id,full_name\n1,\"Ann\n2,Bo\n", "Line 2 .* not closed");
    refusals.put("id,kg,v\n1,1,a\n1,2,b\n", "has a column v");
    refusals.put("[{\"id\": 1}]", "not JSON Lines");
    refusals.put("{\"id\": 1}\n{\"id\": 2", "Line 2 .* is not JSON");
    for (Map.Entry<String, String> refusal : refusals.entrySet()) {
      String path = file(refusal.getKey());
      assertThatThrownBy(() -> compare(path, target, "t", "repair"), refusal.getKey())
          .isInstanceOf(TableStreamException.class)
          .hasMessageFindingMatch(refusal.getValue());
    }
    assertThatThrownBy(() -> compare("none.csv", target, "t"))
        .hasMessageContaining("There is no file");
    for (String address : List.of("app:hunter2@db/shop", "host=db password=hunter2")) {
      assertThatThrownBy(() -> compare(address, target, "t")).hasMessageNotContaining("hunter2");
    }
    assertThat(target.value("SELECT count(*) FROM t")).isEqualTo("3");
  }
}
