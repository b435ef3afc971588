package io.tablestream.internal.support;

import java.util.regex.Pattern;

/** Hides passwords in text that is shown, but that may quote an address as a user wrote it. */
public final class Secrets {
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(://[^:/@\\s]*:)(?!\\$\\{[^}]*}@)\\S*(?=@)|(password=)(?!\\$\\{)[^&\\s']*"
              // Kafka's settings that hold a secret among other words.
              + "|((?:jaas\\.config|keystore\\.key|secret)=)(?!\\$\\{)[^&]*");

  private Secrets() {}

  /** Returns the text with stars for each password. A reference to one is no secret. */
  public static String hide(String text) {
    return SECRET.matcher(text).replaceAll("$1$2$3***");
  }
}
