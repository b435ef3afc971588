package io.tablestream.postgres.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LineageTest {
  private static final long INT = 23;
  private static final long TEXT = 25;
  private static final long VARCHAR = 1043;

  private record Attr(int number, String name, long type, int stamp) {}

  private static Shape shape(int numbers, List<Attr> attrs) {
    List<Column> columns = attrs.stream().map(a -> Columns.of(a.name, Kind.TEXT)).toList();
    return new Shape(
        new Table(new TableName("s", "t"), columns, List.of(), false, "postgresql", 17, false),
        attrs.stream()
            .map(a -> new Shape.Field(a.number, a.type, "" + a.stamp, List.of()))
            .toList(),
        1,
        numbers,
        true,
        "",
        "",
        Map.of());
  }

  private static List<Lineage.Logged> logged(List<Attr> attrs) {
    return attrs.stream().map(a -> new Lineage.Logged(a.name, a.type)).toList();
  }

  @Test
  void aColumnThatIsAddedAgainIsToldApartOnlyByItsType() {
    List<Attr> before = List.of(new Attr(1, "c", INT, 0));
    List<Attr> other = List.of(new Attr(2, "c", TEXT, 1));
    Lineage retyped = new Lineage(shape(1, before), shape(2, other));
    Lineage alike = new Lineage(shape(1, before), shape(2, List.of(new Attr(2, "d", INT, 1))));

    assertThat(retyped.match(logged(before))).containsExactly(Lineage.ABSENT);
    assertThat(retyped.match(logged(other))).containsExactly(0);
    assertThat(alike.match(logged(before))).isNull();
  }

  @Test
  void noRowOfAnyHistoryIsMatchedWronglyAndMostAreMatched() {
    Random random = new Random(1);
    int rows = 0;
    int matched = 0;
    for (int history = 0; history < 5000; history++) {
      List<Attr> attrs = new ArrayList<>();
      int numbers = 0;
      while (numbers < 3) {
        attrs.add(new Attr(++numbers, "c" + numbers, random.nextBoolean() ? INT : VARCHAR, 0));
      }
      List<List<Attr>> layouts = new ArrayList<>(List.of(List.copyOf(attrs)));
      for (int step = 1, steps = 1 + random.nextInt(5); step <= steps; step++) {
        numbers = alter(attrs, numbers, step, random);
        layouts.add(List.copyOf(attrs));
      }
      Lineage lineage = new Lineage(shape(3, layouts.get(0)), shape(numbers, attrs));
      for (List<Attr> layout : layouts) {
        List<Integer> present = layout.stream().map(Attr::number).toList();
        int[] places = lineage.match(logged(layout));
        rows++;
        if (places != null) {
          matched++;
          assertThat(places)
              .as("%s in %s", layout, layouts)
              .isEqualTo(attrs.stream().mapToInt(a -> present.indexOf(a.number)).toArray());
        }
      }
    }
    assertThat(matched).isGreaterThan(rows * 3 / 4);
  }

  /** Makes one change, and returns how many columns there have then been. */
  private static int alter(List<Attr> attrs, int numbers, int stamp, Random random) {
    String name = "c" + random.nextInt(5);
    boolean free = attrs.stream().noneMatch(a -> a.name.equals(name));
    int choice = random.nextInt(3);
    if (attrs.isEmpty() || (free && choice == 0)) {
      attrs.add(new Attr(numbers + 1, name, random.nextBoolean() ? INT : VARCHAR, stamp));
      return numbers + 1;
    }
    int index = random.nextInt(attrs.size());
    Attr was = attrs.get(index);
    if (choice == 1) {
      attrs.remove(index);
    } else if (free) {
      attrs.set(index, new Attr(was.number, name, was.type, stamp));
    } else {
      attrs.set(index, new Attr(was.number, was.name, was.type == INT ? INT : TEXT, stamp));
    }
    return numbers;
  }

  @Test
  void aShapeIsReadBackWhateverItsNamesHold() {
    Shape shape =
        shape(4, List.of(new Attr(1, "a;b, \"c\"/+%", INT, 7), new Attr(4, "é", TEXT, 8)));

    assertThat(Shape.parse(shape.table().name(), shape.toString())).isEqualTo(shape);
  }
}
