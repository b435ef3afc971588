package io.tablestream.jobs.internal.compare;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A comparison whose tables and columns are found.
 *
 * @param file null unless the input is one
 * @param tables each under its {@link Pairing#number}
 */
public record ComparePlan(Request request, @Nullable InputFile file, List<Pairing> tables)
    implements Serializable {}
