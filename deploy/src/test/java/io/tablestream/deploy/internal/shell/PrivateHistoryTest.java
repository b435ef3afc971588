package io.tablestream.deploy.internal.shell;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrivateHistoryTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "URL = 'postgresql://app:hunter2@db/shop'",
        "URL = 'postgresql://app:hunter 2@db/shop'",
        "URL = 'postgresql://app:hun''ter2@db/shop'",
        "URL = 'postgresql://app:hun'ter2@db/shop'",
        "URL = 'app:hunter2@db/shop'",
        "URL = 'postgresql://${env:USER}:hunter2@db/shop'",
        "URL = 'postgresql://app:${env:HALF}hunter2@db/shop'",
        "URL = 'jdbc:postgresql://db/shop?sslpassword=hunter2'",
        "WITH ('connector' = 'jdbc', 'PASSWORD' = 'hunter2')",
        "SET 's3.secret-key' = 'hunter2'"
      })
  void whatMayHoldAPasswordIsNotSaved(String text) {
    assertThat(PrivateHistory.mayHoldPassword(text)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "URL = 'jdbc:postgresql://app@db:5432/shop'",
        "URL = 'postgresql://app:${env:SHOP_PASSWORD}@db/shop'",
        "URL = 'postgresql://db/shop?password=${file:/run/secrets/shop}'",
        "VALUES ('12:00', 'ann@example.com')"
      })
  void aReferenceOrAPlainAddressIsSaved(String text) {
    assertThat(PrivateHistory.mayHoldPassword(text)).isFalse();
  }
}
