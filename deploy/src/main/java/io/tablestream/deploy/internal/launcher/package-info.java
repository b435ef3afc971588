/**
 * What only a JVM that the {@code tablestream} script has started needs: its classes, its
 * arguments, its signals, its metrics' port and its end.
 */
@NullMarked
package io.tablestream.deploy.internal.launcher;

import org.jspecify.annotations.NullMarked;
