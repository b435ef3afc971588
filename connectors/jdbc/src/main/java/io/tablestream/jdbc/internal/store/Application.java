package io.tablestream.jdbc.internal.store;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.Strategy.Own;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.TargetTable;
import io.tablestream.jdbc.internal.strategy.Blueprint;
import io.tablestream.jdbc.internal.strategy.Evolution;
import io.tablestream.jdbc.internal.strategy.Feed;
import io.tablestream.jdbc.internal.strategy.Marks;
import io.tablestream.jdbc.internal.strategy.Roles;
import io.tablestream.jdbc.internal.strategy.Strategies;
import io.tablestream.jdbc.internal.strategy.Workspace;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One {@link Edit.Apply}: first its table is created or altered, and then its input is applied. */
final class Application {
  private final Sql sql;
  private final StoreDialect dialect;
  private final Dialect base;
  private final Edit.Apply edit;
  private final List<Column> input;

  /** The input's fields that hold a stream's metadata, and those that hold the table's values. */
  private final Map<Own, Integer> metadata = new EnumMap<>(Own.class);

  private final List<Integer> fields = new ArrayList<>();
  private final Roles roles;

  /** The target's column for each slot of the layout. */
  private final Edit.Insert copying;

  /** Creates or alters the table, if it must. */
  Application(Sql sql, StoreDialect dialect, Edit.Apply edit, List<Column> input)
      throws SQLException {
    this.sql = sql;
    this.dialect = dialect;
    this.base = dialect.base();
    this.edit = edit;
    this.input = input;
    for (int i = 0; i < input.size(); i++) {
      int field = i;
      Own.metadata().stream()
          .filter(
              each ->
                  Strategy.DEFAULT.column(each).name().equalsIgnoreCase(input.get(field).name()))
          .findAny()
          .ifPresentOrElse(each -> metadata.put(each, field), () -> fields.add(field));
    }
    base.spelling().takeTurn(sql, edit.table());
    this.roles = Roles.of(base, prepareTable());
    Marks.prepare(sql, base, roles);
    Table target = requireNonNull(dialect.describe(sql, edit.table()));
    this.copying =
        new Edit.Insert(
            target,
            edit.input(),
            roles.layout().slots().stream()
                .map(
                    slot ->
                        new Edit.Copy(
                            fields.get(slot.index()),
                            target.columns().get(target.indexOf(slot.column().name()))))
                .toList());
  }

  private Layout prepareTable() throws SQLException {
    TableName name = edit.table();
    Strategy strategy = edit.strategy();
    TargetTable found = base.inspect(sql, name);
    Table source = source(found);
    Blueprint.Types types = (table, column) -> define(table, column);
    if (found == null) {
      if (dialect.describe(sql, name) != null
          || base.fold(name.schema()).equals(ProgressTables.SCHEMA)) {
        throw new Fatal(
            name + " is a view, or stands in TableStream's own schema.", "Name another table.");
      }
      dialect.checkName(name.schema());
      dialect.checkName(name.table());
      List<Own> own =
          strategy.own().stream()
              .filter(each -> !Own.metadata().contains(each) || metadata.containsKey(each))
              .toList();
      Layout planned =
          Layout.onto(
              base, source, Blueprint.plan(source, name, strategy, own, types), false, strategy);
      Roles.of(base, planned); // Refuses before anything is made.
      base.createSchema(sql, name.schema());
      Marks.forget(sql, base, name);
      Blueprint.createKept(sql, base, planned, empty -> {});
      return Layout.onto(base, source, requireNonNull(base.inspect(sql, name)), true, strategy);
    }
    Evolution evolution =
        Evolution.of(base, Layout.onto(base, source, found, true, strategy), types);
    Findings findings = new Findings();
    evolution.check(findings);
    checkKeptChanges(evolution.extra(), findings);
    Roles.of(base, evolution.evolved(), findings);
    Fatal.ifAny(findings.problems());
    return evolution.make(sql);
  }

  /** A statement that has forgotten its properties would overwrite every version of a key. */
  private void checkKeptChanges(List<TargetColumn> extra, Findings findings) {
    List<String> names = extra.stream().map(TargetColumn::name).toList();
    for (String method : List.of("history", "append")) {
      List<String> own = Strategy.of(Map.of(Strategy.STRATEGY, method)).ownColumns();
      if (!edit.strategy().keepsEveryChange() && names.containsAll(own)) {
        findings.problem(
            "%s has the columns of the strategy '%s', and '%s' would overwrite the past that it keeps."
                .formatted(edit.table(), method, edit.strategy().method()),
            "Give the statement the property 'strategy' = '%s'. To change past rows, use MERGE."
                .formatted(method));
      }
    }
  }

  private TargetColumn define(Table table, Column column) throws SQLException {
    dialect.checkName(column.name());
    TargetColumn plain = requireNonNull(base.define(sql, table, column));
    String type = dialect.derivedType(sql, column);
    return plain.type().equals(type) || table.keyNames().contains(column.name())
        ? plain
        : TargetColumn.like(column, type, null);
  }

