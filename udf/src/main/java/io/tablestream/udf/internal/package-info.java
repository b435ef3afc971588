/** What the functions share, and the module that gives them their names. */
@NullMarked
package io.tablestream.udf.internal;

import org.jspecify.annotations.NullMarked;
