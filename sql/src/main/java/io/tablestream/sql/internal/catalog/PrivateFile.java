package io.tablestream.sql.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.support.Fatal;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Makes files that may hold a password. */
public final class PrivateFile {
  private static final Set<PosixFilePermission> OWNER =
      PosixFilePermissions.fromString("rw-------");

  private PrivateFile() {}

  /** Creates the file and its directory if they are missing, and lets only its owner read it. */
  public static void ensure(Path file) {
    boolean posix = file.getFileSystem().supportedFileAttributeViews().contains("posix");
    try {
      Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      try {
        if (posix) {
          Files.createFile(file, PosixFilePermissions.asFileAttribute(OWNER));
        } else {
          Files.createFile(file);
        }
      } catch (FileAlreadyExistsException exists) {
        if (posix && !Files.getPosixFilePermissions(file).equals(OWNER)) {
          Files.setPosixFilePermissions(file, OWNER);
        }
      }
    } catch (IOException e) {
      throw new Fatal(
          "The file " + file + " cannot be made yours alone (" + e + ").",
          "Set TABLESTREAM_HOME to a directory of your own.",
          e);
    }
  }
}
