package io.tablestream.internal.spi;

import java.io.Serializable;

/** How a job was started, which decides the words of a {@link Remedy}. */
public sealed interface Caller extends Serializable {
  Caller COMMAND = new ByCommand();

  /** By {@code replicate}, or by the Java API, whose methods are named like its options. */
  record ByCommand() implements Caller {}

  /**
   * By a statement. Both parts end a sentence.
   *
   * @param reload how to load the rows again, as in "run ALTER CDC TABLE t RELOAD"
   * @param rename how to run a second job beside this one
   */
  record InSql(String reload, String rename) implements Caller {}
}
