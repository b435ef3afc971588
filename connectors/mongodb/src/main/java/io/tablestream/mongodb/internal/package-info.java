/** MongoDB as a source: a load at one cluster time, then the change stream. Uses only the core. */
@NullMarked
package io.tablestream.mongodb.internal;

import org.jspecify.annotations.NullMarked;
