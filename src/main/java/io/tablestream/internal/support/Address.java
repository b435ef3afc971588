package io.tablestream.internal.support;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a database is, as the user wrote it. References such as {@code ${env:NAME}} stay in it
 * until the process that connects resolves them. Its text may hold a password, so it is never
 * shown: messages use the resolved {@link Endpoint}.
 */
public final class Address implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");
  private static final Pattern SCHEME =
      Pattern.compile("(?i)(?:jdbc:)?([a-z][a-z0-9+]*):(.*)", Pattern.DOTALL);

  private final String text;

  /** Parameters that options have given, since the text may be all one reference. */
  private final Map<String, String> added;

  public Address(String text) {
    this(text, Map.of());
  }

  private Address(String text, Map<String, String> added) {
    this.text = text.strip();
    this.added = added;
  }

  /** Returns this address of a server with one more parameter, which is no secret. */
  public Address with(String parameter, String value) {
    Map<String, String> more = new HashMap<>(added);
    more.put(parameter, value);
    return new Address(text, more);
  }

  /** Returns the scheme in lower case, without {@code jdbc:}. */
  public String scheme() {
    return resolve().group(1).toLowerCase(Locale.ROOT);
  }

  /** Returns all that follows the scheme, for an address that names a file. */
  public String path() {
    return resolve().group(2);
  }

  /** Returns the parts of an address that names a server. */
  public Endpoint endpoint() {
    Matcher resolved = resolve();
    Endpoint endpoint = Endpoint.parse(resolved.group(1), resolved.group(2));
    endpoint.parameters().putAll(added);
    return endpoint;
  }

  private Matcher resolve() {
    String outline = REFERENCE.matcher(text).replaceAll(r -> "x".repeat(r.group().length()));
    boolean server = outline.contains("://");
    int query = outline.contains("?") ? outline.indexOf('?') : outline.length();
    int userEnd = outline.lastIndexOf('@', query);
    String resolved =
        REFERENCE
            .matcher(text)
            .replaceAll(
                reference -> {
                  String value = lookUp(reference.group(1), reference.group(2));
                  // A secret is plain text: an '@' or '&' in it must not end its part.
                  boolean secret =
                      server && (reference.start() < userEnd || reference.start() > query);
                  return Matcher.quoteReplacement(secret ? Endpoint.encode(value) : value);
                });
    if (resolved.isBlank()) {
      throw new Fatal(
          "An address is empty.",
          "Give one. If it is a reference, check the variable or the file.");
    }
    Matcher parts = SCHEME.matcher(resolved.strip());
    if (!parts.matches()) {
      throw new Fatal(
          "An address does not start with the kind of its database.",
          "Write it as postgresql://user@host:5432/database or duckdb:PATH.");
    }
    return parts;
  }

  private static String lookUp(String kind, String name) {
    if (kind.equals("env")) {
      String value = System.getenv(name);
      if (value == null) {
        throw new Fatal(
            "The environment variable " + name + ", which an address refers to, is not set.",
            "Set it for this process and, on a cluster, for every task manager.");
      }
      return value;
    }
    try {
      return Files.readString(Path.of(name))
          .replaceFirst("^\uFEFF", "")
          .replaceFirst("\\R+\\z", "");
    } catch (IOException | InvalidPathException e) {
      throw new Fatal(
          "The file " + name + ", which an address refers to, cannot be read as UTF-8 text.",
          "Make it readable for this process and, on a cluster, for every task manager.",
          e);
    }
  }

  /** Returns whether a password stands in the text itself, and not only a reference to one. */
  public boolean holdsSecret() {
    return !Secrets.hide(text).equals(text);
  }

  private Object writeReplace() {
    return Vault.standIn(this, text);
  }

  @Override
  public String toString() {
    return "(an address)";
  }
}
