/** Reads values from CSV and JSON, in messages and in files. Uses the model, and no connector. */
@NullMarked
package io.tablestream.internal.format;

import org.jspecify.annotations.NullMarked;
