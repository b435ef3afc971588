package io.tablestream.jobs;

import io.tablestream.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Public;
import org.jspecify.annotations.Nullable;

/**
 * A row that must change for a target table to equal its input. Values are texts, spelled as
 * PostgreSQL spells them in UTC, under the names of the target's columns. Only TableStream
 * implements this interface. Two are equal if their values are; {@code toString} is for people, and
 * may change.
 */
@Public
public interface Difference extends Serializable {
  /** What the row needs. */
  enum Type {
    /** The target lacks it. */
    INSERT,
    /** The target has its key, with other values. */
    UPDATE,
    /** The input lacks it. */
    DELETE,
    /** The target has another row of its key, which stays. */
    DUPLICATE
  }

  /** Returns the target table. */
  TableName table();

  /** Returns what the row needs. */
  Type type();

  /** Returns the names of the key's columns; none if the table is compared as a multiset. */
  List<String> key();

  /** Returns, for an update, the columns that differ. */
  List<String> changed();

  /** Returns the input's row; empty for a delete. */
  Map<String, @Nullable String> input();

  /** Returns the target's row; empty for an insert. */
  Map<String, @Nullable String> target();
}
