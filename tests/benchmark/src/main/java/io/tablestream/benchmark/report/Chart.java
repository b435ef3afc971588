package io.tablestream.benchmark.report;

import static io.tablestream.benchmark.report.Markdown.format;
import static io.tablestream.benchmark.report.Results.OURS;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The median times as bars on one scale, in SVG. It has no background, and its colours stand out
 * from both white and black.
 */
public final class Chart {
  private static final Map<String, String> WORKLOADS =
      Map.of(
          "load", "Load",
          "backlog", "Backlog",
          "hot", "Hot rows",
          "mysql-load", "MySQL load",
          "mysql-backlog", "MySQL backlog");
  private static final Map<String, String> CONTENDERS =
      Map.of(OURS, "TableStream", "flink-cdc", "Flink CDC", "subscription", "Subscription");

  private static final String BLUE = "#2f7fe0";
  private static final String GREY = "#757c85";
  private static final int WIDTH = 640;
  private static final int BARS_START = 210;
  private static final int LONGEST_BAR = 370;
  private static final int LINE = 18;

  private Chart() {}

  public static String svg(List<Results> all) {
    List<Results> drawn =
        all.stream().filter(results -> WORKLOADS.containsKey(results.workload())).toList();
    double longest =
        drawn.stream()
            .flatMapToDouble(results -> contenders(results).mapToDouble(results::seconds))
            .max()
            .orElse(1);
    StringBuilder body = new StringBuilder();
    int y = 2 * LINE + 4;
    for (Results results : drawn) {
      body.append(
          format(
              "<text x=\"0\" y=\"%d\" font-weight=\"bold\">%s</text>\n",
              y, requireNonNull(WORKLOADS.get(results.workload()))));
      for (String contender : contenders(results).toList()) {
        body.append(bar(contender, results.seconds(contender), longest, y));
        y += LINE;
      }
      y += LINE / 2;
    }
    return format(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
        role="img" font-family="sans-serif" font-size="13" fill="%3$s">
        <title>Times of TableStream and its references</title>
        <text x="0" y="14">Median time into PostgreSQL, start-up included. Shorter is better.</text>
        %4$s</svg>
        """,
        WIDTH, y - LINE, GREY, body);
  }

  private static Stream<String> contenders(Results results) {
    return results.contenders().stream().filter(CONTENDERS::containsKey);
  }

  private static String bar(String contender, double seconds, double longest, int y) {
    long length = Math.max(1, Math.round(LONGEST_BAR * seconds / longest));
    return format(
        """
        <g fill="%s"><text x="%d" y="%d" text-anchor="end">%s</text>\
        <rect x="%d" y="%d" width="%d" height="13" rx="2"/><text x="%d" y="%d">%s</text></g>
        """,
        contender.equals(OURS) ? BLUE : GREY,
        BARS_START - 8,
        y,
        requireNonNull(CONTENDERS.get(contender)),
        BARS_START,
        y - 11,
        length,
        BARS_START + length + 6,
        y,
        Markdown.time(seconds));
  }
}
