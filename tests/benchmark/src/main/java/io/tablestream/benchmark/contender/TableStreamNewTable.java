package io.tablestream.benchmark.contender;

import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Trial;

/**
 * TableStream's load into a table that it creates, where it may build the index last. The
 * references start with the index, so this is no like-for-like figure.
 */
public final class TableStreamNewTable implements Loader {
  @Override
  public String name() {
    return "tablestream-new-table";
  }

  @Override
  public Measurement load(Trial trial) {
    trial.target().sql().execute("DROP TABLE orders");
    return new TableStream().load(trial);
  }
}
