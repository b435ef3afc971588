package io.tablestream.internal.model;

import io.tablestream.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * The tables that a user asks for.
 *
 * @param declared for a topic whose columns the user has declared, its shape and where it starts
 */
public record Selection(
    List<TablePattern> included,
    List<TablePattern> excluded,
    Map<TableName, Declared> declared,
    CutRules cuts)
    implements Serializable {
  /**
   * A topic's declaration.
   *
   * @param place empty for the topic's beginning
   */
  public record Declared(String shape, String place) implements Serializable {}

  public Selection(List<TablePattern> included, List<TablePattern> excluded) {
    this(included, excluded, Map.of(), CutRules.NONE);
  }
}
