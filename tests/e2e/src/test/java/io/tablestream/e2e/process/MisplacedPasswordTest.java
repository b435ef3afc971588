package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableStreamException;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A slip of the hand is answered by an error that does not repeat the password. */
class MisplacedPasswordTest {
  private static final String SECRET = "s3cr";
  private static final String HOST = "127.0.0.1:" + PostgresServer.source().port();

  /** Spells out HOST and PW, and ADDRESS, which is well formed. */
  private static String spelled(String text) {
    return text.replace("ADDRESS", "postgresql://app:PW@HOST/postgres")
        .replace("HOST", HOST)
        .replace("PW", SECRET + "et");
  }

  private static void assertRefusedInSecret(SoftAssertions all, String... arguments) {
    Exit exit =
        Command.run(
            Stream.concat(Stream.of(arguments), Stream.of("--verbose"))
                .map(MisplacedPasswordTest::spelled)
                .toArray(String[]::new));
    all.assertThat(exit.code()).as("%s", List.of(arguments)).isPositive();
    all.assertThat(exit.toString().lines().filter(line -> line.contains(SECRET)))
        .as("%s", List.of(arguments))
        .isEmpty();
  }

  @Test
  void inAnAddressThatIsMiswritten() {
    SoftAssertions all = new SoftAssertions();
    for (String address :
        List.of(
            "app:PW@HOST/postgres",
            "postgresql:/app:PW@HOST/postgres",
            "postgresql//app:PW@HOST/postgres",
            "postgre://app:PW@HOST/postgres",
            "postgresql://app:PW",
            "postgresql://app:PW?x@HOST/postgres",
            "postgresql://app:a PW@HOST/absent",
            "postgresql://app:${PW@HOST/postgres",
            "postgresql://postgres@HOST/postgres&password=PW",
            "postgresql://postgres@HOST/postgres;password=PW",
            "postgresql://postgres@HOST/postgres?sslmode=disable?password=PW",
            "postgresql://postgres@HOST/postgres?user=app;password=PW",
            "postgresql://app@HOST/postgres?password=PW&connectTimeout=x",
            "postgresql://app@HOST/postgres?password=PW&sslmode=x",
            "postgresql://app@HOST/postgres?Password=PW",
            "host=127.0.0.1 user=app password=PW",
            "mongodb://app:PW@HOST/db?connectTimeoutMS=x&w=-&tls=maybe&authMechanism=x",
            "kafka://HOST?security.protocol=SASL_PLAINTEXT&sasl.mechanism=PLAIN&sasl.jaas.config=x required password PW;")) {
      assertRefusedInSecret(all, "check", "--from", address, "--to", address, "--tables=t");
      assertRefusedInSecret(all, "compare", "--from", address, "--to", address, "--tables=t");
    }
    all.assertAll();
  }

  @Test
  void inAnAddressThatStandsWhereNoneBelongs() {
    SoftAssertions all = new SoftAssertions();
    assertRefusedInSecret(all, "ADDRESS");
    assertRefusedInSecret(all, "status", "--to=ADDRESS", "--to=ADDRESS");
    assertRefusedInSecret(all, "status", "--to=ADDRESS", "postgresql://app:a PW@HOST/postgres");
    assertRefusedInSecret(all, "status", "--to=ADDRESS", "--password", "PW");
    assertRefusedInSecret(all, "status", "--to=ADDRESS", "--password=a PW");
    assertRefusedInSecret(all, "sql", "-f", "ADDRESS");
    for (String option :
        List.of("--form", "--tables", "--name", "--interval", "--start", "--strategy", "-D")) {
      assertRefusedInSecret(
          all, "check", "--from=ADDRESS", "--to=ADDRESS", "--tables=t", option, "ADDRESS");
    }
    all.assertAll();
  }

  @Test
  void inAFileOfSettings(@TempDir Path directory) throws IOException {
    SoftAssertions all = new SoftAssertions();
    for (String line :
        List.of(
            "from: ADDRESS",
            "from: 'ADDRESS",
            "from: ADDRESS: x",
            "from:ADDRESS",
            "from ADDRESS",
            "\tfrom: ADDRESS",
            "form: ADDRESS",
            "from: [ADDRESS, ADDRESS]",
            "from: {url: 'ADDRESS'}",
            "from: ADDRESS\nfrom: ADDRESS",
            "from: ADDRESS\npassword: PW",
            "from: ADDRESS\npassword: *PW",
            "from: ADDRESS\nname: ADDRESS",
            "from: ADDRESS\nparallelism: ADDRESS")) {
      Path file = directory.resolve("shop.yaml");
      Files.writeString(file, spelled(line + "\nto: ADDRESS\ntables: [t]\n"));
      assertRefusedInSecret(all, "check", "-f", file.toString());
    }
    all.assertAll();
  }

  @Test
  void inAStatement() {
    SoftAssertions all = new SoftAssertions();
    try (SqlSession sql = new SqlSession()) {
      for (String statement :
          List.of(
              "CREATE LOCATION a WITH (SOURCE = POSTGRES URL = 'ADDRESS')",
              "CREATE LOCATION a WITH (SOURCE = POSTGRES, URL 'ADDRESS')",
              "CREATE LOCATION a WITH (SOURCE = POSTGRES, URL = 'ADDRESS)",
              "CREATE LOCATION a WITH (SOURCE = POSTGRES, URL = ADDRESS)",
              "CREATE LOCATION a WITH (SOURCE = POSTGRES, URL = \"ADDRESS\" x)",
              "CREATE LOCATION a WITH (SOURCE = POSTGRES, URL = 'postgresql://app:a'PW@HOST/db')",
              "CREATE LOCATION a WITH (SOURCE = 'ADDRESS')",
              "CREATE LOCATION a WITH (SOURCE = MYSQL, URL = 'ADDRESS')",
              "CREATE LOCATION a WITH (SOURCE = POSTGRES, URL = 'ADDRESS', PASSWORD = 'PW')",
              "CREATE LOCATION a WITH (SOURCE = POSTGRES, PASSWORD 'PW')",
              "CREATE LOCATON a WITH (SOURCE = POSTGRES, URL = 'ADDRESS')",
              "CREATE LOCATION 'ADDRESS'",
              "USE LOCATION \"ADDRESS\"",
              "CREATE LOCATION b WITH (SOURCE = POSTGRES, URL = 'ADDRESS'); SELECT * FROM b.public.t")) {
        StringWriter shown = new StringWriter();
        try {
          sql.run(spelled(statement));
        } catch (TableStreamException e) {
          e.printStackTrace(new PrintWriter(shown));
        }
        assertThat(shown.toString()).as(statement).isNotEmpty();
        all.assertThat(shown.toString().lines().filter(line -> line.contains(SECRET)))
            .as(statement)
            .isEmpty();
      }
    }
    all.assertAll();
  }
}
