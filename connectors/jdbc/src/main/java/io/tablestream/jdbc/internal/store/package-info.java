/**
 * How users' statements read and write the tables of any SQL database. What differs between
 * databases stands behind {@link io.tablestream.jdbc.internal.store.StoreDialect}.
 */
@NullMarked
package io.tablestream.jdbc.internal.store;

import org.jspecify.annotations.NullMarked;
