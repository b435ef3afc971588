package io.tablestream.benchmark.rig;

import io.tablestream.testkit.TestDatabase;

/** Tables and their rows. Equal datasets make equal rows. */
public interface Dataset {
  /** The tables, as {@code --tables} takes them. */
  String pattern();

  /** The rows of each table, whose keys count from 1. */
  long rows();

  /** Creates the tables empty, with their keys. */
  void create(TestDatabase database);

  /** Creates the tables with their rows. */
  void fill(TestDatabase database);

  /** Has the log hold whole old rows, and keeps a vacuum from falling into some timings. */
  void makeSource(TestDatabase database);
}
