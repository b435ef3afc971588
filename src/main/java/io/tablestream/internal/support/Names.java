package io.tablestream.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.flink.metrics.MetricGroup;

/** Makes the names of the objects that we create in a database. */
public final class Names {
  /** The name of a replication that was given none. */
  public static final String DEFAULT = "default";

  private static final Pattern REPLICATION = Pattern.compile("[A-Za-z0-9_.-]{1,63}");

  private Names() {}

  /** Returns 16 hexadecimal digits that stand for the parts. Stored names depend on them. */
  public static String digest(String... parts) {
    try {
      byte[] hash =
          MessageDigest.getInstance("SHA-256").digest(String.join("\0", parts).getBytes(UTF_8));
      return HexFormat.of().formatHex(hash, 0, 8);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns the name of a replication's slot and publication. It is the same in every run, so that
   * a slot is found again after its target's progress was lost.
   */
  public static String slot(String replication, String source, String target) {
    String readable = replication.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return "tablestream_%s_%s"
        .formatted(
            readable.substring(0, Math.min(readable.length(), 24)),
            digest(replication, source, target));
  }

  /** Returns the name if a replication may have it. */
  public static String replication(String name) {
    if (!REPLICATION.matcher(name).matches()) {
      throw new Fatal(
          "'" + Secrets.hide(name) + "' cannot name a replication.",
          "Use 1 to 63 letters, digits, '_', '.' or '-'.");
    }
    return name;
  }

  /** Returns the group of our metrics. Reporters make the replication's name a label. */
  public static MetricGroup metrics(MetricGroup parent, String replication) {
    return parent.addGroup("tablestream", replication);
  }
}
