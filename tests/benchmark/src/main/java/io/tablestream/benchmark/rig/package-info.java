/**
 * The servers, the databases and their rows, and the check that a copy is equal. Uses {@code
 * measure}.
 */
@NullMarked
package io.tablestream.benchmark.rig;

import org.jspecify.annotations.NullMarked;
