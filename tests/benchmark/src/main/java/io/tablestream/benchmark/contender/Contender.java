package io.tablestream.benchmark.contender;

/** TableStream or a reference. Its times include its start-up. */
public interface Contender {
  String name();

  /** Fetches what it needs, before anything is timed. */
  default void install() {}

  /** Whether {@code --slow-runs} applies to it. */
  default boolean isSlow() {
    return false;
  }
}
