package io.tablestream.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          mysql://app:p@ss@db/shop                                   | mysql://app:***@db/shop
          mysql://app:${env:P}@db/shop                               | mysql://app:${env:P}@db/shop
          kafka://a?ssl.key.password=x&prefix=p                      | kafka://a?ssl.key.password=***&prefix=p
          kafka://a?sasl.jaas.config=M required password='x y';&a=1  | kafka://a?sasl.jaas.config=***&a=1
          kafka://a?sasl.jaas.config=${file:jaas.conf}               | kafka://a?sasl.jaas.config=${file:jaas.conf}
          kafka://a?ssl.keystore.key=-----BEGIN KEY----- x           | kafka://a?ssl.keystore.key=***
          kafka://a?sasl.oauthbearer.client.credentials.client.secret=x | kafka://a?sasl.oauthbearer.client.credentials.client.secret=***
          """)
  void aSecretIsHiddenAndAReferenceIsNot(String text, String shown) {
    assertThat(Secrets.hide(text)).isEqualTo(shown);
  }
}
