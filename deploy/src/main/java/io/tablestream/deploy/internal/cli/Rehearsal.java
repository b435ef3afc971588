package io.tablestream.deploy.internal.cli;

import io.tablestream.deploy.internal.launcher.LambdaList;
import io.tablestream.deploy.internal.print.Format;
import io.tablestream.deploy.internal.print.Printer;
import io.tablestream.deploy.internal.script.Runner;
import io.tablestream.deploy.internal.script.ScriptText;
import io.tablestream.jobs.internal.Environments;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.session.Session;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.ZipFile;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.FileUtils;

/**
 * A trivial job with a source, a shuffle, a sink and checkpoints, a command and a few statements.
 * The launcher notes which classes they load, and puts those into its class-data archive. The
 * argument names the file that gets the lambdas of what needs a server to run.
 */
public final class Rehearsal {
  private static final String STATEMENTS =
      """
      CREATE TABLE t (id INT PRIMARY KEY, s STRING, n DECIMAL(9, 2), made TIMESTAMP);
      INSERT INTO t VALUES (1, 'a', 2.5, TIMESTAMP '2000-01-01 00:00:00');
      SELECT a.s, COUNT(*), SUM(b.n + 1), MAX(b.made) FROM t a JOIN t b ON a.id = b.id
      WHERE UPPER(a.s) != 'B' GROUP BY a.s ORDER BY 1 LIMIT 5;
      """;

  private static final List<String> UNREHEARSED =
      List.of(
          "io/tablestream/",
          "org/postgresql/",
          "org/apache/flink/streaming/api/connector/sink2/",
          "org/apache/flink/streaming/runtime/operators/sink/",
          "org/apache/flink/streaming/runtime/translators/Sink");

  private Rehearsal() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment flink = Environments.plain(new Configuration()).setParallelism(2);
    flink.enableCheckpointing(100);
    flink.fromSequence(1, 1000).keyBy(number -> number % 2).sinkTo(new DiscardingSink<>());
    flink.execute("rehearsal");
    runStatements();
    TableStreamCommand.execute(
        new String[] {"replicate", "--help"},
        Writer.nullWriter(),
        new PrintWriter(Writer.nullWriter()));
    Files.write(Path.of(args[0]), loadWhatNeedsAServer());
  }

  /** Returns the lambdas of those classes. */
  private static List<String> loadWhatNeedsAServer() throws IOException {
    List<String> lambdas = new ArrayList<>();
    for (String path : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      try (JarFile jar = new JarFile(new File(path), false, ZipFile.OPEN_READ, Runtime.version())) {
        for (JarEntry entry : jar.versionedStream().toList()) {
          String name = entry.getName();
          if (name.endsWith(".class")
              && UNREHEARSED.stream().anyMatch(name::startsWith)
              && load(name)) {
            lambdas.addAll(LambdaList.of(jar.getInputStream(entry)));
          }
        }
      }
    }
    return lambdas;
  }

  private static boolean load(String file) {
    try {
      Class.forName(
          file.substring(0, file.lastIndexOf('.')).replace('/', '.'),
          false,
          Rehearsal.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException | LinkageError optional) {
      System.err.println("Left out: " + optional);
      return false;
    }
  }

  /** If they fail, the archive only lacks their classes. */
  private static void runStatements() throws IOException {
    Path home = Files.createTempDirectory("tablestream-rehearsal-");
    Consumer<String> log = System.err::println;
    try (Session session = new Session(new Catalog.Site(home, null), new Configuration(), log)) {
      session.warmUp();
      Printer nowhere = new Printer(Format.TABLE, Writer.nullWriter(), log);
      new Runner(session, nowhere, (message, failure) -> log.accept(message))
          .run(new ScriptText(null, STATEMENTS));
    } finally {
      FileUtils.deleteDirectoryQuietly(home.toFile());
    }
  }
}
