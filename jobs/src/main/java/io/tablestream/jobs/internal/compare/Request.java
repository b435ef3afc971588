package io.tablestream.jobs.internal.compare;

import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.CutRules;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import java.io.Serializable;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks of a comparison. The command, the builder and SQL all spell it so.
 *
 * @param from null if the input is a file
 * @param file an absolute path, or null
 * @param most how many differences of each table anybody wants to hear of
 */
public record Request(
    @Nullable Address from,
    @Nullable String file,
    Address to,
    List<TablePattern> tables,
    List<TablePattern> excluded,
    CutRules cuts,
    @Nullable TablePattern targetTable,
    Map<String, String> options,
    long most)
    implements Serializable {
  public static final String KEY = "key";
  public static final String COLUMNS = "columns";
  public static final String ORDER_BY = "order_by";
  public static final String DUPLICATES = "duplicates";
  public static final String DELETES = "deletes";
  public static final String ENCODING = "encoding";
  public static final String NULL = "null";
  public static final String TARGET_SCHEMA = "target_schema";
  public static final String REPAIR = "repair";
  public static final String STRATEGY = "strategy";

  /** The options that decide what differs. */
  public static final List<String> OF_READING =
      List.of(KEY, COLUMNS, ORDER_BY, DUPLICATES, DELETES, ENCODING, NULL);

  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?is)\\$\\{.*|.*password\\s*=.*|(?!file:)[a-z][a-z0-9+]+:.*|.*@.*(?<!\\.csv|\\.tsv|\\.txt|json|jsonl|\\.gz)");

  /** Returns the columns that an option lists, each as {@link Strategy#find} takes it. */
  List<String> names(String option) {
    String list = options.get(option);
    if (list == null) {
      return List.of();
    }
    List<String> names = new ArrayList<>();
    Matcher name =
        Pattern.compile("\\s*+(\"(?:[^\"]|\"\")++\"|[^,\"]++)\\s*(?:,(?=.)|\\z)").matcher(list);
    int at = 0;
    do {
      if (!name.region(at, list.length()).lookingAt()) {
        throw new Fatal(
            "%s is not a list of columns.".formatted(Fit.show(list)),
            "Write names with commas between, and put one that holds a comma or a quote in double quotes.");
      }
      names.add(name.group(1).strip());
      at = name.end();
    } while (at < list.length());
    return names;
  }

  boolean has(String option) {
    return options.containsKey(option);
  }

  boolean is(String option, String value) {
    return value.equalsIgnoreCase(options.get(option));
  }

  public boolean repairs() {
    return is(REPAIR, "true");
  }

  boolean deletes() {
    return !is(DELETES, "false");
  }

  /** Collects a request, and checks all that needs no database. */
  public static final class Builder {
    private final List<TablePattern> tables = new ArrayList<>();
    private final List<TablePattern> excluded = new ArrayList<>();
    private final Map<String, String> options = new HashMap<>();
    private @Nullable Address from;
    private @Nullable String file;
    private @Nullable Address to;
    private @Nullable TablePattern targetTable;
    private @Nullable String publication;
    private CutRules cuts = CutRules.NONE;
    private long most;

    /** What may hold a password is never taken for a path, which messages show. */
    public Builder from(String addressOrFile) {
      if (addressOrFile.isBlank() || ADDRESS.matcher(addressOrFile.strip()).matches()) {
        return from(new Address(addressOrFile));
      }
      try {
        file =
            Path.of(addressOrFile.replaceFirst("(?i)^file:(//(?=/))?", ""))
                .toAbsolutePath()
                .toString();
      } catch (InvalidPathException e) {
        throw new Fatal("The input is neither an address nor a path.", "Check it.", e);
      }
      from = null;
      return this;
    }

    public Builder from(Address address) {
      from = address;
      file = null;
      return this;
    }

    public Builder publication(String name) {
      publication = name;
      return this;
    }

    public Builder to(Address address) {
      to = address;
      return this;
    }

    public Builder tables(List<TablePattern> more) {
      tables.addAll(more);
      return this;
    }

    public Builder exclude(List<TablePattern> more) {
      excluded.addAll(more);
      return this;
    }

    public Builder cut(UnaryOperator<CutRules> more) {
      cuts = more.apply(cuts);
      return this;
    }

    public Builder targetTable(String table) {
      return targetTable(one(TablePattern.parse(table), "The target table must be one table"));
    }

    public Builder targetTable(TablePattern table) {
      targetTable = table;
      return this;
    }

    public Builder set(String option, String value) {
      options.put(option, value);
      return this;
    }

    public Builder most(long differences) {
      most = differences;
      return this;
    }

    public Request build() {
      if ((from == null && file == null) || to == null || tables.isEmpty()) {
        throw new Fatal(
            "A comparison needs an input, a target and some tables.", "Give from, to and tables.");
      }
      requireChoice(DUPLICATES, "first", "last");
      requireChoice(DELETES, "true", "false");
      requireChoice(REPAIR, "true", "false");
      requireChoice(STRATEGY, "merge", "history");
      if (file != null) {
        one(tables, "A file is compared with one table");
        if (!cuts.equals(CutRules.NONE)) {
          throw new Fatal(
              "--filter and --exclude-columns are for a database's tables, and the input is a file.",
              "Name the columns to compare with --columns.");
        }
      } else if (options.containsKey(DUPLICATES)) {
        throw new Fatal(
            "A table's rows have no order, so none of its duplicates is the first or the last.",
            "Use --order-by COLUMN, by which the greatest wins.");
      } else if (options.containsKey(ENCODING) || options.containsKey(NULL)) {
        throw new Fatal(
            "--encoding and --null say how a file is read, and the input is a database.",
            "Leave them out.");
      }
      if (publication != null) {
        if (from == null) {
          throw new Fatal("A file has no publications.", "Leave --publication out.");
        }
        from = Connector.of(from).throughPublication(from, publication);
      }
      return new Request(
          from == null ? null : Connector.of(from).pin(from),
          file,
          Connector.of(to).pin(to),
          List.copyOf(tables),
          List.copyOf(excluded),
          cuts,
          targetTable,
          Map.copyOf(options),
          most);
    }

    private void requireChoice(String option, String one, String other) {
      String value = options.getOrDefault(option, one);
      if (!value.equalsIgnoreCase(one) && !value.equalsIgnoreCase(other)) {
        throw new Fatal(
            "The option %s of a comparison cannot be %s.".formatted(option, Fit.show(value)),
            "Use %s or %s.".formatted(one, other));
      }
    }

    private static TablePattern one(List<TablePattern> patterns, String rule) {
      if (patterns.size() != 1 || patterns.get(0).isWild()) {
        throw new Fatal(
            "%s, not %s.".formatted(rule, patterns), "Name it as table or schema.table.");
      }
      return patterns.get(0);
    }
  }
}
