package io.tablestream.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
  private static final String AWKWARD = "a@b:c/d%41 e?f&g=h#i+$1\\ü";

  @TempDir private Path directory;

  @Test
  void aServersAddressIsSplitIntoItsParts() {
    Endpoint endpoint =
        new Address(" postgresql://app:pw@db1:5433/my%20shop?sslmode=require&ssl ").endpoint();

    assertThat(endpoint)
        .isEqualTo(
            new Endpoint(
                "db1:5433",
                "my shop",
                Map.of("user", "app", "password", "pw", "sslmode", "require", "ssl", ""),
                Duration.ofMinutes(1)));
  }

  @Test
  void theTimeoutIsOursAndReachesNoDriver() {
    Endpoint endpoint = new Address("mysql://h/d?timeout=5s").endpoint();

    assertThat(endpoint).isEqualTo(new Endpoint("h", "d", Map.of(), Duration.ofSeconds(5)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "30", "0s", "1999ms", "61min", "rest-of-a-password"})
  void aTimeoutThatIsNoTimeInRangeIsRefusedAndNotShown(String timeout) {
    assertThatThrownBy(() -> new Address("mysql://h/d?timeout=" + timeout).endpoint())
        .hasMessageContaining("The timeout in a mysql address is no time from 2s to 1h.")
        .hasMessageNotContaining("password");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql://h/d", "PostgreSQL://h/d", "jdbc:postgresql://h/d"})
  void theSchemeIgnoresLetterCaseAndJdbc(String text) {
    assertThat(new Address(text).scheme()).isEqualTo("postgresql");
  }

  @ParameterizedTest
  @ValueSource(strings = {"db1", "db_1.example.com:5432", "[::1]:5432", "db1:1,db2:2"})
  void hostsAreKeptAsWritten(String hosts) {
    assertThat(new Address("postgresql://" + hosts).endpoint())
        .isEqualTo(new Endpoint(hosts, "", Map.of(), Duration.ofMinutes(1)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a@b", "a:b", "a/b", "100%", "a+b", "a#b", "a&b=c", "a@b:1/c"})
  void mostCharactersOfAPasswordNeedNoEncoding(String password) {
    assertThat(password("postgresql://app:" + password + "@db1/shop")).isEqualTo(password);
  }

  @Test
  void anEmptyAddressIsCalledThat() {
    assertThatThrownBy(new Address(" ")::scheme).hasMessageContaining("An address is empty");
  }

  @Test
  void anyPasswordCanBeEncoded() {
    assertThat(password("postgresql://app:" + Endpoint.encode(AWKWARD) + "@db1/shop"))
        .isEqualTo(AWKWARD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql://app:REF@db1/shop", "postgresql://db1/shop?password=REF"})
  void aPasswordFromAFileIsTakenAsItIsWithoutItsLineEnd(String outline) throws IOException {
    assertThat(password(outline.replace("REF", reference(AWKWARD + "\r\n")))).isEqualTo(AWKWARD);
  }

  @Test
  void aReferenceMayStandForTheHostOrTheWholeAddress() throws IOException {
    assertThat(new Address("postgresql://app@" + reference("db1:1") + "/shop").endpoint())
        .hasToString("app@db1:1/shop");
    assertThat(new Address(reference("postgresql://app:pw@db2/shop\n")).endpoint())
        .hasToString("app@db2/shop");
  }

  @Test
  void aReferenceIsResolvedAnewAtEachUse() throws IOException {
    Address address = new Address("postgresql://app:" + reference("old") + "@db1/shop");
    assertThat(address.endpoint().parameters()).containsEntry("password", "old");

    reference("new");

    assertThat(address.endpoint().parameters()).containsEntry("password", "new");
  }

  @Test
  void aFilesPathIsKeptAsWritten() {
    assertThat(new Address("duckdb:/data/a@b?c%41.duckdb").path())
        .isEqualTo("/data/a@b?c%41.duckdb");
    assertThat(new Address("duckdb:${env:PATH}").path()).isEqualTo(System.getenv("PATH"));
  }

  @ParameterizedTest
  @CsvSource({
    "${env:TABLESTREAM_UNSET}, The environment variable TABLESTREAM_UNSET",
    "${file:/no/such/file}, The file /no/such/file"
  })
  void aReferenceToNothingIsNamed(String reference, String expected) {
    assertThatThrownBy(() -> password("postgresql://app:" + reference + "@db1/shop"))
        .isInstanceOf(Fatal.class)
        .hasMessageStartingWith(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "//app:s3cret@db1/shop",
        "postgresql:app:s3cret@db1/shop",
        "postgresql://app:s3cret",
        "postgresql://app:s3cret@/shop",
        "postgresql://app:s3cret@db1:65536/shop",
        "postgresql://app:12?s3cret@db1/shop",
        "postgresql://app:x@s3cret?a=b@db1/shop",
        "postgresql://app:12/s3cret?a=b@db1/shop"
      })
  void aMalformedAddressIsRefusedWithoutBeingShown(String text) {
    assertThatThrownBy(() -> new Address(text).endpoint())
        .isInstanceOf(Fatal.class)
        .hasMessageContaining("postgresql://user")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aParameterMayHoldAnAtSign() {
    assertThat(new Address("postgresql://db1/shop?user=app@corp&password=a@b").endpoint())
        .hasToString("app@corp@db1/shop");
  }

  @Test
  void noTextOfAnAddressHoldsItsPassword() {
    Address address = new Address("postgresql://app:s3cret@db1/shop?sslpassword=s3cret");

    assertThat(address + " " + address.endpoint()).doesNotContain("s3cret");
  }

  private static String password(String address) {
    return new Address(address).endpoint().parameters().get("password");
  }

  private String reference(String value) throws IOException {
    return "${file:" + Files.writeString(directory.resolve("value"), value) + "}";
  }
}
