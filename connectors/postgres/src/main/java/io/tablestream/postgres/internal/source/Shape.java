package io.tablestream.postgres.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.support.Names;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What we keep of a table's catalog entries, to notice the changes that the log does not show. Its
 * text is stored in progress and checkpoints.
 *
 * @param fields for each of the table's columns, what else the catalog says of it
 * @param numbers how many columns it has ever had
 * @param aligned whether all its partitions have their columns in its order
 * @param guard see {@link SourceTable.Relation}; also empty in a text that does not hold it
 * @param published names its entry in our publication
 */
record Shape(
    Table table,
    List<Field> fields,
    long oid,
    int numbers,
    boolean aligned,
    String guard,
    String published,
    Map<Long, Leaf> leaves) {

  private static final int FORMAT = 1;

  /** See {@link SourceTable.Relation}. */
  record Leaf(String link, long file, String stamp) {}

  /**
   * A column's catalog row.
   *
   * @param number stays with it through a rename, and is never given to another
   * @param stamp changes with any ALTER of it
   * @param labels a digest of each enum label that it may hold
   */
  record Field(int number, long type, String stamp, List<String> labels) {}

  static Shape of(SourceTable table) {
    SourceTable.Relation root = table.root();
    Map<Long, Leaf> leaves = new TreeMap<>();
    for (SourceTable.Relation leaf : table.leaves()) {
      leaves.put(leaf.oid(), new Leaf(link(table, leaf), leaf.file(), leaf.columns().stamp()));
    }
    List<Field> fields = new ArrayList<>();
    for (Attribute each : table.attributes()) {
      fields.add(
          new Field(
              each.number(),
              each.typeOid(),
              root.columns().stamps().get(each.number() - 1),
              each.labels().stream().map(Names::digest).toList()));
    }
    return new Shape(
        table.table(),
        fields,
        root.oid(),
        root.columns().stamps().size(),
        table.leaves().stream().allMatch(table::isAligned),
        root.guard(),
        root.published(),
        leaves);
  }

  /**
   * A partition that is published only through its parent can be made unlogged, written and made
   * logged again. All that shows of it afterwards is a rewrite.
   */
  private static String link(SourceTable table, SourceTable.Relation leaf) {
    boolean mayHideWrites = leaf.published().isEmpty() && !leaf.equals(table.root());
    long storage = leaf.toast() == 0 ? leaf.file() : leaf.toast();
    return leaf.link() + "@" + leaf.published() + (mayHideWrites ? "#" + storage : "");
  }

  /** Returns where the column of a number stands, or {@link Redefinition#NEW}. */
  int indexOf(int number) {
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).number == number) {
        return i;
      }
    }
    return Redefinition.NEW;
  }

  /** Returns what has happened to the table since this shape, or null if nothing that matters. */
  @Nullable Doubt doubt(TableName name, @Nullable SourceTable now) {
    if (now == null) {
      return new Doubt(name, "was dropped or renamed", Doubt.About.EXISTENCE);
    }
    Shape later = of(now);
    if (equals(later)) {
      return null;
    }
    Succession succession = new Succession(this, later, now);
    Redefinition change = succession.change();
    if (!change.keepsColumns()
        || change.kept().stream().anyMatch(Redefinition.Kept::isRecomputed)
        || (oid == later.oid && (numbers != later.numbers || mayHaveLackedKey(later)))) {
      return new Doubt(name, change.summary(), Doubt.About.DEFINITION);
    }
    String reason = succession.unexplained();
    if (reason != null) {
      return new Doubt(name, reason, Doubt.About.ROWS);
    }
    return change.describe().isEmpty()
        ? null
        : new Doubt(name, change.summary(), Doubt.About.DETAIL);
  }

  /**
   * Returns whether the key was dropped and added again, so that rows may have shared it meanwhile.
   * A REINDEX keeps the constraint, and a wider type keeps the index's file.
   */
  boolean mayHaveLackedKey(Shape later) {
    if (guard.isEmpty() || later.guard.isEmpty()) {
      return false;
    }
    String[] was = guard.split(":", -1);
    String[] now = later.guard.split(":", -1);
    boolean isPartitioned = was[1].equals("0");
    return !was[0].equals(now[0]) && (isPartitioned || !was[1].equals(now[1]));
  }

  /** Returns why rows may have changed behind the log's back, whatever the columns; or null. */
  @Nullable String hiddenChange(Shape later, SourceTable now) {
    if (oid != later.oid) {
      return "was dropped and made anew";
    }
    if (!published.equals(later.published)) {
      // See SourceTable.Relation#published.
      return published.replaceFirst("#.*", "").equals(later.published.replaceFirst("#.*", ""))
          ? "has a new file, and its publication would not show that it was unlogged for a time"
          : "was taken out of its publication, or that was changed, or --publication names another";
    }
    if (!later.leaves.keySet().containsAll(leaves.keySet())) {
      return "had a partition detached or dropped";
    }
    for (SourceTable.Relation leaf : now.leaves()) {
      Leaf was = leaves.get(leaf.oid());
      Leaf is = requireNonNull(later.leaves.get(leaf.oid()));
      if (was == null) {
        boolean neverRewritten = leaf.file() == leaf.oid();
        if (!leaf.born() || !neverRewritten || !leaf.logged() || published.isEmpty()) {
          return "has a new partition, " + leaf.name() + ", whose rows the log may not show";
        }
      } else if (!was.link.equals(is.link)) {
        return "had its partition " + leaf.name() + " rewritten, or attached or published anew";
      } else if (was.file != is.file && !was.stamp.equals(is.stamp)) {
        // A new file alone is a TRUNCATE, which the log shows, or a VACUUM FULL, which changes no
        // row.
        return "was rewritten by an ALTER TABLE";
      }
    }
    return null;
  }

  static Shape parse(TableName name, String text) {
    String[] parts = text.split(";", -1);
    StateFormat.require("A table's shape in progress", Integer.parseInt(parts[0]), FORMAT);
    List<Column> columns = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    for (String column : items(parts[1], ",")) {
      String[] words = column.split(" ", -1);
      String flags = words[5];
      columns.add(
          new Column(
              URLDecoder.decode(words[0], UTF_8),
              Kind.valueOf(words[1]),
              URLDecoder.decode(words[2], UTF_8),
              Integer.parseInt(words[3]),
              Integer.parseInt(words[4]),
              flags.contains("n"),
              words[6].isEmpty() ? null : URLDecoder.decode(words[6], UTF_8),
              flags.contains("l"),
              flags.contains("p"),
              flags.contains("f")));
      fields.add(
          new Field(
              Integer.parseInt(words[7]),
              Long.parseLong(words[8]),
              words[9],
              items(words[10], "/")));
    }
    List<Integer> key = items(parts[2], ",").stream().map(Integer::valueOf).toList();
    String[] own = parts[3].split(" ", -1);
    Map<Long, Leaf> leaves = new TreeMap<>();
    for (String leaf : items(parts[5], ",")) {
      String[] words = leaf.split(" ", -1);
      leaves.put(Long.valueOf(words[0]), new Leaf(words[1], Long.parseLong(words[2]), words[3]));
    }
    int version = Integer.parseInt(own[2]);
    return new Shape(
        new Table(name, columns, key, own[3].contains("d"), Server.PRODUCT, version, false),
        fields,
        Long.parseLong(own[0]),
        Integer.parseInt(own[1]),
        own[3].contains("a"),
        own.length > 4 ? own[4] : "",
        parts[4],
        leaves);
  }

  private static List<String> items(String list, String between) {
    return list.isEmpty() ? List.of() : List.of(list.split(between, -1));
  }

  @Override
  public String toString() {
    return String.join(
        ";",
        String.valueOf(FORMAT),
        IntStream.range(0, fields.size()).mapToObj(this::column).collect(joining(",")),
        table.key().stream().map(String::valueOf).collect(joining(",")),
        words(oid, numbers, table.version(), flag(table.deferrable(), "d") + flag(aligned, "a"))
            + flag(!guard.isEmpty(), " " + guard),
        published,
        leaves.entrySet().stream()
            .map(
                leaf ->
                    words(
                        leaf.getKey(),
                        leaf.getValue().link,
                        leaf.getValue().file,
                        leaf.getValue().stamp))
            .collect(joining(",")));
  }

  private String column(int index) {
    Column column = table.columns().get(index);
    Field field = fields.get(index);
    return words(
        URLEncoder.encode(column.name(), UTF_8),
        column.kind(),
        URLEncoder.encode(column.type(), UTF_8),
        column.precision(),
        column.scale(),
        flag(column.nullable(), "n")
            + flag(column.logged(), "l")
            + flag(column.portable(), "p")
            + flag(column.foldsValues(), "f"),
        URLEncoder.encode(Objects.requireNonNullElse(column.expression(), ""), UTF_8),
        field.number,
        field.type,
        field.stamp,
        String.join("/", field.labels));
  }

  private static String flag(boolean set, String letter) {
    return set ? letter : "";
  }

  private static String words(Object... words) {
    return Stream.of(words).map(String::valueOf).collect(joining(" "));
  }
}
