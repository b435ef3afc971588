/** What the commands print: results as tables, CSV or JSON, numbers and errors. */
@NullMarked
package io.tablestream.deploy.internal.print;

import org.jspecify.annotations.NullMarked;
