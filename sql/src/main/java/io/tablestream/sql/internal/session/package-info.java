/**
 * Runs statements: it joins the syntax, the catalog, the streams and Flink. It may use them all.
 */
@NullMarked
package io.tablestream.sql.internal.session;

import org.jspecify.annotations.NullMarked;
