package io.tablestream.e2e.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import io.tablestream.sql.internal.session.Output;
import io.tablestream.sql.internal.syntax.Script;
import io.tablestream.testkit.SqlSession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A query with EMIT CHANGES, on another thread. Closing it is Ctrl-C, which must be no failure. */
final class Followed implements Output, AutoCloseable {
  private final SqlSession sql;
  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final List<String> expected = new ArrayList<>();
  private final CompletableFuture<Void> ended;
  private volatile boolean begun;

  /** Returns once the statement has begun. */
  Followed(SqlSession sql, String query) {
    this.sql = sql;
    this.ended =
        CompletableFuture.runAsync(
            () -> sql.session().execute(new Script(query).next().statement(), this),
            task -> new Thread(task).start());
    until(() -> begun);
  }

  /** Waits until these rows have followed those that were awaited before. */
  void awaitRows(String... next) {
    expected.addAll(List.of(next));
    until(() -> lines.size() >= expected.size());
    assertThat(lines).isEqualTo(expected);
  }

  private void until(Callable<Boolean> condition) {
    await().atMost(Duration.ofMinutes(1)).until(() -> ended.isDone() || condition.call());
    ended.getNow(null);
  }

  @Override
  public void rows(List<Column> columns, Iterator<List<String>> rows) {
    begun = true;
    rows.forEachRemaining(
        row -> lines.add(row.stream().map(String::valueOf).collect(joining("|"))));
  }

  @Override
  public void plan(String text) {
    throw new AssertionError(text);
  }

  @Override
  public void changed(List<Map.Entry<String, Outcome>> tables, Long consumed) {
    throw new AssertionError(tables);
  }

  @Override
  public void done(String message) {
    throw new AssertionError(message);
  }

  @Override
  public void close() {
    sql.session().cancel();
    ended.orTimeout(1, TimeUnit.MINUTES).join();
  }
}
