/** MySQL as a location: its tables, as users' statements read and write them. */
@NullMarked
package io.tablestream.mysql.internal.store;

import org.jspecify.annotations.NullMarked;
