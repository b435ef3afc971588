package io.tablestream.internal.spi;

import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.codec.Wire;
import io.tablestream.internal.model.Times;
import java.time.Duration;
import java.time.Instant;

/**
 * What a run tells {@code status} beside its progress. A target keeps the last of each kind, apart
 * from progress, so that none waits for a commit. No guarantee rests on it.
 *
 * @param run the id of the run
 * @param micros when it was written
 * @param amount the bytes of {@link Kind#HOLDING}; else 0
 */
public record Pulse(Kind kind, String run, long micros, long amount) {
  /** A job that has not committed for so long writes {@link Kind#ALIVE}. */
  public static final Duration QUIET = Duration.ofSeconds(8);

  /** A stored format, for a target that has no tables. */
  public static final StateFormat<Pulse> FORMAT =
      new StateFormat<>(
          "A pulse in the target",
          1,
          (out, pulse) -> {
            Wire.writeText(out, pulse.kind.name());
            Wire.writeText(out, pulse.run);
            out.writeLong(pulse.micros);
            out.writeLong(pulse.amount);
          },
          in ->
              new Pulse(
                  Kind.valueOf(Wire.readText(in)),
                  Wire.readText(in),
                  in.readLong(),
                  in.readLong()));

  /** The names are stored. */
  public enum Kind {
    ALIVE,
    /** The source keeps so many bytes of log for the replication. */
    HOLDING,
    FINISHED,
    CANCELLED,
    FAILED
  }

  public static Pulse of(Run run, Kind kind) {
    return of(run, kind, 0);
  }

  public static Pulse of(Run run, Kind kind, long amount) {
    return new Pulse(kind, run.id(), Times.micros(Instant.now()), amount);
  }
}
