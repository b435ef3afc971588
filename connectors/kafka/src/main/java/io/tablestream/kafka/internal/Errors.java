package io.tablestream.kafka.internal;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Certificates;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Sorts Kafka's errors into those that a retry may cure and those that need a person. */
final class Errors {
  private static final String MEND = "Mend that, and run again. Nothing is lost.";

  private Errors() {}

  /** Returns the failure for an error, with a message that starts with {@code what}. */
  static TableStreamException explain(Throwable wrapped, String what, ClientSettings settings) {
    if (ExceptionUtils.findThrowable(wrapped, InterruptException.class).isPresent()) {
      Thread.currentThread().interrupt();
      return new Retry("The task was stopped.", wrapped);
    }
    Throwable error =
        ExceptionUtils.findThrowable(wrapped, ApiException.class)
            .map(Throwable.class::cast)
            .orElse(wrapped);
    String words = what + ": " + settings.hide(error.getMessage()).replaceFirst("\\.?\\s*$", ".");
    if (error instanceof AuthenticationException) {
      return notAdmitted(error, what, words);
    }
    if (error instanceof AuthorizationException) {
      return new Fatal(
          what + ": the user lacks a right on " + subject(error) + ".",
          "Grant it with kafka-acls.sh, and run again. Nothing is lost. A source needs Read on its"
              + " topics. A target needs Create, Read, Write and DescribeConfigs on its topics,"
              + " Delete on those of TableStream, and Write on its transactional id.",
          error);
    }
    if (error instanceof UnsupportedVersionException) {
      return new Fatal(words, "Upgrade the brokers.", error);
    }
    if (error instanceof TimeoutException) {
      return new Retry(
          what
              + ": it does not answer in time. If that stays so, check security.protocol, and that"
              + " the brokers' advertised.listeners can be reached from here.",
          error);
    }
    if (error instanceof RetriableException
        || error instanceof ApplicationRecoverableException
        || error instanceof TransactionAbortableException
        || error instanceof TransactionAbortedException
        || error instanceof OutOfOrderSequenceException
        || error instanceof InvalidTxnStateException
        || error instanceof UnknownServerException
        || !(error instanceof ApiException)) {
      return new Retry(words, error);
    }
    return new Fatal(words, MEND, error);
  }

  private static Fatal notAdmitted(Throwable error, String what, String words) {
    if (error instanceof SaslAuthenticationException) {
      return new Fatal(
          what + ": it does not accept the user.",
          "Check the user, the password and sasl.mechanism.",
          error);
    }
    if (!(error instanceof SslAuthenticationException)) {
      return new Fatal(words, "Check security.protocol and sasl.mechanism.", error);
    }
    Fatal refusal = Certificates.refusal(error, what, "ssl.truststore.certificates=${file:ca.pem}");
    if (refusal != null) {
      return refusal;
    }
    return new Fatal(
        what + ": the TLS handshake failed: " + error.getCause(),
        "If it wants a certificate from the client, set ssl.keystore.location.",
        error);
  }

  private static String subject(Throwable error) {
    if (error instanceof TopicAuthorizationException topics
        && !topics.unauthorizedTopics().isEmpty()) {
      return "the topic " + String.join(", ", topics.unauthorizedTopics());
    }
    if (error instanceof TransactionalIdAuthorizationException) {
      return "the transactional id";
    }
    return error instanceof ClusterAuthorizationException ? "the cluster" : "it";
  }
}
