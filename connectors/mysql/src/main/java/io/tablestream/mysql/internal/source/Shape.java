package io.tablestream.mysql.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.types.Catalog;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns and key, a line each. Its text is stored in progress and checkpoints. The log
 * shows all DDL, so no more needs to be kept.
 */
record Shape(List<String> lines) {
  private static final int FORMAT = 1;

  static Shape of(Table table) {
    List<String> lines = new ArrayList<>();
    for (Column column : table.columns()) {
      lines.add("column " + Server.shown(column.name()) + " " + column.type());
    }
    if (!table.key().isEmpty()) {
      lines.add(table.keyNames().stream().map(Server::shown).collect(joining(", ", "key (", ")")));
    }
    return new Shape(lines);
  }

  static Map<TableName, String> of(Collection<Table> tables) {
    return tables.stream().collect(Collectors.toMap(Table::name, table -> of(table).toString()));
  }

  static Shape parse(String text) {
    String[] parts = text.split(";", -1);
    StateFormat.require("A table's shape in progress", Integer.parseInt(parts[0]), FORMAT);
    return new Shape(
        Arrays.stream(parts).skip(1).map(line -> URLDecoder.decode(line, UTF_8)).toList());
  }

  /** Compares stored shapes with the catalog. */
  static List<Doubt> doubts(Server server, Map<TableName, String> shapes) {
    Map<TableName, Table> now =
        server.call("read the catalog", sql -> Catalog.read(sql, shapes.keySet()));
    return shapes.entrySet().stream()
        .map(shape -> parse(shape.getValue()).doubt(shape.getKey(), now.get(shape.getKey())))
        .filter(Objects::nonNull)
        .toList();
  }

  /** Returns how a table differs from this, or null if it does not. */
  @Nullable Doubt doubt(TableName name, @Nullable Table now) {
    if (now == null) {
      return new Doubt(name, "was dropped or renamed", Doubt.About.EXISTENCE);
    }
    List<String> later = of(now).lines;
    if (later.equals(lines)) {
      return null;
    }
    String difference =
        Stream.concat(
                lines.stream().filter(l -> !later.contains(l)).map(l -> "it no longer has " + l),
                later.stream().filter(l -> !lines.contains(l)).map(l -> "it now has " + l))
            .collect(joining("; "));
    return new Doubt(
        name,
        "has changed: " + (difference.isEmpty() ? "its columns are in another order" : difference),
        Doubt.About.DEFINITION);
  }

  @Override
  public String toString() {
    return lines.stream()
        .map(line -> URLEncoder.encode(line, UTF_8))
        .collect(joining(";", FORMAT + ";", ""));
  }
}
