package io.tablestream.internal.edit;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One statement's work on one table. An input is named by its index among the transaction's. */
public sealed interface Edit {
  TableName table();

  /**
   * Creates a table, and its schema if that is missing.
   *
   * @param constraints those of the table, but for its primary key
   */
  record Create(
      TableName table, List<Definition> columns, List<String> key, List<Expression> constraints)
      implements Edit {}

  /** Creates a table with the columns and the rows of an input. */
  record CreateAs(TableName table, int input) implements Edit {}

  /** Drops a table. */
  record Drop(TableName table) implements Edit {}

  /** Empties a table with TRUNCATE, which counts no rows. */
  record Truncate(TableName table) implements Edit {}

  /**
   * Applies an input under a strategy, to a table that it creates if there is none. The input's
   * columns go by their names. Those of a stream's metadata, if it has any, say what each row is.
   */
  record Apply(TableName table, int input, Strategy strategy, Origin origin) implements Edit {}

  /**
   * What is known of the rows of an {@link Apply}.
   *
   * @param key the columns that tell the source's rows apart; none if they are not known
   * @param streamed whether they come from a stream, and so are never all of the source's rows
   * @param inOrder whether they come in the order of their changes, which their versions may not
   *     give
   * @param mayRepeat whether a change that is older than a history's last version is a replay. If
   *     not, commit times need not rise.
   */
  record Origin(List<String> key, boolean streamed, boolean inOrder, boolean mayRepeat) {
    /** Returns that of changes which are all new. */
    public static Origin changes(List<String> key) {
      return new Origin(key, true, true, false);
    }
  }

  /** An edit of some rows of a table that exists. */
  sealed interface OfRows extends Edit {
    Table target();

    @Override
    default TableName table() {
      return target().name();
    }
  }

  /** Inserts all rows of an input. */
  record Insert(Table target, int input, List<Copy> columns) implements OfRows {}

  /**
   * Deletes every row whose key is exactly that of a row of an input, whatever its collation. Here
   * NULL equals NULL, and every type has an equality.
   */
  record Remove(Table target, int input, List<Copy> key) implements OfRows {}

  /**
   * Updates some columns of the rows that a {@link Remove} would find, and inserts the input's
   * other rows.
   */
  record Put(Table target, int input, List<Copy> columns, List<Copy> key, List<Copy> updated)
      implements OfRows {}

  /** Inserts rows that the statement spells out. */
  record InsertValues(Table target, List<String> columns, List<List<Expression>> rows)
      implements OfRows {}

  /**
   * Writes a message to a topic for each row of an insert.
   *
   * @param shape says how the topic's messages are read, and so how they are written
   */
  record Produce(OfRows insert, String shape) implements Edit {
    @Override
    public TableName table() {
      return insert.table();
    }
  }

  /** An UPDATE without a source. One with a source is a {@link Merge}. */
  record Update(Table target, String alias, List<Assignment> assignments, Expression where)
      implements OfRows {}

  /**
   * Deletes the rows that meet a condition, together with any row of the source if there is one.
   */
  record Delete(Table target, String alias, @Nullable Source using, Expression where)
      implements OfRows {}

  /**
   * For each source row, and each target row that it matches, the first clause whose condition
   * holds acts. It is an error if clauses would act twice on one target row.
   */
  record Merge(Table target, String alias, Source source, Expression on, List<Clause> clauses)
      implements OfRows {}

  /**
   * A column to create.
   *
   * @param rest its default and its constraints, but for NOT NULL
   */
  record Definition(Column column, Expression rest) {}

  /** An input, under the name by which expressions know it. */
  record Source(int input, String alias) {}

  /** A column of an input, by its index, that is written to a target's column as it is. */
  record Copy(int field, Column column) {}

  /**
   * A value for a column.
   *
   * @param copy what it is, if it is nothing but a column of the source
   */
  record Assignment(Column column, Expression value, @Nullable Copy copy) {}

  /** A WHEN of a MERGE. */
  record Clause(Action action, Expression condition, List<Assignment> assignments) {}

  /** What a clause does, in the order in which a store does it. */
  enum Action {
    DELETE,
    UPDATE,
    /** The one action for a source row that matches none of the target. */
    INSERT
  }
}
