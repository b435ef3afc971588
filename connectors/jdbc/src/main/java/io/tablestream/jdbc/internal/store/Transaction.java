package io.tablestream.jdbc.internal.store;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.edit.Input;
import io.tablestream.jdbc.internal.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The transaction of some edits: its inputs, its temporary tables, and how it spells and sends SQL.
 */
public final class Transaction {
  /** What the names of our temporary tables and of their hidden columns start with. */
  public static final String HIDDEN = "_tablestream_";

  /** The column that numbers an input's rows. */
  public static final String ROW = HIDDEN + "row";

  private final Sql sql;
  private final StoreDialect dialect;
  private final List<InputTable> inputs = new ArrayList<>();
  private final List<String> temporaries = new ArrayList<>();

  public Transaction(Sql sql, StoreDialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  Sql sql() {
    return sql;
  }

  StoreDialect dialect() {
    return dialect;
  }

  void load(List<Input> all, List<Edit> edits) throws SQLException {
    for (Input input : all) {
      inputs.add(new InputTable(this, input, copies(inputs.size(), edits)));
    }
  }

  private static List<Edit.Copy> copies(int input, List<Edit> edits) {
    List<Edit.Copy> copies = new ArrayList<>();
    for (Edit edit : edits) {
      if (edit instanceof Edit.Insert insert && insert.input() == input) {
        copies.addAll(insert.columns());
      } else if (edit instanceof Edit.Put put && put.input() == input) {
        copies.addAll(put.columns());
      } else if (edit instanceof Edit.Merge merge && merge.source().input() == input) {
        merge.clauses().forEach(clause -> copies.addAll(Merger.copies(clause)));
      }
    }
    return copies;
  }

  InputTable input(int index) {
    return inputs.get(index);
  }

  /** Creates a temporary table, and returns its name, which needs no quotes. */
  public String temporary(String definition) throws SQLException {
    return temporary(name -> dialect.makeTemporary(name, definition));
  }

  private String temporary(Function<String, List<String>> statements) throws SQLException {
    String name = HIDDEN + temporaries.size();
    for (String statement : statements.apply(name)) {
      execute(statement);
    }
    temporaries.add(name);
    return name;
  }

  /** See {@link StoreDialect#keep}. Returns the table's name. */
  String keep(String select, String locking) throws SQLException {
    return temporary(name -> dialect.keep(name, select, locking));
  }

  void dropTemporaries() throws SQLException {
    for (String name : temporaries) {
      execute(dialect.dropTemporary(name));
    }
  }

  /** Returns a query, in brackets, of an input's rows under the input's names. */
  public String rowsOf(int input) throws SQLException {
    String table = input(input).name();
    if (!dialect.reopensTemporaries()) {
      table = keep("SELECT i.* FROM " + table + " AS i", "");
    }
    return input(input).named(table, false);
  }

  public String name(TableName table) throws SQLException {
    return dialect.base().name(sql, table);
  }

  /** Runs a statement, and returns how many rows it changed. A {@code ?} in it is no parameter. */
  public long execute(String text) throws SQLException {
    try (Statement statement = statement()) {
      dialect.interruptibly(statement, () -> statement.execute(text));
      return statement.getLargeUpdateCount();
    }
  }

  /** Returns the first row of a query as text, or no values if it has no row. */
  List<@Nullable String> first(String query) throws SQLException {
    try (Statement statement = statement();
        ResultSet rows = dialect.interruptibly(statement, () -> statement.executeQuery(query))) {
      List<@Nullable String> values = new ArrayList<>();
      int width = rows.next() ? rows.getMetaData().getColumnCount() : 0;
      for (int i = 1; i <= width; i++) {
        values.add(rows.getString(i));
      }
      return values;
    }
  }

  private Statement statement() throws SQLException {
    Trouble.ifCancelled();
    Statement statement = sql.connection().createStatement();
    statement.setEscapeProcessing(false);
    return statement;
  }

  /** Spells an expression. The spaces keep two pieces from becoming one, as in {@code - -1}. */
  public String spell(Expression expression) throws SQLException {
    StringJoiner text = new StringJoiner(" ");
    for (Expression.Piece piece : dialect.translate(sql, expression).pieces()) {
      text.add(spell(piece));
    }
    return text.toString();
  }

  private String spell(Expression.Piece piece) throws SQLException {
    if (piece instanceof Expression.Syntax syntax) {
      return syntax.text();
    }
    if (piece instanceof Expression.Identifier name) {
      return name.parts().stream().map(Sql::quote).collect(joining("."));
    }
    if (piece instanceof Expression.Text text) {
      return dialect.literal(text.value());
    }
    if (piece instanceof Expression.TypeOf type) {
      return dialect.declaredType(type.column());
    }
    if (piece instanceof Expression.Stored stored) {
      return name(stored.table());
    }
    if (piece instanceof Expression.InputRows rows) {
      return rowsOf(rows.input());
    }
    Expression.Converted converted = (Expression.Converted) piece;
    return dialect.convert(sql, spell(converted.value()), converted.from(), converted.to());
  }

  /** Returns what follows SET. */
  public String spell(List<Edit.Assignment> assignments) throws SQLException {
    StringJoiner text = new StringJoiner(", ");
    for (Edit.Assignment each : assignments) {
      text.add(Sql.quote(each.column().name()) + " = " + spell(each.value()));
    }
    return text.toString();
  }

  /** Returns an INSERT up to its rows. */
  public String insertInto(TableName table, List<String> columns) throws SQLException {
    return "INSERT INTO %s (%s) %s "
        .formatted(name(table), Sql.quoteAll(columns), dialect.base().overriding());
  }
}