  /** Returns the input as a table, whose columns are spelled as the target's are. */
  private Table source(@Nullable TargetTable target) {
    List<String> known =
        target == null ? List.of() : target.columns().stream().map(TargetColumn::name).toList();
    List<Column> columns = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    List<Integer> key = new ArrayList<>();
    for (int field : fields) {
      Column column = input.get(field);
      List<String> alike = known.stream().filter(column.name()::equalsIgnoreCase).toList();
      String name = alike.size() == 1 ? alike.get(0) : column.name();
      if (!seen.add(base.fold(name))) {
        throw new Fatal(
            "The input of %s has the column %s twice.".formatted(edit.table(), name),
            "Give one of them another name with AS.");
      }
      boolean inKey = edit.origin().key().contains(column.name());
      if (inKey) {
        key.add(columns.size());
      }
      columns.add(Columns.like(column, name, !inKey));
    }
    if (columns.isEmpty()) {
      throw new Fatal(
          "The input of " + edit.table() + " has no column but metadata.",
          "Select the table's columns too.");
    }
    return new Table(
        edit.table(),
        columns,
        key.size() == edit.origin().key().size() ? key : List.of(),
        false,
        "",
        0,
        false);
  }

  /** Returns an edit that writes the same values to the same columns. */
  Edit copying() {
    return copying;
  }

  Outcome run(Transaction transaction) throws SQLException {
    InputTable rows = transaction.input(edit.input());
    rows.requireFit(edit.table(), copying.columns(), "TRUE");
    long now = Times.micros(Instant.now());
    StringJoiner select = new StringJoiner(", ", "SELECT ", " FROM " + rows.name());
    select.add(code(transaction, rows) + " AS op");
    select.add(number(Own.COMMIT_VERSION) + " AS ver");
    select.add(number(Own.CHANGE_SEQUENCE) + " AS seq");
    Integer time =
        field(
            Own.COMMIT_TIMESTAMP,
            kind -> kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ,
            "a timestamp");
    select.add(
        time == null
            ? now + " AS micros"
            : "coalesce(%s, %s) AS micros"
                .formatted(
                    base.spelling().micros(InputTable.field(time), input.get(time).kind()), now));
    select.add(Transaction.ROW + " AS tie");
    for (int i = 0; i < copying.columns().size(); i++) {
      Edit.Copy copy = copying.columns().get(i);
      select.add(
          dialect.convert(
                  sql, InputTable.field(copy.field()), input.get(copy.field()), copy.column())
              + " AS "
              + roles.layout().slots().get(i).staged());
    }
    dialect.beginChanging(sql, copying.target());
    return Strategies.apply(
        new Workspace(sql, base, roles, transaction.name(edit.table()), transaction::execute),
        new Feed(select.toString(), traits(), null, now));
  }

  private Set<Feed.Trait> traits() {
    Strategy strategy = edit.strategy();
    Edit.Origin origin = edit.origin();
    boolean typed = metadata.containsKey(Own.CHANGE_TYPE);
    boolean versioned = metadata.containsKey(Own.COMMIT_VERSION);
    boolean missesAreDeletes =
        strategy.method() == Strategy.Method.HISTORY || strategy.hardDeletes() != null;
    return Map.of(
            Feed.Trait.ONE_INPUT,
            true,
            Feed.Trait.VERSIONED,
            versioned,
            Feed.Trait.IN_ORDER,
            origin.inOrder(),
            Feed.Trait.UNORDERED,
            !typed && !versioned && !origin.inOrder(),
            Feed.Trait.WHOLE,
            !typed && !origin.streamed() && missesAreDeletes,
            Feed.Trait.CURRENT,
            origin.streamed(),
            Feed.Trait.MAY_REPEAT,
            origin.mayRepeat() && metadata.containsKey(Own.COMMIT_TIMESTAMP))
        .entrySet()
        .stream()
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private String code(Transaction transaction, InputTable rows) throws SQLException {
    Integer field = field(Own.CHANGE_TYPE, kind -> kind == Kind.TEXT, "a text");
    if (field == null) {
      return String.valueOf(Feed.INSERT);
    }
    StringBuilder code = new StringBuilder("CASE upper(trim(" + InputTable.field(field) + "))");
    Feed.TYPES.forEach((name, number) -> code.append(" WHEN '%s' THEN %s".formatted(name, number)));
    code.append(" WHEN 'UPDATE' THEN ").append(Feed.UPDATE_AFTER).append(" END");
    List<@Nullable String> unknown =
        transaction.first(
            "SELECT %s FROM %s WHERE %s IS NULL LIMIT 1"
                .formatted(InputTable.field(field), rows.name(), code));
    if (!unknown.isEmpty()) {
      throw new Fatal(
          "A row for %s has the __change_type %s."
              .formatted(edit.table(), Fit.show(unknown.get(0))),
          "Give it one of " + String.join(", ", Feed.TYPES.keySet()) + ".");
    }
    return code.toString();
  }

  private String number(Own column) {
    Integer field = field(column, Fit::isWhole, "an integer");
    return field == null ? "0" : "coalesce(" + InputTable.field(field) + ", 0)";
  }

  private @Nullable Integer field(Own column, Predicate<Kind> fits, String wanted) {
    Integer field = metadata.get(column);
    if (field != null && !fits.test(input.get(field).kind())) {
      throw new Fatal(
          "The column %s of the input of %s is %s."
              .formatted(input.get(field).name(), edit.table(), input.get(field).type()),
          "CAST it to " + wanted + ", or give it another name.");
    }
    return field;
  }
}
