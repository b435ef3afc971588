package io.tablestream.benchmark.rig;

import static java.util.stream.Collectors.joining;

import io.tablestream.testkit.TestDatabase;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tables {@code t1}, {@code t2}… of a chosen shape. Each has a key, a {@code version}, and columns
 * of text and numbers in turn, whose values follow from those two.
 *
 * @param columns of each table, at least 3
 * @param textBytes how long a text is, or 0 for a few characters
 */
public record Synthetic(int tables, long rows, int columns, int textBytes) implements Dataset {
  @Override
  public String pattern() {
    return "t*";
  }

  @Override
  public void create(TestDatabase database) {
    String others = eachColumn(i -> "c" + i + (isText(i) ? " text" : " bigint"));
    forEachTable(database, "CREATE TABLE %s (id bigint PRIMARY KEY, version int, " + others + ")");
  }

  @Override
  public void fill(TestDatabase database) {
    create(database);
    forEachTable(
        database,
        "INSERT INTO %%s SELECT id, 1, %s FROM generate_series(1, %s::bigint) AS id"
            .formatted(eachColumn(i -> value(i, 1)), rows));
  }

  @Override
  public void makeSource(TestDatabase database) {
    forEachTable(
        database, "ALTER TABLE %s REPLICA IDENTITY FULL, SET (autovacuum_enabled = false)");
  }

  /** The assignments of an UPDATE that gives a row its version 2, which differs in every value. */
  public String secondVersion() {
    return "version = 2, " + eachColumn(i -> "c" + i + " = " + value(i, 2));
  }

  private String value(int column, int version) {
    String number = "id * %s + %s".formatted(1000 + column, version);
    if (!isText(column)) {
      return number;
    }
    // Hashes, so that a long text is not stored compressed.
    return textBytes == 0
        ? "to_hex(" + number + ")"
        : "left(to_hex(%s) || (SELECT string_agg(md5(n::text), '') FROM generate_series(0, %s) AS n), %s)"
            .formatted(number, textBytes / 32, textBytes);
  }

  private static boolean isText(int column) {
    return column % 2 == 1;
  }

  private String eachColumn(IntFunction<String> text) {
    return IntStream.rangeClosed(3, columns).mapToObj(text).collect(joining(", "));
  }

  private void forEachTable(TestDatabase database, String statement) {
    database.execute(
        Stream.concat(
                Stream.of("SET synchronous_commit = off"),
                IntStream.rangeClosed(1, tables).mapToObj(i -> statement.formatted("t" + i)))
            .toArray(String[]::new));
  }
}
