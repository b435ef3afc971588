/** Reads a script as people save it, and runs its statements on a session. */
@NullMarked
package io.tablestream.deploy.internal.script;

import org.jspecify.annotations.NullMarked;
