package io.tablestream.sql.internal.connector;

import io.tablestream.TableStreamException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A failure of ours without its causes, since Flink's SQL client shows only the last of them. */
public final class StatementFailure extends TableStreamException {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(StatementFailure.class);

  private final boolean retryable;

  public StatementFailure(String before, TableStreamException failure) {
    super(before + failure.getMessage(), null);
    this.retryable = failure.isRetryable();
    if (failure.getCause() != null) {
      LOG.info("A statement has failed.", failure);
    }
  }

  /** Does some work of a client's statement. */
  public static <T> T plainly(Supplier<T> work) {
    try {
      return work.get();
    } catch (TableStreamException e) {
      throw e.getCause() == null ? e : new StatementFailure("", e);
    }
  }

  @Override
  public boolean isRetryable() {
    return retryable;
  }
}
