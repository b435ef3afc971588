package io.tablestream.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.Address;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnknownProducerIdException;
import org.junit.jupiter.api.Test;

class ErrorsTest {
  private static boolean isRetried(KafkaException error) {
    try (Brokers brokers = new Brokers(new Address("kafka://127.0.0.1"))) {
      return brokers
          .explain(new KafkaException("In an error state", error), "commit")
          .isRetryable();
    }
  }

  @Test
  void whatANewProducerCuresIsRetriedAndNothingElse() {
    assertThat(
            new KafkaException[] {
              new ProducerFencedException(""),
              new InvalidPidMappingException(""),
              new TimeoutException(""),
              new OutOfOrderSequenceException(""),
              new UnknownProducerIdException(""),
              new TransactionAbortedException()
            })
        .allMatch(ErrorsTest::isRetried);
    assertThat(
            new KafkaException[] {
              new TransactionalIdAuthorizationException(""), new InvalidTopicException("")
            })
        .noneMatch(ErrorsTest::isRetried);
  }
}
