package io.tablestream.jobs;

import io.tablestream.TableName;
import java.io.Serializable;
import org.apache.flink.annotation.Public;

/**
 * What a {@link Comparison} has found in one table: how many rows there are of each {@link
 * Difference.Type}, and how many need no change. Only TableStream implements this interface. Two
 * are equal if their values are; {@code toString} is for people, and may change.
 */
@Public
public interface TableReport extends Serializable {
  /** Returns the target table. */
  TableName table();

  /** Returns how many rows the target lacks. */
  long inserts();

  /** Returns how many rows it has with other values. */
  long updates();

  /** Returns how many of its rows the input lacks. */
  long deletes();

  /** Returns how many of its rows repeat the key of another. */
  long duplicates();

  /** Returns how many rows are equal. */
  long unchanged();

  /** Returns how many rows were read out of both sides. The others were hashed where they stand. */
  long fetched();

  /** Returns whether it was compared as of a running replication's position. */
  boolean live();

  /** Returns how many rows differ, in any way. */
  default long differences() {
    return inserts() + updates() + deletes() + duplicates();
  }
}
