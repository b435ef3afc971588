/** Readies a target to take its source's place. It uses the core's interfaces, and comparing. */
@NullMarked
package io.tablestream.jobs.internal.cutover;

import org.jspecify.annotations.NullMarked;
