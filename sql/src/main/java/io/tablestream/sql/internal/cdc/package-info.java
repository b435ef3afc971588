/**
 * CDC tables and dynamic tables: their statements, the jobs that fill them, and their state. It may
 * use streams, the catalog and the engine.
 */
@NullMarked
package io.tablestream.sql.internal.cdc;

import org.jspecify.annotations.NullMarked;
