package io.tablestream.e2e.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The time-out of the tests of frozen connections, and what it must bring about. */
final class Frozen {
  static final String TIMEOUT = "timeout=3s";

  /** Generous for a busy machine, and well below the default, which would else pass too. */
  private static final Duration NOTICED_WITHIN = Duration.ofSeconds(30);

  private static final Pattern SILENCE =
      Pattern.compile("it (has not answered for 3 s|does not answer in time)\\.");

  private Frozen() {}

  /** Freezes something, and waits until the job says that it was silent. */
  static void assertNoticed(ReplicationJob job, List<String> notices, Runnable freeze) {
    notices.clear();
    assertSoon(
        () -> {
          freeze.run();
          MiniFlink.eventually(
              job.client(), () -> assertThat(notices).anyMatch(SILENCE.asPredicate()));
        });
  }

  static void assertFailsSoon(ThrowingCallable call) {
    assertSoon(() -> assertThatThrownBy(call).message().containsPattern(SILENCE));
  }

  static void assertSoon(Runnable work) {
    long start = System.nanoTime();
    work.run();
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(NOTICED_WITHIN);
  }
}
