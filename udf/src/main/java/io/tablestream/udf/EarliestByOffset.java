package io.tablestream.udf;

import io.tablestream.udf.internal.ByOffset;
import org.apache.flink.annotation.PublicEvolving;

/**
 * {@code EARLIEST_BY_OFFSET(x [, ignoreNulls [, order ...]])}: the value of a group's first row, by
 * the rules of {@link LatestByOffset}.
 */
@PublicEvolving
public final class EarliestByOffset extends ByOffset {
  private static final long serialVersionUID = 1L;

  public EarliestByOffset() {
    super(End.EARLIEST);
  }
}
