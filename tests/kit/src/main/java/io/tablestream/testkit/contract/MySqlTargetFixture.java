package io.tablestream.testkit.contract;

import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;

/**
 * A database on the shared MySQL server. It is named {@code public}, since all of a source's
 * schemas go into it, and so only one can be open at a time.
 */
public final class MySqlTargetFixture implements TargetFixture {
  private final MySqlDatabase database = MySqlServer.shared().newDatabase("public");

  /** Without the optimizing compiler, TLS would cost more than all else. */
  @Override
  public String address() {
    return database.address() + "?sslMode=DISABLED";
  }

  @Override
  public Connection connect() throws SQLException {
    return database.connect();
  }

  /** MySQL's {@code text} is short, and can have neither a key nor a plain default. */
  @Override
  public void execute(String... statements) {
    database.execute(
        Stream.of(statements)
            .map(
                sql ->
                    sql.replaceAll(
                            "\\btext(?= PRIMARY| UNIQUE| DEFAULT)|(?<=\\b(id|v) )text\\b",
                            "varchar(100) COLLATE utf8mb4_0900_bin")
                        .replaceAll("\\btext\\b", "longtext"))
            .toArray(String[]::new));
  }

  @Override
  public String schemaFor(String sourceSchema) {
    return database.name();
  }

  @Override
  public String own(String table) {
    return "public._tablestream_" + table;
  }

  @Override
  public String textThatIgnoresCase() {
    return "varchar(100) COLLATE utf8mb4_0900_as_ci";
  }

  @Override
  public boolean canHold(String sourceType, String value) {
    return !(sourceType.matches("real|float8|date|timestamp(tz)?")
        && value.matches("(?i)nan|-?infinity|.* BC|\\d{5,}-.*"));
  }

  @Override
  public String spell(String column, String sourceType) {
    return String.format(
        switch (sourceType) {
          case "bytea" -> "concat('\\\\x', hex(%s))";
          case "timestamptz" -> "concat(%s, '+00')";
          case "real" -> "CAST(CAST(%s AS DOUBLE) AS CHAR)";
          default -> "CAST(%s AS CHAR)";
        },
        column);
  }

  @Override
  public void close() {
    database.close();
  }
}
