package io.tablestream.sql.internal.syntax;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One part of a name, as a user wrote it. Unless it was quoted, it ignores letter case. */
public record Ident(String text, boolean quoted) {
  /** Returns the name that an object gets when it is created under this one. */
  public String spelling() {
    return quoted ? text : text.toLowerCase(Locale.ROOT);
  }

  /**
   * Returns the things that it means. Where names differ only in case, it means the one in lower
   * case, as in PostgreSQL, else the one as written, else all.
   */
  public <T> List<T> select(Collection<T> things, Function<T, String> name) {
    for (String exact : List.of(spelling(), text)) {
      List<T> found = things.stream().filter(each -> name.apply(each).equals(exact)).toList();
      if (quoted || !found.isEmpty()) {
        return found;
      }
    }
    return things.stream().filter(each -> name.apply(each).equalsIgnoreCase(text)).toList();
  }

  /** Returns the name that it means, or null if it means none or several. */
  public @Nullable String find(Collection<String> names) {
    List<String> found = select(names, name -> name).stream().distinct().toList();
    return found.size() == 1 ? found.get(0) : null;
  }

  @Override
  public String toString() {
    return quoted ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }
}
