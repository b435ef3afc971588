/** MySQL as a target: its part of the protocol in {@code io.tablestream.jdbc.internal}. */
@NullMarked
package io.tablestream.mysql.internal.dialect;

import org.jspecify.annotations.NullMarked;
