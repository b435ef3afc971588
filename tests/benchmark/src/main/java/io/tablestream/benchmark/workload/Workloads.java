package io.tablestream.benchmark.workload;

import static io.tablestream.benchmark.rig.Route.MYSQL_TO_POSTGRES;
import static io.tablestream.benchmark.rig.Route.POSTGRES_TO_DUCKDB;
import static io.tablestream.benchmark.rig.Route.POSTGRES_TO_POSTGRES;

import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Synthetic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Every workload, by the name that selects it. Each is made only when it is selected. */
public final class Workloads {
  /** For the workloads whose cost does not depend on the rows that are there. */
  private static final Orders FEW = new Orders(10_000);

  private Workloads() {}

  /** Those that run unless others are named. */
  public static Map<String, Supplier<Workload>> standard(Sizes sizes) {
    Orders orders = new Orders(sizes.rows);
    Supplier<Writes> backlog = () -> new Backlog(orders, sizes.transactions);
    Writes hot = new HotRows(orders, sizes.transactions);
    Map<String, Supplier<Workload>> all = new LinkedHashMap<>();
    add(all, "load", name -> new Load(name, POSTGRES_TO_POSTGRES, orders));
    add(all, "backlog", name -> new CatchUp(name, POSTGRES_TO_POSTGRES, backlog.get()));
    add(all, "hot", name -> new CatchUp(name, POSTGRES_TO_POSTGRES, hot));
    add(all, "lag", name -> new Lag(name, orders, sizes.seconds));
    add(all, "compare", name -> new Compare(orders));
    add(all, "start-up", name -> new StartUp(FEW));
    add(all, "preview", name -> new Preview(FEW));
    add(all, "duckdb-load", name -> new Load(name, POSTGRES_TO_DUCKDB, orders));
    add(all, "duckdb-backlog", name -> new CatchUp(name, POSTGRES_TO_DUCKDB, backlog.get()));
    add(all, "mysql-load", name -> new Load(name, MYSQL_TO_POSTGRES, orders));
    add(all, "mysql-backlog", name -> new CatchUp(name, MYSQL_TO_POSTGRES, backlog.get()));
    return all;
  }

  public static Workload idle(Sizes sizes) {
    return new Idle(FEW, sizes.seconds);
  }

  public static Map<String, Supplier<List<Growth>>> growth(Sizes sizes) {
    IntFunction<Orders> orders = times -> new Orders(times * sizes.rows);
    Map<String, Supplier<List<Growth>>> all = new LinkedHashMap<>();
    all.put("grow-load", () -> List.of(Growth.of(times -> load(orders.apply(times)))));
    all.put(
        "grow-backlog",
        () ->
            List.of(Growth.of(times -> backlog(orders.apply(times), times * sizes.transactions))));
    all.put(
        "grow-transaction",
        () -> List.of(Growth.of(times -> oneTransaction(times * sizes.transactionRows / 10))));
    all.put(
        "grow-row-size",
        () ->
            loadAndRewrite(
                times -> new Synthetic(1, sizes.largeRows, 3, times * 100_000),
                data -> count(data.textBytes(), "bytes a row")));
    all.put(
        "grow-columns",
        () ->
            loadAndRewrite(
                times ->
                    new Synthetic(1, Math.max(1, sizes.rows / 20), times * sizes.columns / 10, 0),
                data -> count(data.columns(), "columns")));
    all.put(
        "grow-tables",
        () ->
            loadAndRewrite(
                times -> new Synthetic(times * sizes.tables / 10, 100, 9, 0),
                data -> count(data.tables(), "tables")));
    // The work stays the same, so the allowance is only for noise and for a colder cache.
    all.put(
        "grow-target",
        () -> List.of(new Growth(lag(orders.apply(1), sizes), lag(orders.apply(10), sizes), 2)));
    return all;
  }

  private static void add(
      Map<String, Supplier<Workload>> all, String name, Function<String, Workload> named) {
    all.put(name, () -> named.apply(name));
  }

  private static Workload load(Orders data) {
    return new Load("load, " + count(data.rows(), "rows"), POSTGRES_TO_POSTGRES, data);
  }

  private static Workload backlog(Orders data, int transactions) {
    String name = "backlog, " + count(transactions, "transactions");
    return new CatchUp(name, POSTGRES_TO_POSTGRES, new Backlog(data, transactions));
  }

  private static Workload oneTransaction(long rows) {
    String name = "one transaction, " + count(rows, "rows");
    return new CatchUp(name, POSTGRES_TO_POSTGRES, new OneTransaction(FEW, rows));
  }

  private static Workload lag(Orders data, Sizes sizes) {
    return new Lag("lag of small commits, " + count(data.rows(), "rows"), data, sizes.seconds);
  }

  private static List<Growth> loadAndRewrite(
      IntFunction<Synthetic> ofSize, Function<Synthetic, String> size) {
    Function<Synthetic, Workload> load =
        data -> new Load("load, " + size.apply(data), POSTGRES_TO_POSTGRES, data);
    Function<Synthetic, Workload> rewrite =
        data ->
            new CatchUp("updates, " + size.apply(data), POSTGRES_TO_POSTGRES, new Rewrite(data));
    return List.of(
        Growth.of(times -> load.apply(ofSize.apply(times))),
        Growth.of(times -> rewrite.apply(ofSize.apply(times))));
  }

  private static String count(long number, String unit) {
    return String.format(Locale.ROOT, "%,d %s", number, unit);
  }
}
