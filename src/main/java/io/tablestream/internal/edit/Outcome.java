package io.tablestream.internal.edit;

/**
 * How many rows an edit has changed.
 *
 * @param unmatched how many of a MERGE's source rows met no clause
 */
public record Outcome(long inserted, long updated, long deleted, long unmatched) {
  public static final Outcome NONE = new Outcome(0, 0, 0, 0);
}
