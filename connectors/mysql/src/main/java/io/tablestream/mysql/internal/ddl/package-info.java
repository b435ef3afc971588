/** What the statements in the binary log do to tables. It is pure: nothing here asks the server. */
@NullMarked
package io.tablestream.mysql.internal.ddl;

import org.jspecify.annotations.NullMarked;
