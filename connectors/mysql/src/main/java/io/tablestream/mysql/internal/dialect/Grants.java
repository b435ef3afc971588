package io.tablestream.mysql.internal.dialect;

import io.tablestream.jdbc.internal.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rights of the current user and its active roles, as SHOW GRANTS lists them. */
final class Grants {
  private static final String NAME = "(\\*|\"(?:[^\"]|\"\")*\")";
  private static final Pattern GRANT =
      Pattern.compile("GRANT (.+?) ON " + NAME + "\\." + NAME + " TO .*", Pattern.DOTALL);

  private record Grant(List<String> rights, String database, String table) {}

  private final List<Grant> grants = new ArrayList<>();

  Grants(Sql sql) throws SQLException {
    for (String line : sql.texts("SHOW GRANTS")) {
      Matcher grant = GRANT.matcher(line);
      if (grant.matches()) {
        grants.add(new Grant(List.of(grant.group(1).split(", ?")), grant.group(2), grant.group(3)));
      }
    }
  }

  /**
   * Returns those of some rights that the user lacks on a table, or with no table on a database.
   */
  List<String> lacking(List<String> rights, String database, @Nullable String table) {
    return rights.stream()
        .filter(
            right ->
                grants.stream()
                    .noneMatch(
                        grant ->
                            (grant.rights().contains(right)
                                    || grant.rights().contains("ALL PRIVILEGES"))
                                && covers(grant, database, table)))
        .toList();
  }

  private static boolean covers(Grant grant, String database, @Nullable String table) {
    if (grant.table().equals("*")) {
      return grant.database().equals("*")
          || like(grant.database()).matcher(Sql.quote(database)).matches();
    }
    return table != null
        && grant.database().equalsIgnoreCase(Sql.quote(database))
        && grant.table().equalsIgnoreCase(Sql.quote(table));
  }

  /** The name of a database in a grant may hold wildcards. */
  private static Pattern like(String name) {
    StringBuilder regex = new StringBuilder();
    for (int at = 0; at < name.length(); ) {
      char letter = name.charAt(at++);
      if (letter == '%' || letter == '_') {
        regex.append(letter == '%' ? ".*" : ".");
      } else {
        regex.append(Pattern.quote(String.valueOf(letter == '\\' ? name.charAt(at++) : letter)));
      }
    }
    return Pattern.compile(regex.toString(), Pattern.CASE_INSENSITIVE);
  }
}
