/** The interactive SQL shell, on JLine. */
@NullMarked
package io.tablestream.deploy.internal.shell;

import org.jspecify.annotations.NullMarked;
