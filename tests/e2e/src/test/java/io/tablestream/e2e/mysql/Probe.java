package io.tablestream.e2e.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.spi.Range;
import io.tablestream.internal.spi.Snapshot;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** Reads a source's snapshot and log with no Flink, for tests that are only about those. */
final class Probe implements AutoCloseable {
  final List<String> notices = new CopyOnWriteArrayList<>();
  final Source source;
  final History history;
  final List<Table> tables;
  String place;

  /** Starts at the log's end. */
  Probe(String address, String names) {
    Address parsed = new Address(address);
    source = Connector.of(parsed).source(parsed, notices::add);
    history = Connector.of(parsed).history(parsed, notices::add);
    Findings findings = new Findings();
    tables =
        new ArrayList<>(
            source.survey(new Selection(TablePattern.parse(names), List.of()), "", findings));
    Fatal.ifAny(findings.problems());
    place = source.now();
  }

  /** Loads all tables on three connections, and moves to the snapshot's place. */
  List<RowChange> load() {
    List<RowChange> rows = new ArrayList<>();
    source.readWith(3);
    try (Snapshot snapshot = source.snapshot("", tables, true)) {
      for (Range range : snapshot.ranges()) {
        Table table = tables.stream().filter(t -> t.name().equals(range.table())).findAny().get();
        source.read(table, range, new Commit(0, 0, 0, 1), block -> block.forEach(rows::add));
      }
      place = snapshot.place();
    }
    return rows;
  }

  /** Reads up to the log's end, on a new connection that knows only the place. */
  List<RowChange> read() {
    String from = place;
    place = source.now();
    List<RowChange> changes = new ArrayList<>();
    history.read(
        "",
        tables.stream()
            .collect(
                Collectors.toMap(table -> table, table -> new Cursor(new Moment(from, 0), ""))),
        place,
        changes::add);
    return changes;
  }

  List<String> changes() {
    return read().stream().map(change -> change.op().code() + " " + values(change)).toList();
  }

  /** Returns the doubt at which a read stops. */
  Doubt doubt() {
    return catchThrowableOfType(Doubt.Raised.class, this::read).doubt();
  }

  static String values(RowChange change) {
    return change.isTruncate()
        ? change.table().table()
        : change.columns().stream()
            .map(c -> String.valueOf(change.getText(c)))
            .collect(joining("|"));
  }

  @Override
  public void close() {
    source.close();
    history.close();
  }
}
