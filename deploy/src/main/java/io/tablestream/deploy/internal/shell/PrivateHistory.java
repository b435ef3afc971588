package io.tablestream.deploy.internal.shell;

import io.tablestream.internal.support.Secrets;
import java.util.regex.Pattern;
import org.apache.flink.configuration.GlobalConfiguration;
import org.jline.reader.History;
import org.jline.reader.impl.history.DefaultHistory;

/**
 * A history whose file gets no entry that may hold a password. The arrow keys still reach those.
 */
final class PrivateHistory extends DefaultHistory {
  /** What only says where a password is, and a doubled quote or a prefix that would mislead. */
  private static final Pattern HARMLESS =
      Pattern.compile("(?i)(?:password=|:)?\\$\\{(?:env|file):[^}]*}(?=[@&':/])|''|jdbc:");

  /** As in {@code user:password@host}, however faulty the address around it is. */
  private static final Pattern BEFORE_A_HOST =
      Pattern.compile(":(?!//)[^'\n]{1,1000}@|(?i:pwd|passwd)");

  @Override
  public boolean isPersistable(History.Entry entry) {
    return !mayHoldPassword(entry.line());
  }

  static boolean mayHoldPassword(String text) {
    String rest = HARMLESS.matcher(text).replaceAll("");
    return GlobalConfiguration.isSensitive(rest)
        || BEFORE_A_HOST.matcher(rest).find()
        || !Secrets.hide(rest).equals(rest);
  }
}
