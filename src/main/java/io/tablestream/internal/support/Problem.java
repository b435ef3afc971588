package io.tablestream.internal.support;

import java.io.Serializable;

/**
 * Something that keeps a replication from running.
 *
 * @param cause the object and what is wrong with it
 * @param remedy what to do, as a statement where there is one
 */
public record Problem(String cause, String remedy) implements Serializable {
  /** What stands between a cause and its remedy in a message. */
  public static final String BEFORE_REMEDY = "\n  Remedy: ";

  @Override
  public String toString() {
    return cause + BEFORE_REMEDY + remedy.replace("\n", "\n    ");
  }
}
