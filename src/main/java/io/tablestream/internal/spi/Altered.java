package io.tablestream.internal.spi;

import io.tablestream.internal.model.Redefinition;
import org.jspecify.annotations.Nullable;

/**
 * What a source knows of a table whose definition is no longer that of its shape.
 *
 * @param shape the table's shape now
 * @param unexplained why the log cannot say what its rows hold now, as the end of a sentence that
 *     starts with the table; null if it can
 */
public record Altered(Redefinition change, String shape, @Nullable String unexplained) {}
