package io.tablestream.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Order;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.StageRow;
import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.spi.Stages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NettingTest {
  private static final String UNCHANGED = "(unchanged)";
  private static final Commit COMMIT = new Commit(1, 0, 1, 0);
  private static final Table KEYED = table(List.of(0));

  private final List<StageRow> stage = new ArrayList<>();
  private long sequence;

  @Test
  void aKeyThatChangesAHundredTimesIsStagedOnce() {
    Netting netting = new Netting(KEYED, false);
    long memory = netting.add(change(RowChange.Op.INSERT, "1", "00", "large"));
    long afterFirst = memory;
    for (int i = 10; i < 100; i++) {
      memory += netting.add(change(RowChange.Op.UPDATE_AFTER, "1", "" + i, UNCHANGED));
    }

    Staged staged = stage(netting);

    assertThat(stage)
        .extracting(row -> values(row.row()))
        .containsExactly(List.of("1", "99", "large"));
    assertThat(staged.changes()).isEqualTo(91);
    assertThat(staged.unchanged()).isEmpty();
    assertThat(memory).isEqualTo(afterFirst);
  }

  @Test
  void manyKeysStayApartThoughSomeShareTheirHash() {
    List<String> keys = new Random(1).longs(200_000).mapToObj(Long::toString).toList();
    assertThat(
            keys.stream().map(key -> Rows.hash(row(List.of(key)), List.of(0))).distinct().count())
        .isLessThan(keys.size());
    Netting netting = new Netting(KEYED, false);
    keys.forEach(key -> netting.add(change(RowChange.Op.INSERT, key, "old", "")));
    keys.forEach(key -> netting.add(change(RowChange.Op.UPDATE_AFTER, key, "new", "")));

    stage(netting);

    assertThat(stage.stream().map(row -> values(row.row())).toList())
        .isEqualTo(keys.stream().map(key -> List.of(key, "new", "")).toList());
  }

  @Test
  void aMultisetAndAReplayedTableKeepEveryChange() {
    for (Netting netting :
        List.of(new Netting(table(List.of()), false), new Netting(KEYED, true))) {
      stage.clear();
      Stream.of(
              RowChange.Op.INSERT,
              RowChange.Op.UPDATE_BEFORE,
              RowChange.Op.UPDATE_AFTER,
              RowChange.Op.DELETE)
          .forEach(op -> netting.add(change(op, "1", "a", "b")));

      assertThat(stage(netting).removes()).isTrue();
      assertThat(stage)
          .extracting(StageRow::action)
          .containsExactly(
              StageRow.Action.WRITE,
              StageRow.Action.REPLACE,
              StageRow.Action.WRITE,
              StageRow.Action.REMOVE);
    }
  }

  @Test
  void aWholeRowThatArrivesEarlyWinsButOneThatLacksValuesStopsTheJob() {
    RowChange first = change(RowChange.Op.INSERT, "1", "old", "large");
    Netting whole = new Netting(KEYED, false);
    whole.add(change(RowChange.Op.UPDATE_AFTER, "1", "new", "large"));
    whole.add(first);
    stage(whole);
    assertThat(stage).extracting(row -> values(row.row()).get(1)).containsExactly("new");

    Netting lacking = new Netting(KEYED, false);
    lacking.add(change(RowChange.Op.UPDATE_AFTER, "1", "new", UNCHANGED));
    assertThatThrownBy(() -> lacking.add(first)).hasMessageContainingAll("out of order", "keyBy");
  }

  @Test
  void whatWritersStageOfRandomChangesGivesTheRowsOfAPlainMap() {
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      Map<String, List<String>> source = new HashMap<>();
      Map<String, List<String>> target = Map.of();
      for (int commit = 0; commit < 3; commit++) {
        target = apply(target, stageRandomChanges(random, source));
        assertThat(target).as("seed %s", seed).isEqualTo(source);
      }
    }
  }

  /** Spreads changes over two writers, which spill at random. */
  private Staged stageRandomChanges(Random random, Map<String, List<String>> source) {
    stage.clear();
    Netting[] writers = {new Netting(KEYED, false), new Netting(KEYED, false)};
    Staged staged = Staged.ofLoad(KEYED, 0);
    for (int step = random.nextInt(40); step > 0; step--) {
      for (RowChange change : randomChanges(random, source)) {
        int writer = change.isTruncate() ? 0 : Integer.parseInt(change.getText("id")) % 2;
        writers[writer].add(change);
        if (random.nextInt(12) == 0) {
          staged = staged.plus(stage(writers[writer]));
          writers[writer] = new Netting(KEYED, false);
        }
      }
    }
    return staged.plus(stage(writers[0])).plus(stage(writers[1]));
  }

  private List<RowChange> randomChanges(Random random, Map<String, List<String>> source) {
    String key = "" + random.nextInt(6);
    String newKey = "" + random.nextInt(6);
    int choice = random.nextInt(50);
    if (choice == 0) {
      source.clear();
      return List.of(RowChange.truncate(KEYED, COMMIT, sequence++));
    }
    List<String> old = source.remove(key);
    if (old == null) {
      source.put(key, List.of(key, "a" + sequence, "b" + sequence));
      return List.of(change(RowChange.Op.INSERT, source.get(key).toArray(String[]::new)));
    }
    if (choice < 8) {
      return List.of(change(RowChange.Op.DELETE, key, UNCHANGED, UNCHANGED));
    }
    List<String> logged =
        List.of(
            source.containsKey(newKey) ? key : newKey,
            random.nextInt(4) > 0 ? UNCHANGED : "a" + sequence,
            random.nextInt(4) > 0 ? UNCHANGED : "b" + sequence);
    source.put(logged.get(0), fill(logged, old));
    if (logged.get(0).equals(key)) {
      return List.of(change(RowChange.Op.UPDATE_AFTER, logged.toArray(String[]::new)));
    }
    RowChange out = change(RowChange.Op.MOVE_OUT, key, UNCHANGED, UNCHANGED);
    byte[] origin = logged.contains(UNCHANGED) ? out.keyRow() : null;
    return List.of(
        out, new RowChange(KEYED, RowChange.Op.INSERT, row(logged), origin, COMMIT, sequence++));
  }

  /** What a target does with a stage, in the plainest way. */
  private Map<String, List<String>> apply(Map<String, List<String>> before, Staged staged) {
    assertThat(staged.rows()).isEqualTo(stage.size());
    Map<String, List<String>> after = new HashMap<>(staged.truncate() == null ? before : Map.of());
    Map<String, TreeMap<Order, List<String>>> written = new HashMap<>();
    stage.sort(Comparator.comparing(StageRow::order));
    for (StageRow row : stage) {
      List<String> values = values(row.row());
      String key = values.get(0);
      if (staged.truncate() != null && row.order().compareTo(staged.truncate()) < 0) {
        continue;
      }
      if (row.action() != StageRow.Action.WRITE) {
        after.remove(key);
        continue;
      }
      if (row.unchanged() != null) {
        assertThat(staged.unchanged()).containsAll(Rows.lacking(KEYED, row.row()));
        String origin = Rows.text(row.unchanged().key(), Rows.FIRST);
        Map.Entry<Order, List<String>> earlier =
            written.getOrDefault(origin, new TreeMap<>()).lowerEntry(row.unchanged().before());
        values = fill(values, earlier == null ? before.get(origin) : earlier.getValue());
      }
      written.computeIfAbsent(key, any -> new TreeMap<>()).put(row.order(), values);
      after.put(key, values);
    }
    return after;
  }

  private static List<String> fill(List<String> row, List<String> old) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> (row.get(i).equals(UNCHANGED) ? old : row).get(i))
        .toList();
  }

  private Staged stage(Netting netting) {
    return netting.stage(
        new Stages() {
          @Override
          public boolean needsEveryChange(Table table) {
            return false;
          }

          @Override
          public void stage(Table table, long batch, Collection<StageRow> rows) {
            stage.addAll(rows);
          }

          @Override
          public void load(LoadRows rows) {
            throw new AssertionError("Netting loads nothing");
          }
        },
        1);
  }

  private RowChange change(RowChange.Op op, String... values) {
    return new RowChange(KEYED, op, row(List.of(values)), null, COMMIT, sequence++);
  }

  private static byte[] row(List<String> values) {
    RowBuilder row = new RowBuilder(8).begin(values.size());
    for (String value : values) {
      if (value.equals(UNCHANGED)) {
        row.length(Rows.UNKNOWN);
      } else {
        row.add(value);
      }
    }
    return row.take();
  }

  private static List<String> values(byte[] row) {
    return IntStream.range(0, 3)
        .mapToObj(i -> Objects.requireNonNullElse(Rows.text(row, Rows.field(row, 0, i)), UNCHANGED))
        .toList();
  }

  private static Table table(List<Integer> key) {
    List<Column> columns =
        Stream.of("id", "a", "b")
            .map(name -> new Column(name, Kind.TEXT, "text", 0, 0, true, null, true, true, false))
            .toList();
    return new Table(new TableName("public", "t"), columns, key, false, "postgresql", 17, false);
  }
}
