package io.tablestream.benchmark.contender;

import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Probe;
import io.tablestream.benchmark.rig.Trial;
import java.time.Duration;

/** A contender that can also apply changes. */
public interface Follower extends Loader {
  /** Leaves the target equal to a new source, and the source's log held from there. Not timed. */
  void loadAndPause(Trial trial);

  /**
   * Applies what was written since the pause.
   *
   * @param caughtUp for a contender that does not end by itself
   */
  Measurement catchUp(Trial trial, Probe caughtUp);

  /** Starts to apply changes until the trial ends. If it batches them, then at this interval. */
  void follow(Trial trial, Duration interval);

  /** Waits for changes that it may still be writing after the last one has become visible. */
  default void awaitRest(Trial trial) {}
}
