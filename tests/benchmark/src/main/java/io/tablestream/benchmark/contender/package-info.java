/** TableStream and its references. Uses {@code rig} and {@code measure}. */
@NullMarked
package io.tablestream.benchmark.contender;

import org.jspecify.annotations.NullMarked;
