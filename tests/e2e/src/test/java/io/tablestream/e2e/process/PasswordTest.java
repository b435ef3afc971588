package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static io.tablestream.e2e.process.Messages.assertPlain;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Passwords reach the server from wherever they stand, and reach nothing else. */
class PasswordTest {
  /** What outputs are searched for. No encoding changes it. */
  private static final String SECRET = "s3cret";

  private static final String PASSWORD = "a@b:c/d%41 e?f&g#h+$1\\" + SECRET;

  @AutoClose private final Cli cli = new Cli();
  @AutoClose private final Shop shop = new Shop();

  private final String reader = newSuperuser(shop.source);
  private final String writer = newSuperuser(shop.target);

  @Test
  void aWrongPasswordGivesOneMessageAndIsNotShownEvenInAStackTrace() {
    shop.from = shop.source.address(reader, "wrong@" + SECRET);

    Exit plain = cli.run(shop.arguments("replicate"));
    Exit verbose = cli.run(shop.arguments("replicate", "--verbose")).assertCode(2);

    assertOneError(
        plain, "Cannot connect to the source " + reader + "@", "password authentication");
    assertThat(verbose.stderr()).contains("\tat io.tablestream");
    assertThat(plain + "\n" + verbose + cli.log()).doesNotContain(SECRET);
    shop.assertUntouched();
  }

  @Test
  void aMissingPasswordSaysWhereOneMayStand() {
    shop.to = asUser(shop.target, writer);

    assertOneError(shop.once(), "Cannot connect to the target", "password", "PGPASSWORD");
  }

  @Test
  void anyPasswordMayComeFromAVariableOrAFile() throws IOException {
    Files.writeString(cli.workingDirectory().resolve("secret.txt"), PASSWORD + "\n");
    shop.from = asUser(shop.source, reader + ":${env:SHOP_PASSWORD}");
    shop.to = asUser(shop.target, writer + ":${file:secret.txt}");

    assertReplicatesInSecret(cli.env("SHOP_PASSWORD", PASSWORD));
  }

  @Test
  @Tag("soak")
  void anyPasswordMayComeFromPgpasswordOrStandEncodedInTheAddress() {
    shop.from = asUser(shop.source, reader);
    shop.to = shop.target.address(writer, PASSWORD);

    assertReplicatesInSecret(cli.env("PGPASSWORD", PASSWORD));
  }

  private void assertReplicatesInSecret(Cli user) {
    Exit exit = user.run(shop.arguments("replicate", "--once", "--verbose")).assertSuccess();

    shop.assertCopied();
    assertPlain(exit.stderr());
    assertThat(user.log()).isNotEmpty();
    assertThat(exit + user.log() + shop.target.rows("TABLE _tablestream.progress"))
        .doesNotContain(SECRET);
    assertThat(user.temporaryDirectory()).isEmptyDirectory();
  }

  private static String newSuperuser(TestDatabase database) {
    String role = Shop.newRole(database, PASSWORD);
    database.execute("ALTER ROLE " + role + " SUPERUSER");
    return role;
  }

  private static String asUser(TestDatabase database, String user) {
    return database.address().replace("//postgres@", "//" + user + "@");
  }
}
