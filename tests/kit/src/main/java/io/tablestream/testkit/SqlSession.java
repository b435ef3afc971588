package io.tablestream.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.session.Output;
import io.tablestream.sql.internal.session.Session;
import io.tablestream.sql.internal.syntax.Script;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Runs statements in the test's JVM as {@code ./tablestream sql} does, on a Flink of its own. */
public final class SqlSession implements AutoCloseable {
  /**
   * What a statement gave.
   *
   * @param text its sentence or its plan
   * @param outcomes for each table that it wrote
   */
  public record Result(
      List<String> columns,
      List<List<@Nullable String>> rows,
      String text,
      List<Outcome> outcomes,
      @Nullable Long consumed) {}

  private final Catalog.Site site;
  private final boolean ownsHome;
  private final List<String> notices = new CopyOnWriteArrayList<>();
  private final Session session;

  /** With a new home directory, which closing removes. */
  public SqlSession() {
    this(new Catalog.Site(Scratch.create("sql"), null), true);
  }

  /** With the catalog of another session or of a {@link Cli}, or a shared one. */
  public SqlSession(Catalog.Site site) {
    this(site, false);
  }

  private SqlSession(Catalog.Site site, boolean ownsHome) {
    this.site = site;
    this.ownsHome = ownsHome;
    this.session = new Session(site, new Configuration(), notices::add);
  }

  public Catalog.Site site() {
    return site;
  }

  public Session session() {
    return session;
  }

  public List<String> notices() {
    return notices;
  }

  /** Makes a database a location under its own name, and the current one. */
  public void use(TestDatabase database) {
    run(
        "CREATE LOCATION IF NOT EXISTS %1$s WITH (SOURCE = POSTGRES, URL = '%2$s'); USE LOCATION %1$s"
            .formatted(database.name(), database.address()));
  }

  /** Runs a script, and returns the result of its last statement. */
  public Result run(String script) {
    List<Result> results = runAll(script);
    return results.get(results.size() - 1);
  }

  /** Runs a script, and returns the result of each statement. */
  public List<Result> runAll(String script) {
    Script statements = new Script(script);
    List<Result> results = new ArrayList<>();
    for (Script.Entry entry = statements.next(); entry != null; entry = statements.next()) {
      Recorder recorder = new Recorder();
      session.execute(entry.statement(), recorder);
      results.add(requireNonNull(recorder.result));
    }
    return results;
  }

  /** Returns the last statement's rows, each as its values with {@code |} between them. */
  public List<String> lines(String script) {
    return run(script).rows().stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
        .toList();
  }

  @Override
  public void close() {
    session.close();
    if (ownsHome) {
      Scratch.delete(site.home());
    }
  }

  private static final class Recorder implements Output {
    private @Nullable Result result;

    @Override
    public void rows(List<Column> columns, Iterator<List<@Nullable String>> rows) {
      List<List<@Nullable String>> all = new ArrayList<>();
      rows.forEachRemaining(all::add);
      result = new Result(columns.stream().map(Column::name).toList(), all, "", List.of(), null);
    }

    @Override
    public void plan(String text) {
      done(text);
    }

    @Override
    public void changed(List<Map.Entry<String, Outcome>> tables, @Nullable Long consumed) {
      result =
          new Result(
              List.of(),
              List.of(),
              "",
              tables.stream().map(Map.Entry::getValue).toList(),
              consumed);
    }

    @Override
    public void done(String message) {
      result = new Result(List.of(), List.of(), message, List.of(), null);
    }
  }
}
