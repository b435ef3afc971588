package io.tablestream.benchmark.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.benchmark.measure.Measurement;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

class ResultsTest {
  @Test
  void givesMediansRangesAndRatiosToTheFirstContender() {
    Results results = results("load", "ours", 9, 2, 4);
    results.add("theirs", run(12).with("MB", 7));
    results.add("theirs", run(8));

    assertThat(words(results.table()))
        .contains(
            "| ours | 3 | 4.0 s | 2.0 s - 9.0 s | 1.00 | 4.00 s | 1.00 s | 2.00 s | 9 MiB | |")
        .contains("| theirs | 2 | 10.0 s | 8.0 s - 12.0 s | 2.50 |", "| 12 MiB | 7.00 |");
  }

  @Test
  void judgesOnlyTheGoalsWhoseContendersHaveRun() {
    Results load = results("load", "tablestream", 10);
    load.add("flink-cdc", run(60));
    load.add("subscription", run(5));
    Results hot = results("hot", "tablestream", 10);
    hot.add("subscription", run(10));

    assertThat(words(Goals.table(List.of(load, hot))).lines().skip(3))
        .containsExactly(
            "| load: speed / flink-cdc's | at least 6 | 6.00 | met |",
            "| load: time / subscription's | at most 1.5 | 2.00 | missed |",
            "| hot: time / subscription's | under 1 | 1.00 | missed |");
  }

  @Test
  void growthMissesItsGoalIfItIsTooSteepOrFails() {
    GrowthTable table = new GrowthTable();
    Results small = results("small", "tablestream", 2);
    table.add(small, results("linear", "tablestream", 20), 10);
    table.add(small, results("steep", "tablestream", 30), 10);
    table.add(small, new Results("broken"), 10);

    assertThat(words(table.toString()).lines().skip(3))
        .containsExactly(
            "| linear | 2.0 s | 20.0 s | 10.00 | at most 10 | 20 MiB | met |",
            "| steep | 2.0 s | 30.0 s | 15.00 | at most 10 | 30 MiB | missed |",
            "| broken | 2.0 s | failed | | at most 10 | | missed |");
  }

  @Test
  void theChartHasAllBarsOnOneScale() throws Exception {
    String svg =
        Chart.svg(
            List.of(
                results("load", "flink-cdc", 50),
                results("lag", "tablestream", 99),
                results("hot", "tablestream", 10)));

    NodeList bars =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(new ByteArrayInputStream(svg.getBytes(UTF_8)))
            .getElementsByTagName("rect");
    assertThat(bars.getLength()).isEqualTo(2);
    assertThat(width(bars, 0)).isEqualTo(5 * width(bars, 1));
  }

  private static int width(NodeList bars, int index) {
    return Integer.parseInt(((Element) bars.item(index)).getAttribute("width"));
  }

  private static Results results(String workload, String contender, int... seconds) {
    Results results = new Results(workload);
    for (int each : seconds) {
      results.add(contender, run(each));
    }
    return results;
  }

  private static Measurement run(int seconds) {
    return new Measurement(seconds, new Measurement.Cpu(seconds, 1, 2), seconds << 20, Map.of());
  }

  private static String words(String table) {
    return table.replaceAll(" +", " ");
  }
}
