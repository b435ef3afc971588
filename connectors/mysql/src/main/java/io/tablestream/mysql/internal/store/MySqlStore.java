package io.tablestream.mysql.internal.store;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.edit.Input;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Match;
import io.tablestream.internal.spi.Sequences;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.store.JdbcStore;
import io.tablestream.jdbc.internal.store.Markers;
import io.tablestream.jdbc.internal.store.Transaction;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.dialect.MySqlDialect;
import io.tablestream.mysql.internal.dialect.TargetCatalog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a MySQL location. No DDL runs within an edit's transaction, which it would commit.
 */
public final class MySqlStore extends JdbcStore {
  private final StoreConnection connection;
  private final MySqlStoreDialect dialect;
  private final Supplier<Server> readers;
  private final List<SharedSnapshot> snapshots = new CopyOnWriteArrayList<>();

  /** Each server that the supplier gives is a new connection, set up as a source's is. */
  public MySqlStore(Server server, Supplier<Server> readers) {
    this(
        new StoreConnection(server),
        new MySqlStoreDialect(new MySqlDialect(server.endpoint())),
        readers);
  }

  private MySqlStore(
      StoreConnection connection, MySqlStoreDialect dialect, Supplier<Server> readers) {
    super(connection, dialect);
    this.readers = readers;
    this.connection = connection;
    this.dialect = dialect;
  }

  @Override
  public String snapshot() {
    SharedSnapshot snapshot = SharedSnapshot.take(new Scanner(readers.get()));
    snapshots.add(snapshot);
    return snapshot.token();
  }

  @Override
  protected void scan(
      Table table,
      List<Integer> columns,
      List<Match> matches,
      String condition,
      String snapshot,
      Consumer<byte[]> rows) {
    List<Integer> key =
        columns.containsAll(table.key())
            ? table.key().stream().map(columns::indexOf).toList()
            : List.of();
    Table wanted =
        new Table(
            table.name(),
            columns.stream().map(table.columns()::get).toList(),
            key,
            false,
            table.product(),
            table.version(),
            false);
    SharedSnapshot shared = SharedSnapshot.find(snapshot);
    if (shared != null) {
      shared.scan(wanted, matches, condition, rows);
      return;
    }
    try (Scanner own = new Scanner(readers.get())) {
      own.scan(wanted, matches, condition, rows);
    }
  }

  @Override
  protected <T> T query(@Nullable Table table, String snapshot, Sql.Work<T> work) {
    String subject = table == null ? "progress" : table.name().toString();
    SharedSnapshot shared = SharedSnapshot.find(snapshot);
    if (shared != null) {
      return shared.query(subject, work);
    }
    try (Scanner own = new Scanner(readers.get())) {
      return own.query(subject, work);
    }
  }

  @Override
  public List<Outcome> edit(List<Edit> edits, List<Input> inputs, @Nullable String marker) {
    List<Edit.CreateAs> creations = new ArrayList<>();
    for (Edit edit : edits) {
      if (edit instanceof Edit.CreateAs creation) {
        creations.add(creation);
      }
      boolean defines = edit instanceof Edit.Create || edit instanceof Edit.Drop;
      if ((defines && (edits.size() > 1 || marker != null)) || creations.size() > 1) {
        throw new Fatal(
            "MySQL commits when it creates or drops %s, so that cannot be one step with the rest."
                .formatted(edit.table()),
            "Make it a statement of its own.");
      }
    }
    if (edits.size() == 1 && edits.get(0) instanceof Edit.Create create) {
      connection.run("create " + create.table(), sql -> create(sql, create));
      return List.of(Outcome.NONE);
    }
    if (creations.isEmpty()) {
      return change(edits, inputs, marker);
    }
    NewTable table = new NewTable(dialect.base(), marker);
    Edit.CreateAs creation = creations.get(0);
    return connection.call(
        "create " + creation.table(),
        outer ->
            table.locked(
                outer,
                sql -> {
                  checkName(creation.table());
                  table.create(sql, creation.table(), columns(sql, inputs.get(creation.input())));
                  return fill(sql, table, creation.table(), () -> change(edits, inputs, marker));
                }));
  }

  private void checkName(TableName table) {
    dialect.checkName(table.schema());
    dialect.checkName(table.table());
    if (MySqlDialect.isOwn(dialect.base().stored(table))) {
      throw new Fatal(
          "The name " + table + " is like those of TableStream's own tables.", "Choose another.");
    }
  }

