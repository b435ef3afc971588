package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.TopicTable;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The topics under a prefix of one test's own, each read as the table that its messages make. */
public final class KafkaTargetFixture implements CopyFixture {
  private static final Pattern CREATE = Pattern.compile("CREATE TABLE public\\.(\\w+)");

  private final KafkaServer kafka = KafkaServer.shared();
  private final String prefix = kafka.newName();
  private final String parameters;

  /** Takes more parameters of the address, each after an {@code &}. */
  public KafkaTargetFixture(String parameters) {
    this.parameters = parameters;
  }

  @Override
  public String address() {
    return kafka.url() + "?prefix=" + prefix + parameters;
  }

  public String topic(String table) {
    return prefix + "." + table.replaceAll("[^\\w.-]", "_");
  }

  /** Returns a table's rows, each as its values with a bar between them, in sorted order. */
  public List<String> lines(String table, String... columns) {
    return Results.lines(read(new TableName("public", table), List.of(columns)));
  }

  /** Makes for each table an empty topic of three partitions, which keeps all its messages. */
  @Override
  public void prepare(String... statements) {
    for (Matcher table = CREATE.matcher(String.join(";", statements)); table.find(); ) {
      kafka.create(topic(table.group(1)), 3, Map.of());
    }
  }

  @Override
  public Map<TableName, List<List<@Nullable String>>> read(Map<TableName, List<String>> columns) {
    Map<TableName, List<List<@Nullable String>>> tables = new HashMap<>();
    columns.forEach(
        (table, names) ->
            tables.put(
                table,
                TopicTable.rows(kafka, topic(table.table())).stream()
                    .map(row -> names.stream().map(name -> value(row, name)).toList())
                    .toList()));
    return tables;
  }

  private static @Nullable String value(Map<String, @Nullable String> row, String column) {
    if (!row.containsKey(column)) {
      throw new AssertionError("A row lacks the column " + column + ": " + row.keySet());
    }
    return row.get(column);
  }

  @Override
  public List<List<@Nullable String>> spelled(TableName table, Map<String, String> sourceTypes) {
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (Map<String, @Nullable String> row : TopicTable.rows(kafka, topic(table.table()))) {
      List<@Nullable String> values = new ArrayList<>();
      sourceTypes.forEach(
          (column, type) -> {
            String text = value(row, column);
            values.add(
                text != null && type.equals("bytea")
                    ? "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(text))
                    : text);
          });
      values.add(row.get("id"));
      rows.add(values);
    }
    rows.sort(
        Comparator.comparing(row -> Long.valueOf(requireNonNull(row.get(sourceTypes.size())))));
    return rows;
  }

  @Override
  public String schemaFor(String sourceSchema) {
    return "public";
  }

  @Override
  public void close() {}
}
