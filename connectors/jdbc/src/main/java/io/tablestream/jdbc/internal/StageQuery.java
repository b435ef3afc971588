package io.tablestream.jdbc.internal;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.model.Order;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.Remedy;
import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.support.Fatal;
import java.util.List;
import java.util.function.Function;

/** The pieces of SQL that all ways of applying one table's stage share. */
record StageQuery(
    Dialect dialect, Layout layout, Staged staged, String stage, String table, Caller caller) {

  /** Returns the target table, for all statements but INSERT. */
  String target() {
    return layout.target().ownRows(table);
  }

  /** Returns the condition for this commit's rows. */
  String inBatches(String alias) {
    return staged.batches().stream()
        .map(String::valueOf)
        .collect(joining(", ", alias + ".batch IN (", ")"));
  }

  /** Returns the condition for those of them that no TRUNCATE has made void. */
  String live(String alias) {
    Order truncate = staged.truncate();
    return truncate == null
        ? inBatches(alias)
        : "%s AND %s > (%s, %s)"
            .formatted(inBatches(alias), order(alias), truncate.version(), truncate.sequence());
  }

  static String order(String alias) {
    return "(%1$s.commit_version, %1$s.change_sequence)".formatted(alias);
  }

  static String each(List<Layout.Slot> slots, String between, Function<Layout.Slot, String> text) {
    return slots.stream().map(text).collect(joining(between));
  }

  /** Returns the condition that the target row {@code t} has the key of a stage row. */
  String sameKey(String alias) {
    return each(
        layout.key(), " AND ", k -> "t.%s = %s.%s".formatted(k.quoted(), alias, k.staged()));
  }

  /** Returns the condition that the target row {@code t} is, value for value, a stage row. */
  String sameRow(String alias) {
    return layout.key().isEmpty()
        ? targetImage() + " = " + stageImage(alias)
        : sameKey(alias) + " AND " + targetImage() + " = " + stageImage(alias);
  }

  String targetImage() {
    return dialect.image(layout.slots().stream().map(slot -> "t." + slot.quoted()).toList());
  }

  String stageImage(String alias) {
    return dialect.image(layout.slots().stream().map(slot -> alias + "." + slot.staged()).toList());
  }

  String rowId(String alias) {
    return dialect.rowId().stream().map(column -> alias + "." + column).collect(joining(", "));
  }

  /** Returns the values of the stage row {@code s}, in the order of the target's column list. */
  String values() {
    return each(layout.slots(), ", ", slot -> "s." + slot.staged());
  }

  /** Returns the start of an INSERT of the stage rows {@code s}, up to its FROM. */
  String insert() {
    return "INSERT INTO %s (%s) %s SELECT %s"
        .formatted(table, layout.columnList(), dialect.overriding(), values());
  }

  /** Returns the columns that some row of this commit lacks. */
  List<Layout.Slot> lacking() {
    return layout.slots().stream()
        .filter(slot -> staged.unchanged().contains(slot.index()))
        .toList();
  }

  static String lacks(String alias, Layout.Slot slot) {
    return alias + ".unchanged LIKE '%" + StageTable.mark(slot.index()) + "%'";
  }

  /** Returns a column of the stage row {@code s}, or where it lacks that, another expression. */
  String valueOr(Layout.Slot slot, String otherwise) {
    return staged.unchanged().contains(slot.index())
        ? "CASE WHEN %s THEN %s ELSE s.%s END".formatted(lacks("s", slot), otherwise, slot.staged())
        : "s." + slot.staged();
  }

  /**
   * Returns the SET list that gives the target row {@code t} the values of the stage row {@code s}.
   */
  String assignments(List<Layout.Slot> slots) {
    return each(slots, ", ", slot -> slot.quoted() + " = " + valueOr(slot, "t." + slot.quoted()));
  }

  /** Returns the key of the stage row {@code s} as text. */
  String keyText() {
    return each(layout.key(), " || ', ' || ", k -> "CAST(s.%s AS text)".formatted(k.staged()));
  }

  /** Returns the failure for an update whose unchanged values are nowhere to be found. */
  Fatal unchangedNotHeld(String key) {
    return new Fatal(
        "The row of %s with key (%s) was updated, but the target does not hold that row, and the log lacks its unchanged large values."
            .formatted(layout.table().name(), key),
        Remedy.RELOAD.say(caller, layout.table().name()));
  }
}
