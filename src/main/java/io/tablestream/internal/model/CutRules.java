package io.tablestream.internal.model;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** The columns and the rows that a user leaves out of tables. */
public record CutRules(List<ColumnPattern> excluded, List<Filter> filters) implements Serializable {
  public static final CutRules NONE = new CutRules(List.of(), List.of());

  /** A condition that the rows of some tables must meet. If a table has several, all count. */
  public record Filter(TablePattern tables, String condition) implements Serializable {}

  public CutRules excluding(String... columns) {
    return new CutRules(
        Stream.concat(excluded.stream(), ColumnPattern.parse(columns).stream()).toList(), filters);
  }

  public CutRules filtering(String tables, String condition) {
    Stream<Filter> more =
        TablePattern.parse(tables).stream().map(each -> new Filter(each, condition));
    return new CutRules(excluded, Stream.concat(filters.stream(), more).toList());
  }
}
