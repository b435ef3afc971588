package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.contender.TableStream;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.report.Goals;
import io.tablestream.benchmark.rig.Dataset;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Trial;
import java.util.ArrayList;
import java.util.List;

/**
 * A query of a stream that holds 100 inserts, from the Enter key to the last row on the terminal.
 * The figure is of the shell's second query; that of its first is an extra.
 */
final class Preview implements Workload {
  private static final int CHANGES = 100;
  private static final String PROMPT = "shop> ";

  private final Orders data;
  private List<List<String>> shown = List.of();

  Preview(Orders data) {
    this.data = data;
  }

  @Override
  public String name() {
    return "preview";
  }

  @Override
  public Dataset data() {
    return data;
  }

  @Override
  public boolean suits(Contender contender) {
    return contender instanceof TableStream;
  }

  @Override
  public boolean sharesSource() {
    return false;
  }

  @Override
  public Measurement measure(Contender contender, Trial trial) {
    Terminal shell = new Terminal(((TableStream) contender).shell(trial), "local> ");
    trial.gauge().watch(shell.jvm().pid());
    shell.enter(
        "CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '%s'); USE LOCATION shop;"
            .formatted(trial.source().address()),
        PROMPT);
    shell.enter("ALTER TABLE orders SET PROPERTIES ('change_tracking' = 'true');", PROMPT);
    shell.enter("CREATE TABLE STREAM moves ON TABLE orders;", PROMPT);
    new OneTransaction(data, CHANGES).write(trial.source());
    trial.settle();
    shown = new ArrayList<>();
    double first = preview(shell, trial).seconds();
    return preview(shell, trial).with(Goals.FIRST_PREVIEW, first);
  }

  private Measurement preview(Terminal shell, Trial trial) {
    shell.awaitRest();
    Measurement measurement =
        trial.gauge().measure(() -> shell.enter("SELECT * FROM moves;", PROMPT));
    shown.add(
        shell
            .answer()
            .lines()
            .filter(line -> line.contains("INSERT"))
            .map(line -> line.substring(0, line.indexOf("INSERT")).replaceAll(" *\\| *", "|"))
            .map(String::strip)
            .sorted()
            .toList());
    return measurement;
  }

  @Override
  public void verify(Trial trial) {
    List<String> expected =
        trial
            .source()
            .sql()
            .lines(
                """
                SELECT order_id, customer_id, status, amount, quantity, paid::text, note,
                       ordered_on, updated_at, ''
                FROM orders WHERE order_id > %s
                """
                    .formatted(data.rows()))
            .stream()
            .sorted()
            .toList();
    if (!shown.equals(List.of(expected, expected))) {
      throw new IllegalStateException("The previews gave " + shown + ", not " + expected);
    }
  }
}
