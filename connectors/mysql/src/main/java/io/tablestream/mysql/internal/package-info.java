/**
 * The MySQL connector, and the connections that its source and its target share. It must load
 * without the JDBC driver, which a cluster may lack.
 */
@NullMarked
package io.tablestream.mysql.internal;

import org.jspecify.annotations.NullMarked;
