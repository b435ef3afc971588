/** MySQL as a source: a snapshot that needs no lock, and the binary log in whole transactions. */
@NullMarked
package io.tablestream.mysql.internal.source;

import org.jspecify.annotations.NullMarked;
