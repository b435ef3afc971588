package io.tablestream.benchmark.report;

import static io.tablestream.benchmark.report.Results.OURS;

import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.ToDoubleFunction;

/** The project's goals for speed, and whether the medians meet them. */
public final class Goals {
  public static final String TRAFFIC = "traffic, % of the table";
  public static final String FIRST_PREVIEW = "first query, s";

  private static final String FLINK_CDC = "flink-cdc";
  private static final String SUBSCRIPTION = "subscription";

  /** Its figure is NaN unless all that it needs has run. */
  private record Goal(
      String workload, String what, ToDoubleFunction<Results> figure, Bound bound) {}

  private record Bound(String text, DoublePredicate isMet) {}

  private static final List<Goal> ALL =
      List.of(
          speed("load", FLINK_CDC, atLeast(6)),
          time("load", SUBSCRIPTION, atMost(1.5)),
          speed("backlog", FLINK_CDC, atLeast(3)),
          time("backlog", SUBSCRIPTION, atMost(1)),
          speed("hot", FLINK_CDC, atLeast(4)),
          time("hot", SUBSCRIPTION, under(1)),
          new Goal(
              "lag", "99th percentile, ms", results -> 1000 * results.seconds(OURS), under(500)),
          speed("mysql-load", FLINK_CDC, atLeast(2)),
          speed("mysql-backlog", FLINK_CDC, atLeast(2)),
          time("compare", "copy-pipe", atMost(1)),
          extra("compare", TRAFFIC, under(1)),
          time("start-up", "plain-flink", atMost(0.6)),
          extra("preview", FIRST_PREVIEW, under(1)),
          new Goal("preview", "second query, s", results -> results.seconds(OURS), under(1)));

  private Goals() {}

  /** A Markdown table of the goals whose workloads and contenders have run. */
  public static String table(List<Results> all) {
    Markdown table = new Markdown(List.of("TableStream's goals", "goal", "measured", "result"));
    for (Goal goal : ALL) {
      all.stream()
          .filter(results -> results.workload().equals(goal.workload()))
          .mapToDouble(goal.figure())
          .filter(figure -> !Double.isNaN(figure))
          .forEach(
              figure ->
                  table.add(
                      List.of(
                          goal.workload() + ": " + goal.what(),
                          goal.bound().text(),
                          Markdown.number(figure),
                          verdict(goal.bound().isMet().test(figure)))));
    }
    return table.toString();
  }

  static String verdict(boolean met) {
    return met ? "met" : "missed";
  }

  private static Goal speed(String workload, String reference, Bound bound) {
    return new Goal(
        workload,
        "speed / " + reference + "'s",
        results -> results.seconds(reference) / results.seconds(OURS),
        bound);
  }

  private static Goal time(String workload, String reference, Bound bound) {
    return new Goal(
        workload,
        "time / " + reference + "'s",
        results -> results.seconds(OURS) / results.seconds(reference),
        bound);
  }

  private static Goal extra(String workload, String name, Bound bound) {
    return new Goal(workload, name, results -> results.extra(OURS, name), bound);
  }

  private static Bound atLeast(double limit) {
    return new Bound("at least " + plain(limit), figure -> figure >= limit);
  }

  private static Bound atMost(double limit) {
    return new Bound("at most " + plain(limit), figure -> figure <= limit);
  }

  private static Bound under(double limit) {
    return new Bound("under " + plain(limit), figure -> figure < limit);
  }

  static String plain(double limit) {
    return Double.toString(limit).replaceAll("\\.0$", "");
  }
}
