package io.tablestream.sql.internal.cdc;

import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Secrets;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.JobTableEntry;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * The checkpoints of one dynamic table, as {@code dynamic-ID/FENCE/JOB/chk-N}. Each run has a
 * directory of its own, since a job that is fenced may go on writing for a while.
 */
record CheckpointStore(Path directory) {
  /** Beside a run's checkpoints, what stands for its plan. */
  private static final String PLAN = "plan-";

  /** A complete checkpoint. */
  record Found(Path run, Path checkpoint) {}

  private interface Work<T> {
    T run(FileSystem files) throws IOException;
  }

  /** Takes an empty {@code under} for the home directory. */
  static CheckpointStore of(Catalog catalog, JobTableEntry table, String under) {
    Path parent =
        under.isEmpty()
            ? new Path(catalog.site().home().toAbsolutePath().resolve("checkpoints").toUri())
            : new Path(under);
    return new CheckpointStore(new Path(parent, "dynamic-" + table.id()));
  }

  /** Returns the last checkpoint of the last run that has one. */
  Optional<Found> latest() {
    return use(
        files -> {
          for (Path run : numbered(files, directory, "")) {
            for (Path job : children(files, run)) {
              for (Path checkpoint : numbered(files, job, "chk-")) {
                if (files.exists(new Path(checkpoint, "_metadata"))) {
                  return Optional.of(new Found(run, checkpoint));
                }
              }
            }
          }
          return Optional.empty();
        });
  }

  boolean isOfPlan(Found found, String digest) {
    return use(files -> files.exists(new Path(found.run(), PLAN + digest)));
  }

  Path run(long fence) {
    return new Path(directory, Long.toString(fence));
  }

  /** Removes all but what a run starts from, and notes its plan. */
  void begin(long fence, String digest, Optional<Found> start) {
    use(
        files -> {
          for (Path run : children(files, directory)) {
            if (start.isEmpty() || !start.get().run().equals(run)) {
              files.delete(run, true);
            }
          }
          files.create(new Path(run(fence), PLAN + digest), FileSystem.WriteMode.OVERWRITE).close();
          return true;
        });
  }

  void clear() {
    use(files -> files.delete(directory, true));
  }

  /** Returns the directories that are named by a prefix and a number, the highest first. */
  private static List<Path> numbered(FileSystem files, Path parent, String prefix)
      throws IOException {
    return children(files, parent).stream()
        .filter(path -> path.getName().matches(prefix + "\\d{1,18}"))
        .sorted(
            Comparator.comparingLong(
                path -> -Long.parseLong(path.getName().substring(prefix.length()))))
        .toList();
  }

  private static List<Path> children(FileSystem files, Path parent) throws IOException {
    FileStatus[] found = files.exists(parent) ? files.listStatus(parent) : null;
    return found == null
        ? List.of()
        : Stream.of(found).filter(FileStatus::isDir).map(FileStatus::getPath).toList();
  }

  private <T> T use(Work<T> work) {
    try {
      return work.run(directory.getFileSystem());
    } catch (IOException e) {
      throw new Fatal(
          Secrets.hide(
              "The checkpoints in %s cannot be used: %s".formatted(directory, e.getMessage())),
          "Let this process read and write there, or set another 'execution.checkpointing.dir'.",
          e);
    }
  }
}
