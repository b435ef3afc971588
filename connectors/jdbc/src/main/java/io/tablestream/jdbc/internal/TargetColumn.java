package io.tablestream.jdbc.internal;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A column of a target table, as it is or as we would create it.
 *
 * @param type its type in the target's own words
 * @param stageType the type that holds and compares the same values, without constraints
 * @param precision as in {@link Column}
 * @param expression what computes it, if the target does
 * @param required whether an INSERT must give it a value
 * @param insertOnly whether an UPDATE cannot set it
 * @param foldsValues whether it takes different texts for equal
 */
public record TargetColumn(
    String name,
    Kind kind,
    String type,
    String stageType,
    int precision,
    int scale,
    @Nullable String expression,
    boolean required,
    boolean insertOnly,
    boolean foldsValues) {

  /** Returns the column that we create for a source column, with a type of the same kind. */
  public static TargetColumn like(Column source, String type, @Nullable String expression) {
    return new TargetColumn(
        source.name(),
        source.kind(),
        type,
        type,
        source.precision(),
        source.scale(),
        expression,
        !source.nullable(),
        false,
        false);
  }

  /** Returns the column that we create to hold a source column's values as text. */
  public static TargetColumn asText(Column source, String type) {
    return new TargetColumn(
        source.name(), Kind.TEXT, type, type, 0, 0, null, !source.nullable(), false, false);
  }

  /** Returns it as a column that may be NULL. */
  public TargetColumn optional() {
    return new TargetColumn(
        name, kind, type, stageType, precision, scale, expression, false, insertOnly, foldsValues);
  }

  public TargetColumn named(String other) {
    return new TargetColumn(
        other,
        kind,
        type,
        stageType,
        precision,
        scale,
        expression,
        required,
        insertOnly,
        foldsValues);
  }

  public TargetColumn withTypeOf(TargetColumn other) {
    return new TargetColumn(
        name,
        other.kind,
        other.type,
        other.stageType,
        other.precision,
        other.scale,
        expression,
        required,
        insertOnly,
        other.foldsValues);
  }

  public TargetColumn withStageType(String other) {
    return new TargetColumn(
        name, kind, type, other, precision, scale, expression, required, insertOnly, foldsValues);
  }

  /** Returns whether this holds the source's values unrounded and uncut, judging by kind alone. */
  public boolean holds(Column source) {
    boolean same = source.kind() == kind;
    return switch (kind) {
      case TEXT ->
          precision == 0 || (same && source.precision() > 0 && source.precision() <= precision);
      case INTEGER -> same || source.kind() == Kind.SMALLINT;
      case BIGINT -> same || source.kind() == Kind.SMALLINT || source.kind() == Kind.INTEGER;
      case DECIMAL ->
          same
              && (precision == 0
                  || (source.precision() > 0
                      && source.scale() <= scale
                      && source.precision() - source.scale() <= precision - scale));
      case TIME, TIMESTAMP, TIMESTAMPTZ -> same && source.precision() <= precision;
      case OTHER -> false;
      default -> same;
    };
  }

  /** Returns its part of a CREATE TABLE. */
  public String definition() {
    return Sql.quote(name) + " " + afterName();
  }

  /** Returns its definition without its name. */
  public String afterName() {
    return type
        + (expression == null ? "" : " GENERATED ALWAYS AS (" + expression + ") STORED")
        + (required ? " NOT NULL" : "");
  }
}
