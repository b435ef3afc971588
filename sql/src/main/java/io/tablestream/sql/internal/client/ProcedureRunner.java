package io.tablestream.sql.internal.client;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.TableReport;
import io.tablestream.jobs.internal.Environments;
import io.tablestream.jobs.internal.compare.CompareJob;
import io.tablestream.jobs.internal.compare.Planning;
import io.tablestream.jobs.internal.compare.Request;
import io.tablestream.jobs.internal.compare.Sentences;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.connector.StatementFailure;
import io.tablestream.sql.internal.engine.Engine;
import io.tablestream.sql.internal.session.Session;
import io.tablestream.sql.internal.syntax.Script;
import io.tablestream.sql.internal.syntax.Statement;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one session behind a catalog's procedures, on the cluster of the client that first calls. */
final class ProcedureRunner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ProcedureRunner.class);

  private final Catalog.Site site;
  private final ClassLoader loader;
  private @Nullable Engine engine;
  private @Nullable Session session;
  private volatile ProcedureOutput lines = new ProcedureOutput();

  ProcedureRunner(Catalog.Site site, ClassLoader loader) {
    this.loader = loader;
    this.site = site;
  }

  /** Runs statements until one fails. Those before it stay done. */
  String[] execute(ProcedureContext context, String text) {
    return run(
        context,
        (started, out) -> {
          Script script = new Script(text);
          int done = 0;
          String line = "";
          try {
            for (Script.Entry entry = script.next(); entry != null; entry = script.next()) {
              line = "Line " + entry.line() + ": ";
              if (entry.statement() instanceof Statement.Follow follow && follow.limit() == null) {
                throw new Fatal(
                    "A procedure returns its rows at its end, and this query has none.",
                    "Add a LIMIT after EMIT CHANGES, or run it in 'tablestream sql'.");
              }
              started.execute(entry.statement(), out);
              line = "";
              done++;
            }
          } catch (TableStreamException e) {
            String before =
                done == 0
                    ? ""
                    : "Statement %d has failed, and those before it are done. ".formatted(done + 1);
            throw new StatementFailure(
                before
                    + (done == 0 || String.valueOf(e.getMessage()).startsWith("Line ") ? "" : line),
                e);
          }
        });
  }

  String[] compare(ProcedureContext context, CompareArguments arguments) {
    return run(
        context,
        (started, out) -> {
          Request request;
          try (Catalog catalog = site.open(this::notice)) {
            request = arguments.request(catalog);
          }
          List<Difference> first = new ArrayList<>();
          List<TableReport> reports =
              CompareJob.run(
                  Planning.plan(request, this::notice),
                  requireNonNull(engine).environment(new Configuration()),
                  this::notice,
                  first::add);
          Sentences.of(reports, first, request.repairs()).forEach(out::done);
        });
  }

  String[] maintain(ProcedureContext context) {
    return run(context, (started, out) -> started.maintain(out::done));
  }

  private synchronized String[] run(
      ProcedureContext context, BiConsumer<Session, ProcedureOutput> work) {
    lines = new ProcedureOutput();
    // The session's planner outlives the statement's class loader, so it takes the catalog's.
    try (TemporaryClassLoaderContext unused = TemporaryClassLoaderContext.of(loader)) {
      if (session == null) {
        engine = new Engine(cluster(context), new Configuration());
        session = new Session(site, engine, this::notice);
        session.runJobTables();
      }
      Session started = session;
      return StatementFailure.plainly(
          () -> {
            work.accept(started, lines);
            return lines.all();
          });
    }
  }

  private void notice(String notice) {
    LOG.warn("{}", notice);
    lines.done(notice);
  }

  /** Returns the client's options, without those that are meant for its own next job. */
  private static Configuration cluster(ProcedureContext context) {
    Configuration options = Environments.configuration(context.getExecutionEnvironment());
    options.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
    options.removeConfig(PipelineOptions.NAME);
    options.removeConfig(ExecutionOptions.RUNTIME_MODE);
    options.keySet().stream().filter(key -> key.startsWith("table.")).forEach(options::removeKey);

    // A jar from ADD JAR is listed only for the jobs that Flink's planner submits.
    CodeSource source = ProcedureRunner.class.getProtectionDomain().getCodeSource();
    if (source != null
        && !ProcedureRunner.class.getClassLoader().equals(Configuration.class.getClassLoader())) {
      Set<String> jars =
          new LinkedHashSet<>(options.getOptional(PipelineOptions.JARS).orElse(List.of()));
      jars.add(source.getLocation().toString());
      options.set(PipelineOptions.JARS, List.copyOf(jars));
    }
    return options;
  }

  @Override
  public synchronized void close() {
    if (session != null) {
      session.close();
      session = null;
    }
  }
}
