package io.tablestream.jobs;

import io.tablestream.TableName;
import java.io.Serializable;
import org.apache.flink.annotation.PublicEvolving;

/**
 * What a {@link Comparison} has found in one table: how many rows there are of each {@link
 * Difference.Type}, and how many need no change.
 *
 * @param table the target table
 * @param fetched how many rows were read out of both sides; the others were hashed where they stand
 * @param live whether it was compared as of a running replication's position
 */
@PublicEvolving
public record TableReport(
    TableName table,
    long inserts,
    long updates,
    long deletes,
    long duplicates,
    long unchanged,
    long fetched,
    boolean live)
    implements Serializable {

  public long differences() {
    return inserts + updates + deletes + duplicates;
  }
}
