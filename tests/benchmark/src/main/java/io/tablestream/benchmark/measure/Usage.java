package io.tablestream.benchmark.measure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What Linux has counted of a process. All is 0 for one that is gone, and on other systems. */
public final class Usage {
  private static final double TICKS_A_SECOND = 100;
  private static final Pattern JVM_PEAK =
      Pattern.compile("Name:\\s+java\\n.*VmHWM:\\s+(\\d+) kB", Pattern.DOTALL);

  /** The places of utime and cutime in {@code stat}, after the name. The kernel's share follows. */
  private static final int OWN = 11;

  private static final int ENDED_CHILDREN = 13;

  private Usage() {}

  /** CPU seconds of a process and of all that it has started, whether they still run or not. */
  public static double cpuOfTree(ProcessHandle root) {
    while (true) {
      double ended = cpuOfEndedChildren(root);
      double sum =
          Stream.concat(Stream.of(root), root.descendants())
              .mapToDouble(process -> cpu(process, OWN) + cpuOfEndedChildren(process))
              .sum();
      // A child that has ended meanwhile may have been missed.
      if (cpuOfEndedChildren(root) == ended) {
        return sum;
      }
    }
  }

  static double cpuOfEndedChildren(ProcessHandle process) {
    return cpu(process, ENDED_CHILDREN);
  }

  /** The most resident memory that a process has had so far, if it is a JVM. */
  static long peakBytesOfJvm(ProcessHandle process) {
    Matcher peak = JVM_PEAK.matcher(read(process, "status"));
    return peak.lookingAt() ? Long.parseLong(peak.group(1)) * 1024 : 0;
  }

  private static double cpu(ProcessHandle process, int field) {
    String stat = read(process, "stat");
    if (stat.isEmpty()) {
      return 0;
    }
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return (Long.parseLong(fields[field]) + Long.parseLong(fields[field + 1])) / TICKS_A_SECOND;
  }

  private static String read(ProcessHandle process, String file) {
    try {
      return Files.readString(Path.of("/proc", Long.toString(process.pid()), file));
    } catch (IOException gone) {
      return "";
    }
  }
}
