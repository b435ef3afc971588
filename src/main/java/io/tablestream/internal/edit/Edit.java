package io.tablestream.internal.edit;

import io.tablestream.TableName;

/** One statement's work on one table. */
public interface Edit {
  TableName table();
}
