package io.tablestream.sql.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.support.Fatal;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Locks between the processes that share a catalog's file: a byte each of a file beside it. The
 * system frees them when a process ends, but also when it closes any channel to that file, so a JVM
 * has one channel, and counts its own holders.
 */
final class FileLocks {
  private static final Map<Path, FileLocks> FILES = new ConcurrentHashMap<>();

  private record Held(FileLock lock, int holders) {}

  private final Path file;
  private final Map<Long, Held> held = new HashMap<>();
  private @Nullable FileChannel channel;

  private FileLocks(Path file) {
    this.file = file;
  }

  static FileLocks beside(Path catalog) {
    return FILES.computeIfAbsent(
        catalog.resolveSibling(catalog.getFileName() + ".locks"), FileLocks::new);
  }

  synchronized boolean tryLock(long key, boolean shared) {
    Held known = held.get(key);
    if (known != null) {
      if (shared && known.lock().isShared()) {
        held.put(key, new Held(known.lock(), known.holders() + 1));
        return true;
      }
      return false;
    }
    try {
      if (channel == null) {
        PrivateFile.ensure(file);
        channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
      }
      FileLock lock = channel.tryLock(key, 1, shared);
      if (lock != null) {
        held.put(key, new Held(lock, 1));
      }
      return lock != null;
    } catch (OverlappingFileLockException heldByAnotherClassLoader) {
      return false;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  synchronized void unlock(long key) {
    Held known = requireNonNull(held.remove(key));
    if (known.holders() > 1) {
      held.put(key, new Held(known.lock(), known.holders() - 1));
      return;
    }
    try {
      known.lock().release();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private Fatal failure(IOException e) {
    return new Fatal(
        "The file " + file + " cannot be locked (" + e + ").",
        "Set TABLESTREAM_HOME to a directory on a local disk.",
        e);
  }
}
