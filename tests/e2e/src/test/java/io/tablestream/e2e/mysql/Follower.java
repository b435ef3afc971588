package io.tablestream.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Altered;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Log;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** Keeps a copy of the table {@code t} in a list, from what the source tells a job. */
final class Follower implements AutoCloseable {
  private final Probe probe;
  private Table table;
  private String shape;
  private List<List<@Nullable String>> rows;

  Follower(String address) {
    probe = new Probe(address, "t");
    table = probe.tables.get(0);
    shape = probe.source.publish("", probe.tables).get(table.name());
    rows = load();
  }

  private List<List<@Nullable String>> load() {
    return new ArrayList<>(probe.load().stream().map(Follower::values).toList());
  }

  private static List<@Nullable String> values(RowChange change) {
    return change.columns().stream().map(change::getText).toList();
  }

  /**
   * Goes to the log's end, and checks the copy against a load.
   *
   * @return why only the load could tell the rows, or empty if the log has
   */
  String catchUp() {
    TableName name = table.name();
    Map<TableName, String> former = Map.of(name, shape);
    Altered altered = probe.source.altered("", probe.place, former).get(name);
    String reason = "";
    if (altered != null) {
      assertThat(altered.change().before()).isEqualTo(table);
      table = altered.change().after();
      shape = altered.shape();
      probe.tables.set(0, table);
      reason = altered.unexplained() == null ? "" : altered.unexplained();
      if (reason.isEmpty()) {
        rows.replaceAll(row -> redefined(row, altered.change()));
      }
    }
    reason = reason.isEmpty() ? read(former) : reason;
    List<List<@Nullable String>> loaded = load();
    if (reason.isEmpty()) {
      assertThat(rows).containsExactlyInAnyOrderElementsOf(loaded);
    }
    rows = loaded;
    return reason;
  }

  private static List<@Nullable String> redefined(List<@Nullable String> row, Redefinition change) {
    List<@Nullable String> next = new ArrayList<>();
    for (Column column : change.after().columns()) {
      int origin = change.origins().get(next.size());
      String value = origin == Redefinition.NEW ? change.fill(column) : row.get(origin);
      boolean widened = origin != Redefinition.NEW && column.kind() == Kind.DECIMAL;
      next.add(
          value != null && widened
              ? new BigDecimal(value).setScale(column.scale()).toPlainString()
              : value);
    }
    return next;
  }

  private String read(Map<TableName, String> former) {
    String until = probe.source.now();
    Log.Request request =
        new Log.Request(
            "",
            probe.place,
            List.of(table),
            Map.of(table.name(), shape),
            Map.of(),
            false,
            () -> {},
            new Log.Lifting(former, until));
    try (Log log = probe.source.log(request)) {
      Awaitility.await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(2))
          .atMost(Duration.ofMinutes(1))
          .until(() -> !log.poll(this::apply) && log.hasReached(until));
      return "";
    } catch (Doubt.Raised raised) {
      assertThat(raised.doubt().about()).isEqualTo(Doubt.About.ROWS);
      return raised.doubt().reason();
    }
  }

  /** Like a target, it knows a row by its key if there is one. */
  private void apply(RowChange change) {
    if (change.isTruncate()) {
      rows.clear();
      return;
    }
    List<@Nullable String> row = values(change);
    if (table.isKeyed()) {
      rows.removeIf(each -> table.key().stream().allMatch(i -> each.get(i).equals(row.get(i))));
    }
    if (change.op() == RowChange.Op.INSERT || change.op() == RowChange.Op.UPDATE_AFTER) {
      rows.add(row);
    } else if (!table.isKeyed()) {
      assertThat(rows.remove(row)).as("%s among %s", row, rows).isTrue();
    }
  }

  @Override
  public void close() {
    probe.close();
  }
}
