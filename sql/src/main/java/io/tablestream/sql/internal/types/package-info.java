/** Between our columns and values and Flink's. Every conversion is exact, or fails. */
@NullMarked
package io.tablestream.sql.internal.types;

import org.jspecify.annotations.NullMarked;
