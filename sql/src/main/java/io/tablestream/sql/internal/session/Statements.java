package io.tablestream.sql.internal.session;

import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Secrets;
import io.tablestream.sql.internal.engine.Query;
import io.tablestream.sql.internal.engine.QueryRows;
import io.tablestream.sql.internal.stream.Reading;
import io.tablestream.sql.internal.syntax.Name;
import io.tablestream.sql.internal.syntax.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Hands each statement to the class that runs it. */
final class Statements {
  private final Context context;
  private final Output out;

  Statements(Context context, Output out) {
    this.context = context;
    this.out = out;
  }

  void run(Statement statement, boolean explain) {
    if (statement instanceof Statement.Explain inner) {
      run(inner.statement(), true);
    } else if (statement instanceof Statement.Select select) {
      select(select, explain);
    } else if (statement instanceof Statement.Follow follow) {
      Following.run(context, follow, explain, out);
    } else if (statement instanceof Statement.Write write) {
      new Writes(context, explain).run(write, out);
    } else if (statement instanceof Statement.StatementSet set) {
      new Writes(context, explain).runTogether(set.writes(), out);
    } else if (statement instanceof Statement.Show show) {
      new Descriptions(context).show(show.what(), out);
    } else if (statement instanceof Statement.Describe describe) {
      new Descriptions(context).describe(describe, out);
    } else if (statement instanceof Statement.DescribeStream describe) {
      new Descriptions(context).stream(describe.name(), out);
    } else if (statement instanceof Statement.ForFlink flinks) {
      forFlink(flinks);
    } else {
      out.done(define(statement));
    }
  }

  private String define(Statement statement) {
    LocationStatements locations = new LocationStatements(context);
    StreamStatements streams = new StreamStatements(context);
    if (statement instanceof Statement.CreateLocation create) {
      return locations.create(create);
    } else if (statement instanceof Statement.UseLocation use) {
      return locations.use(use);
    } else if (statement instanceof Statement.DropLocation drop) {
      return locations.drop(drop);
    } else if (statement instanceof Statement.AlterTable alter) {
      return streams.alterTable(alter);
    } else if (statement instanceof Statement.CreateTableStream create) {
      return streams.create(create);
    } else if (statement instanceof Statement.CreateStream create) {
      return streams.create(create);
    } else if (statement instanceof Statement.AlterStream alter) {
      return streams.alter(alter);
    } else if (statement instanceof Statement.AlterTopicStream alter) {
      return new TopicStatements(context).alter(alter);
    } else if (statement instanceof Statement.DropStream drop) {
      return streams.drop(drop);
    } else if (statement instanceof Statement.CreateCdcTable create) {
      return new CdcStatements(context).create(create);
    } else if (statement instanceof Statement.CreateDynamicTable create) {
      return new CdcStatements(context).create(create);
    } else if (statement instanceof Statement.SetCdcProperties set) {
      return new CdcStatements(context).alter(set);
    } else if (statement instanceof Statement.AlterCdcTable alter) {
      return new CdcStatements(context).alter(alter);
    } else if (statement instanceof Statement.DropCdcTable drop) {
      return new CdcStatements(context).drop(drop);
    } else if (statement instanceof Statement.CreateSourceTable create) {
      return new TopicTableStatements(context).create(create);
    } else if (statement instanceof Statement.CreateAggregateTable create) {
      return new TopicTableStatements(context).create(create);
    } else if (statement instanceof Statement.CreateView create) {
      return createView(create);
    } else if (statement instanceof Statement.DropView drop) {
      return dropView(drop);
    } else if (statement instanceof Statement.SetOption set) {
      context.settings().set(set.key(), set.value());
      return (set.value() == null ? "Reset '" : "Set '") + set.key() + "'.";
    }
    throw new IllegalStateException("Nothing runs " + statement.getClass().getSimpleName());
  }

  private void select(Statement.Select select, boolean explain) {
    try (Reading reading = new Reading(context.connections())) {
      Query query = new Queries(context, reading).plan(select.query(), metadata -> true);
      reading.begin(explain ? Reading.Purpose.EXPLAIN : Reading.Purpose.PREVIEW);
      if (explain) {
        out.plan(query.explain());
      } else {
        try (QueryRows rows = query.run()) {
          show(rows);
        }
      }
    }
  }

  private void forFlink(Statement.ForFlink statement) {
    try (QueryRows rows = context.planner().get().execute(statement.text())) {
      if (rows == null) {
        out.done("Done.");
      } else {
        // SHOW CREATE TABLE gives a table's options as they were written.
        List<List<@Nullable String>> shown = new ArrayList<>();
        rows.forEachRemaining(
            row -> {
              row.replaceAll(value -> value == null ? null : Secrets.hide(value));
              shown.add(row);
            });
        out.rows(rows.columns(), shown.iterator());
      }
    } catch (Fatal refused) {
      String cause = refused.problems().get(0).cause();
      if (statement.text().matches("(?is)ALTER\\s+TABLE\\b.*")) {
        throw new Fatal(
            cause,
            "Here, a location's table takes only SET PROPERTIES. Alter it in the database's own client.",
            refused);
      }
      if (statement.text().matches("(?is)(USE|SHOW\\s+TABLES)\\b.*")) {
        throw new Fatal(
            cause,
            "That names one of Flink's own databases. For a location, write USE LOCATION, or query information_schema.tables.",
            refused);
      }
      throw refused;
    }
  }

  private void show(QueryRows rows) {
    boolean unused = rows.hasNext(); // A query that fails before its first row shows no header.
    out.rows(rows.columns(), rows);
  }

  private String createView(Statement.CreateView create) {
    Map<String, Settings.View> views = context.settings().views();
    String name =
        Objects.requireNonNullElse(create.name().find(views.keySet()), create.name().spelling());
    if (views.containsKey(name) && create.ifNotExists()) {
      return "The view " + name + " exists already.";
    }
    if (views.containsKey(name) && !create.orReplace()) {
      throw new Fatal(
          "The view " + name + " exists already.", "Write OR REPLACE, or choose another name.");
    }
    Name asTable = new Name(List.of(create.name()));
    if (context.lookup().findStreamHere(asTable) != null
        || context.lookup().findTable(asTable) != null) {
      throw new Fatal(
          "There is a table or a stream named " + name + ".", "Give the view another name.");
    }
    try (Reading nothing = new Reading(context.connections())) {
      new Queries(context, nothing).plan(create.query(), metadata -> true);
    }
    views.put(name, new Settings.View(create, context.settings().location()));
    return "Created the view " + name + ", which lasts for this session.";
  }

  private String dropView(Statement.DropView drop) {
    String name = drop.name().find(context.settings().views().keySet());
    if (name == null && !drop.ifExists()) {
      throw new Fatal(
          "There is no view " + drop.name() + ".", "See SHOW VIEWS. A view lasts for one session.");
    }
    if (name == null) {
      return "There is no view " + drop.name() + ".";
    }
    context.settings().views().remove(name);
    return "Dropped the view " + name + ".";
  }
}
