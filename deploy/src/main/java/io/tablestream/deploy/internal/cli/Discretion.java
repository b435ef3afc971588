package io.tablestream.deploy.internal.cli;

import io.tablestream.internal.support.Secrets;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Hides the passwords in those arguments that a message quotes, as one does that was given to the
 * wrong option. Only whole arguments are looked for: a password alone may be a common word.
 */
final class Discretion {
  private final Map<String, String> shown = new LinkedHashMap<>();

  Discretion(String... arguments) {
    for (int i = 0; i < arguments.length; i++) {
      hideWithin(arguments[i]);
      hideWithin(arguments[i].replaceFirst("^-[\\w.-]+=", ""));
      if (i > 0 && arguments[i - 1].matches("(?i)-[\\w-]*password")) {
        shown.put("'" + arguments[i] + "'", "'***'");
      }
    }
  }

  private void hideWithin(String argument) {
    // Within one argument, a space does not end a password.
    String joined = argument.replaceAll("\\s", "%20");
    String hidden = Secrets.hide(joined);
    if (!hidden.equals(joined)) {
      shown.put(argument, hidden);
    }
  }

  String hide(String text) {
    String hidden = text;
    for (Map.Entry<String, String> argument : shown.entrySet()) {
      hidden = hidden.replace(argument.getKey(), argument.getValue());
    }
    return hidden;
  }
}
