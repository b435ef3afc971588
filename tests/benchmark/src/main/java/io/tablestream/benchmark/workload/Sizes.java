package io.tablestream.benchmark.workload;

import java.util.Locale;
import picocli.CommandLine.Option;

/** The options that scale the workloads. */
public final class Sizes {
  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Rows in the table. Growth takes these and ten times as many.")
  long rows = 2_000_000;

  @Option(
      names = "--transactions",
      paramLabel = "N",
      description = "Transactions to catch up on. Growth takes these and ten times as many.")
  int transactions = 100_000;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "For how long lag and an idle job are measured.")
  int seconds = 20;

  @Option(
      names = "--transaction-rows",
      paramLabel = "N",
      description = "Growth: rows in the larger single transaction.")
  long transactionRows = 10_000_000;

  @Option(
      names = "--large-rows",
      paramLabel = "N",
      description = "Growth: how many rows of 100 kB, and of 1 MB.")
  long largeRows = 1_000;

  @Option(
      names = "--columns",
      paramLabel = "N",
      description = "Growth: columns of the wider table, which has a twentieth of --rows.")
  int columns = 200;

  @Option(
      names = "--tables",
      paramLabel = "N",
      description = "Growth: the larger number of tables, of 100 rows each.")
  int tables = 1_000;

  /** Throws an {@link IllegalArgumentException} that says which option is wrong. */
  public void validate() {
    atLeast("--rows", rows, 2);
    atLeast("--transactions", transactions, 1);
    atLeast("--seconds", seconds, 1);
    atLeast("--transaction-rows", transactionRows, 10);
    atLeast("--large-rows", largeRows, 1);
    atLeast("--columns", columns, 30);
    atLeast("--tables", tables, 10);
  }

  private static void atLeast(String option, long value, long least) {
    if (value < least) {
      throw new IllegalArgumentException(option + " must be at least " + least + ".");
    }
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%,d rows, %,d transactions", rows, transactions);
  }
}
