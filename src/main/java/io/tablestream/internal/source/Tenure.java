package io.tablestream.internal.source;

import io.tablestream.internal.spi.Run;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How the source of a query holds its place in the log. The checkpoint is the truth there, so a job
 * that starts without one starts its slot afresh.
 *
 * @param temporary whether the slot goes with the attempt, so that nothing can be left behind
 * @param bounded whether the job runs in Flink's batch mode
 * @param sink a run that the query writes through. Its fence decides which job gets the slot.
 */
public record Tenure(String slot, boolean temporary, boolean bounded, @Nullable Run sink)
    implements Serializable {}
