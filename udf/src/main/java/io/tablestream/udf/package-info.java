/** Functions for Flink SQL. They need nothing but Flink. */
@NullMarked
package io.tablestream.udf;

import org.jspecify.annotations.NullMarked;
