package io.tablestream.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.flink.util.FileUtils;

/** Temporary directories. */
public final class Scratch {
  private Scratch() {}

  public static Path create(String purpose) {
    try {
      return Files.createTempDirectory("tablestream-" + purpose + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One that the user of a server can pass through, to reach its own directory inside. */
  public static Path createPassable(String purpose) {
    try {
      return Files.setPosixFilePermissions(
          create(purpose), PosixFilePermissions.fromString("rwx--x--x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void delete(Path directory) {
    try {
      FileUtils.deleteDirectory(directory.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
