package io.tablestream.postgres.internal.source;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.spi.Altered;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Attribute;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog tells of the way from a table's shape to the table as it is now.
 *
 * <p>An ALTER that changes a stored value writes a new file. So while the files are the same, a
 * kept column holds what it held, and a new one holds its "missing value" in all older rows. The
 * catalog does not say what a rewrite has done: {@code TYPE bigint} looks like {@code TYPE bigint
 * USING n + 1}.
 *
 * @param later the shape of {@code now}
 */
record Succession(Shape was, Shape later, SourceTable now) {

  static Succession of(String shape, SourceTable now) {
    return new Succession(Shape.parse(now.name(), shape), Shape.of(now), now);
  }

  Altered altered() {
    return new Altered(change(), later.toString(), unexplained());
  }

  Redefinition change() {
    List<Integer> origins =
        was.oid() == later.oid()
            ? later.fields().stream().map(field -> was.indexOf(field.number())).toList()
            : Redefinition.byName(was.table(), later.table()).origins();
    Map<String, String> fills = new HashMap<>();
    Map<String, List<String>> labels = new HashMap<>();
    for (int i = 0; i < origins.size(); i++) {
      Attribute column = now.attributes().get(i);
      int origin = origins.get(i);
      if (origin == Redefinition.NEW) {
        missing(column.name()).stream().findAny().ifPresent(fill -> fills.put(column.name(), fill));
      }
      List<String> had = origin == Redefinition.NEW ? List.of() : was.fields().get(origin).labels();
      if (!new HashSet<>(had).containsAll(later.fields().get(i).labels())) {
        labels.put(column.name(), column.labelTexts());
      }
    }
    return new Redefinition(
        was.table(), later.table(), origins, Map.copyOf(fills), Map.copyOf(labels));
  }

  /** Returns whether rows may have shared the present key at some time on the way. */
  boolean mayHaveSharedKey() {
    return change().isRekeyed() || was.mayHaveLackedKey(later);
  }

  /** Returns what the partitions say that rows from before a column hold in it. */
  private Set<String> missing(String column) {
    return now.leaves().stream()
        .map(leaf -> leaf.columns().missing().get(column))
        .filter(Objects::nonNull)
        .collect(Collectors.toSet());
  }

  /** Returns why the log cannot say what the table's rows hold now, or null if it can. */
  @Nullable String unexplained() {
    String hidden = was.hiddenChange(later, now);
    if (hidden != null) {
      return hidden;
    }
    for (int i = 0; i < later.fields().size(); i++) {
      int origin = was.indexOf(later.fields().get(i).number());
      String reason =
          origin == Redefinition.NEW ? ofNew(later.table().columns().get(i)) : ofKept(origin, i);
      if (reason != null) {
        return reason;
      }
    }
    return null;
  }

  private @Nullable String ofNew(Column column) {
    String name = Sql.quote(column.name());
    if (column.expression() != null) {
      return "has a new generated column, " + name;
    }
    Set<String> fills = missing(column.name());
    boolean everywhere =
        now.leaves().stream()
            .filter(leaf -> was.leaves().containsKey(leaf.oid()))
            .allMatch(leaf -> leaf.columns().missing().containsKey(column.name()));
    return fills.isEmpty() || (fills.size() == 1 && everywhere)
        ? null
        : "has a new column, " + name + ", on whose default its partitions differ";
  }

  private @Nullable String ofKept(int origin, int index) {
    Shape.Field old = was.fields().get(origin);
    Shape.Field field = later.fields().get(index);
    Redefinition.Kept column =
        new Redefinition.Kept(
            was.table().columns().get(origin), later.table().columns().get(index));
    String name = Sql.quote(column.now().name());
    if (!Lineage.readsAlike(old.type(), field.type())) {
      return "had its column %s turned from %s into %s"
          .formatted(name, column.was().type(), column.now().type());
    }
    if (column.isRecomputed()) {
      return "computes its column " + name + " in another way";
    }
    return new HashSet<>(field.labels()).containsAll(old.labels())
        ? null
        : "holds an enum whose labels were renamed";
  }
}
