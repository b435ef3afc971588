package io.tablestream.testkit;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file system in memory that a test can fill, so that a server's writes really fail. */
public final class SmallDisk implements AutoCloseable {
  /** Stays until its input closes, which also happens when the JVM is killed. */
  private static final String MOUNT =
      """
      trap '' HUP INT TERM
      if mount -t tmpfs -o "size=$1m,mode=0700,uid=$(id -u nobody)" tmpfs "$0"; then
        echo mounted
        read -r line
        umount -l "$0"
      fi
      rmdir "$0"
      """;

  private final Path directory;
  private final Process keeper;

  private SmallDisk(Path directory, Process keeper) {
    this.directory = directory;
    this.keeper = keeper;
  }

  /** Mounts one for the user of the tests' servers. Returns null unless we are root on Linux. */
  public static @Nullable SmallDisk mount(int megabytes) {
    return mount(Scratch.create("disk"), megabytes);
  }

  /** As {@link #mount(int)}, over an empty directory, which goes with it. */
  public static @Nullable SmallDisk mount(Path directory, int megabytes) {
    try {
      Process keeper =
          new ProcessBuilder("/bin/sh", "-c", MOUNT, directory.toString(), "" + megabytes)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      return keeper.getInputStream().read() < 0 ? null : new SmallDisk(directory, keeper);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path directory() {
    return directory;
  }

  /** Takes all the room that is free now. */
  public void fill() {
    byte[] block = new byte[64 * 1024];
    try (OutputStream ballast = Files.newOutputStream(ballast(), CREATE, APPEND)) {
      while (true) {
        ballast.write(block);
      }
    } catch (IOException e) {
      if (directory.toFile().getUsableSpace() >= 16L * block.length) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public void free() {
    try {
      Files.deleteIfExists(ballast());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path ballast() {
    return directory.resolve("ballast");
  }

  @Override
  public void close() throws IOException {
    keeper.getOutputStream().close();
    keeper.onExit().join();
  }
}