  private void create(Sql sql, Edit.Create create) throws SQLException {
    checkName(create.table());
    dialect.begin(sql);
    Transaction transaction = new Transaction(sql, dialect);
    String definition = new TableDefinition(transaction, dialect, create).spell();
    dialect.base().createSchema(sql, create.table().schema());
    transaction.execute(
        "CREATE TABLE %s (%s) %s"
            .formatted(Sql.quote(create.table()), definition, MySqlDialect.OPTIONS));
  }

  private String columns(Sql sql, Input input) {
    StringJoiner columns = new StringJoiner(", ");
    for (Column column : input.columns()) {
      dialect.checkName(column.name());
      columns.add(Sql.quote(column.name()) + " " + dialect.derivedType(sql, column));
    }
    return columns.toString();
  }

  /**
   * Runs a transaction in which a name means the hidden table, and which ends by giving it that
   * name.
   */
  private List<Outcome> fill(
      Sql sql, NewTable table, TableName name, Supplier<List<Outcome>> transaction) {
    AtomicBoolean committing = new AtomicBoolean();
    dialect.base().alias(Map.of(name, table.hidden()));
    dialect.endWith(
        same -> {
          NewTable.requireFree(sql, name);
          committing.set(true);
          table.unveil(sql, name);
        });
    try {
      return transaction.get();
    } finally {
      dialect.base().alias(Map.of());
      dialect.endWith(same -> {});
      if (!committing.get()) {
        IOUtils.closeQuietly(() -> table.drop(sql)); // If that fails, a later statement drops it.
      }
    }
  }

  private List<Outcome> change(List<Edit> edits, List<Input> inputs, @Nullable String marker) {
    List<Outcome> outcomes =
        super.edit(edits.stream().map(this::withoutDdl).toList(), inputs, marker);
    return IntStream.range(0, edits.size())
        .mapToObj(i -> edits.get(i) instanceof Edit.Truncate ? Outcome.NONE : outcomes.get(i))
        .toList();
  }

  private Edit withoutDdl(Edit edit) {
    if (edit instanceof Edit.Drop) {
      return edit;
    }
    if (edit instanceof Edit.Apply) {
      connection.run("describe " + edit.table(), sql -> requireEditable(sql, edit));
      if (describe(edit.table()) == null) {
        checkName(edit.table());
      }
      return edit;
    }
    Table table = edit instanceof Edit.OfRows rows ? rows.target() : describe(edit.table());
    if (table == null) {
      throw new Fatal("There is no table " + edit.table() + ".", "Check its name.");
    }
    connection.run("describe " + edit.table(), sql -> requireEditable(sql, edit));
    if (edit instanceof Edit.CreateAs create) {
      List<Column> columns = table.columns();
      return new Edit.Insert(
          table,
          create.input(),
          IntStream.range(0, columns.size())
              .mapToObj(i -> new Edit.Copy(i, columns.get(i)))
              .toList());
    }
    return edit instanceof Edit.Truncate
        ? new Edit.Delete(table, table.name().table(), null, Expression.TRUE)
        : edit;
  }

  private static void requireEditable(Sql sql, Edit edit) throws SQLException {
    TableName name = edit.table();
    String engine = TargetCatalog.engine(sql, name);
    if (engine != null && !engine.isEmpty() && !engine.equals(MySqlDialect.ENGINE)) {
      throw new Fatal(
          "The table %s is stored by %s, which cannot undo a statement that fails."
              .formatted(name, engine),
          "ALTER TABLE %s ENGINE = %s;".formatted(Server.shown(name), MySqlDialect.ENGINE));
    }
    // As a DELETE, it would cascade, where a TRUNCATE is refused.
    if (edit instanceof Edit.Truncate
        && sql.is(
            """
            SELECT EXISTS (SELECT 1 FROM information_schema.referential_constraints
              WHERE unique_constraint_schema = ? AND referenced_table_name = ?
                AND (constraint_schema, table_name) <> (unique_constraint_schema, referenced_table_name))
            """,
            name.schema(),
            name.table())) {
      throw new Fatal(
          "Cannot truncate %s, since a foreign key of another table points to it.".formatted(name),
          "Use DELETE.");
    }
  }

  @Override
  public boolean settle(String marker) {
    NewTable table = new NewTable(dialect.base(), marker);
    return connection.call(
        Markers.DOING,
        outer ->
            table.locked(
                outer,
                sql -> {
                  boolean committed = super.settle(marker);
                  table.settle(sql, committed);
                  return committed;
                }));
  }

  @Override
  public Sequences sequences() {
    return new MySqlSequences(connection, dialect.base());
  }

  @Override
  public void close() {
    snapshots.forEach(SharedSnapshot::close);
    snapshots.clear();
    super.close();
  }
}
