package io.tablestream.jdbc.internal.store;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.strategy.Marks;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Makes one edit. */
final class Editor {
  private static final int ROWS_A_STATEMENT = 1000;

  private final Transaction transaction;
  private final StoreDialect dialect;
  private final Sql sql;

  Editor(Transaction transaction) {
    this.transaction = transaction;
    this.dialect = transaction.dialect();
    this.sql = transaction.sql();
  }

  Outcome make(Edit edit) throws SQLException {
    String table = transaction.name(edit.table());
    if (edit instanceof Edit.Insert insert) {
      transaction.input(insert.input()).requireFit(edit.table(), insert.columns(), "TRUE");
      return insert(edit.table(), transaction.input(insert.input()), insert.columns());
    } else if (edit instanceof Edit.InsertValues insert) {
      return insert(insert);
    } else if (edit instanceof Edit.OfRows change) {
      dialect.beginChanging(sql, change.target());
      return change(change, table);
    } else if (edit instanceof Edit.CreateAs create) {
      return createAs(create);
    } else if (edit instanceof Edit.Create create) {
      create(create);
    } else {
      Marks.forget(sql, dialect.base(), edit.table());
      transaction.execute((edit instanceof Edit.Drop ? "DROP TABLE " : "TRUNCATE ") + table);
    }
    return Outcome.NONE;
  }

  private Outcome change(Edit.OfRows edit, String table) throws SQLException {
    if (edit instanceof Edit.Remove remove) {
      return new Patcher(transaction, remove.target(), remove.input(), remove.key()).remove();
    }
    if (edit instanceof Edit.Put put) {
      return new Patcher(transaction, put.target(), put.input(), put.key())
          .put(put.columns(), put.updated());
    }
    Actor actor = dialect.actor();
    if (edit instanceof Edit.Update update) {
      if (actor != null) {
        return actor.update(transaction, update);
      }
      String statement =
          "UPDATE %s AS %s SET %s WHERE %s"
              .formatted(
                  table,
                  Sql.quote(update.alias()),
                  transaction.spell(update.assignments()),
                  transaction.spell(update.where()));
      return new Outcome(0, transaction.execute(statement), 0, 0);
    }
    if (edit instanceof Edit.Delete delete) {
      if (delete.using() == null && delete.where().equals(Expression.TRUE)) {
        Marks.forget(sql, dialect.base(), edit.table());
      }
      if (actor != null) {
        return actor.delete(transaction, delete);
      }
      Edit.Source source = delete.using();
      String using =
          source == null
              ? ""
              : "USING %s AS %s"
                  .formatted(transaction.rowsOf(source.input()), Sql.quote(source.alias()));
      String statement =
          "DELETE FROM %s AS %s %s WHERE %s"
              .formatted(
                  table, Sql.quote(delete.alias()), using, transaction.spell(delete.where()));
      return new Outcome(0, 0, transaction.execute(statement), 0);
    }
    return new Merger(transaction, (Edit.Merge) edit).run();
  }

  private Outcome insert(TableName table, InputTable input, List<Edit.Copy> copies)
      throws SQLException {
    StringJoiner rows = new StringJoiner(", ", "SELECT ", " FROM " + input.name());
    for (Edit.Copy copy : copies) {
      Column from = input.columns().get(copy.field());
      rows.add(dialect.convert(sql, InputTable.field(copy.field()), from, copy.column()));
    }
    List<String> columns = copies.stream().map(copy -> copy.column().name()).toList();
    return new Outcome(transaction.execute(transaction.insertInto(table, columns) + rows), 0, 0, 0);
  }

  private Outcome insert(Edit.InsertValues insert) throws SQLException {
    String head = transaction.insertInto(insert.table(), insert.columns()) + "VALUES ";
    List<List<Expression>> all = insert.rows();
    long inserted = 0;
    for (int from = 0; from < all.size(); from += ROWS_A_STATEMENT) {
      StringJoiner rows = new StringJoiner(", ", head, "");
      for (List<Expression> row :
          all.subList(from, Math.min(from + ROWS_A_STATEMENT, all.size()))) {
        StringJoiner values = new StringJoiner(", ", "(", ")");
        for (Expression value : row) {
          values.add(transaction.spell(value));
        }
        rows.add(values.toString());
      }
      inserted += transaction.execute(rows.toString());
    }
    return new Outcome(inserted, 0, 0, 0);
  }

  private void create(Edit.Create create) throws SQLException {
    List<String> parts = new ArrayList<>();
    for (Edit.Definition definition : create.columns()) {
      Column column = definition.column();
      parts.add(
          define(column, dialect.declaredType(column))
              + " "
              + transaction.spell(definition.rest())
              + (column.nullable() ? "" : " NOT NULL"));
    }
    if (!create.key().isEmpty()) {
      parts.add("PRIMARY KEY (" + Sql.quoteAll(create.key()) + ")");
    }
    for (Expression constraint : create.constraints()) {
      parts.add(transaction.spell(constraint));
    }
    create(create.table(), parts);
  }

  private Outcome createAs(Edit.CreateAs create) throws SQLException {
    InputTable input = transaction.input(create.input());
    List<String> parts = new ArrayList<>();
    for (Column column : input.columns()) {
      parts.add(define(column, dialect.derivedType(sql, column)));
    }
    create(create.table(), parts);
    List<Column> columns = requireNonNull(dialect.describe(sql, create.table())).columns();
    return insert(
        create.table(),
        input,
        IntStream.range(0, columns.size())
            .mapToObj(i -> new Edit.Copy(i, columns.get(i)))
            .toList());
  }

  private String define(Column column, String type) {
    dialect.checkName(column.name());
    return Sql.quote(column.name()) + " " + type;
  }

  private void create(TableName table, List<String> parts) throws SQLException {
    if (dialect.base().fold(table.schema()).equals(ProgressTables.SCHEMA)) {
      throw new Fatal(
          "The schema " + ProgressTables.SCHEMA + " is TableStream's own.",
          "Create the table in another.");
    }
    dialect.checkName(table.schema());
    dialect.checkName(table.table());
    dialect.base().createSchema(sql, table.schema());
    transaction.execute(
        "CREATE TABLE %s (%s)".formatted(transaction.name(table), String.join(", ", parts)));
  }
}
