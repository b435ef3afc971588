/**
 * Compares tables, and repairs them. The client makes a {@link
 * io.tablestream.jobs.internal.compare.ComparePlan}; one task narrows the ranges that differ, sorts
 * their rows by key, and judges each key. It knows databases only through the core's interfaces.
 */
@NullMarked
package io.tablestream.jobs.internal.compare;

import org.jspecify.annotations.NullMarked;
