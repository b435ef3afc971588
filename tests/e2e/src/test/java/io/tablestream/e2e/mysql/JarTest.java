package io.tablestream.e2e.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar for a cluster, beside only what a cluster has. */
class JarTest {
  private static final Path BUILD = Checkout.root().resolve("deploy/target");

  @Test
  void itLacksTheDriverSaysWhereToPutItAndThenReadsTheLog(@TempDir Path directory)
      throws IOException {
    try (ZipFile jar = new ZipFile(BUILD.resolve("tablestream.jar").toFile())) {
      assertThat(jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
          .noneMatch(
              name -> name.startsWith("com/mysql/") || name.startsWith("com/github/shyiko/"));
    }
    try (MySqlDatabase source = MySqlServer.shared().newDatabase()) {
      source.execute("CREATE TABLE t (id int)");

      assertThat(
              check(source, source.address(), directory, "mysql-(binlog-)?connector")
                  .assertCode(1)
                  .stdout())
          .contains("mysql-connector-j", "lib/")
          .endsWith("Found 1 problem.\n");
      check(source, "duckdb:copy.duckdb", directory, "mysql-binlog-connector").assertSuccess();
    }
  }

  private static Exit check(MySqlDatabase source, String to, Path directory, String without)
      throws IOException {
    String libraries =
        Stream.of(Files.readString(BUILD.resolve("classpath")).split(File.pathSeparator))
            .filter(jar -> !jar.matches(".*/(tablestream-|" + without + ")[^/]*"))
            .collect(joining(File.pathSeparator));
    return ChildProcess.start(
            new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    BUILD.resolve("tablestream.jar") + File.pathSeparator + libraries,
                    "io.tablestream.deploy.Main",
                    "check",
                    "--from=" + source.address(),
                    "--to=" + to,
                    "--tables=t")
                .directory(directory.toFile()))
        .awaitExit();
  }
}
