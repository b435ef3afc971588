package io.tablestream.deploy.internal.cli;

import static java.util.Objects.requireNonNull;

import io.tablestream.deploy.internal.cli.SettingsFile.Entry;
import io.tablestream.internal.cut.RowFilter;
import io.tablestream.internal.model.ColumnPattern;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Problem;
import io.tablestream.jobs.LoadStrategy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/**
 * What a settings file says. Its keys are the options of {@code replicate}, and become flags of
 * whichever command reads it; only the options of single tables have no such form.
 */
final class Settings {
  private static final String TABLES = "tables";
  private static final String FILTER = "filter";
  private static final String EXCLUDE_COLUMNS = "exclude-columns";
  private static final String FLINK = "flink";
  private static final Set<String> NO_KEYS = Set.of("file", "help", "version", "verbose");

  /** A flag adds to these, since it would otherwise let through what the file keeps back. */
  private static final Set<String> ADDED_TO = Set.of("--exclude-tables", "--exclude-columns");

  /** Options that have the name of one of replicate's, and mean something else. */
  private static final Set<String> OTHER_MEANINGS =
      Set.of("compare --strategy", "cutover --tables", "reload --tables");

  /**
   * The options under one entry of {@code tables}, or one entry of {@code filter}.
   *
   * @param properties those of its strategy, under their names in SQL
   * @param place the file and the line, for an error
   */
  record OfTable(
      String tables,
      @Nullable String filter,
      List<String> excludedColumns,
      Map<String, String> properties,
      String place) {

    /**
     * Returns its strategy. One that it names shares only the schema policy with the common one.
     */
    LoadStrategy strategy(Map<String, String> common) {
      Map<String, String> all = new HashMap<>(common);
      if (properties.containsKey(Strategy.STRATEGY)) {
        all.keySet().retainAll(Set.of(Strategy.ON_SCHEMA_CHANGE));
      }
      all.putAll(properties);
      try {
        Strategy unused = Strategy.of(all);
      } catch (Fatal wrong) {
        Problem problem = wrong.problems().get(0);
        throw new Fatal(place + ": " + problem.cause(), problem.remedy(), wrong);
      }
      return LoadStrategy.of(all);
    }
  }

  private final SettingsFile file;
  private final Map<String, List<String>> flags = new LinkedHashMap<>();
  private final List<OfTable> tables = new ArrayList<>();

  private Settings(Path path, CommandSpec replicate) {
    file = new SettingsFile(path);
    Map<String, OptionSpec> options = new TreeMap<>();
    for (OptionSpec option : replicate.options()) {
      String name = option.longestName();
      options.put(name.equals("-D") ? FLINK : name.substring(2), option);
    }
    options.keySet().removeAll(NO_KEYS);
    for (Entry entry : file.read()) {
      OptionSpec option = options.get(entry.key());
      if (option == null) {
        throw file.unknown(entry, options.keySet(), "of the settings");
      }
      String name = option.longestName();
      flags.put(name, values(entry, option).stream().map(value -> name + "=" + value).toList());
    }
  }

  /**
   * Returns the arguments with those of their settings file, if they name one.
   *
   * @param commands makes the command line, for a first look at the arguments
   * @param parser the one that will parse the result
   */
  static String[] expand(String[] args, Supplier<CommandLine> commands, CommandLine parser) {
    if (Arrays.stream(args).noneMatch(arg -> arg.startsWith("-f") || arg.startsWith("--file"))) {
      return args;
    }
    CommandLine first = commands.get();
    first
        .getSubcommands()
        .values()
        .forEach(each -> each.getCommandSpec().parser().collectErrors(true));
    first.getCommandSpec().parser().collectErrors(true);
    ParseResult given = first.parseArgs(args).subcommand();
    if (given == null
        || given.isUsageHelpRequested()
        || !given.hasMatchedOption(SettingsOption.NAME)
        || !(given.matchedOption(SettingsOption.NAME).getValue()
            instanceof SettingsOption.Named named)) {
      return args;
    }
    CommandSpec command = given.commandSpec();
    Settings settings =
        new Settings(
            named.path(), requireNonNull(first.getSubcommands().get("replicate")).getCommandSpec());
    parser.registerConverter(
        SettingsOption.Named.class,
        path -> new SettingsOption.Named(named.path(), settings.tables));
    int after = Arrays.asList(args).indexOf(command.name()) + 1;
    List<String> all = new ArrayList<>(Arrays.asList(args).subList(0, after));
    settings.flags.forEach(
        (name, flags) -> {
          OptionSpec option = command.findOption(name);
          // The flags of a map override key by key.
          if (option != null
              && (option.typeInfo().isMap()
                  || ADDED_TO.contains(name)
                  || !given.hasMatchedOption(name))
              && !OTHER_MEANINGS.contains(command.name() + " " + name)) {
            all.addAll(flags);
          }
        });
    all.addAll(Arrays.asList(args).subList(after, args.length));
    return all.toArray(String[]::new);
  }

  private List<String> values(Entry entry, OptionSpec option) {
    if (entry.key().equals(TABLES)) {
      return tables(entry);
    }
    if (entry.key().equals(FILTER)) {
      SettingsFile.items(entry).forEach(this::addFilters);
      return List.of();
    }
    if (option.typeInfo().isMap()) {
      return pairs(entry);
    }
    if (option.isMultiValue()) {
      return file.texts(entry);
    }
    if (option.paramLabel().contains("[,")) {
      return List.of(String.join(",", file.texts(entry)));
    }
    String text = file.text(entry);
    if (option.typeInfo().isBoolean()) {
      if (!text.matches("(?i)true|yes|on|false|no|off")) {
        throw file.wrong(entry.at(), "'" + entry.key() + "' is no switch.", "Write true or false.");
      }
      return text.matches("(?i)true|yes|on") ? List.of("true") : List.of();
    }
    if (Set.of(Integer.class, int.class, Long.class, long.class).contains(option.type())
        && !text.matches("[-+]?\\d{1,9}")) {
      throw file.wrong(
          entry.at(), "'" + entry.key() + "' is no whole number.", "Write it in digits alone.");
    }
    return List.of(text);
  }

  /** Takes a mapping, or the values as the flag spells them. */
  private List<String> pairs(Entry entry) {
    List<String> pairs = new ArrayList<>();
    for (Entry item : SettingsFile.items(entry)) {
      if (SettingsFile.isMapping(item.value())) {
        file.entries(item.value()).forEach(each -> pairs.add(each.key() + "=" + file.text(each)));
      } else {
        pairs.add(file.text(item));
      }
    }
    return pairs;
  }

  /** Takes a mapping of tables to conditions, or a filter as the flag spells it. */
  private void addFilters(Entry item) {
    if (SettingsFile.isMapping(item.value())) {
      file.entries(item.value()).forEach(each -> addFilter(each, each.key(), file.text(each)));
    } else {
      String text = file.text(item);
      MatchResult parts = file.at(item.at(), () -> TableOptions.split(text));
      addFilter(item, parts.group(1), parts.group(2));
    }
  }

  private void addFilter(Entry entry, String names, String condition) {
    List<TablePattern> unused = file.at(entry.at(), () -> TablePattern.parse(names));
    String filter = file.at(entry.at(), () -> RowFilter.spell(condition));
    tables.add(new OfTable(names, filter, List.of(), Map.of(), file.place(entry.at())));
  }

  /** Takes names, a mapping of names to their options, or a list of both. */
  private List<String> tables(Entry entry) {
    List<String> names = new ArrayList<>();
    for (Entry item : SettingsFile.items(entry)) {
      if (!SettingsFile.isMapping(item.value())) {
        String list = file.text(item);
        List<TablePattern> unused = file.at(item.at(), () -> TablePattern.parse(list));
        names.add(list);
        continue;
      }
      for (Entry table : file.entries(item.value())) {
        List<TablePattern> unused = file.at(table.at(), () -> TablePattern.parse(table.key()));
        names.add(table.key());
        if (SettingsFile.isMapping(table.value())) {
          tables.add(options(table));
        } else if (!SettingsFile.isEmpty(table.value())) {
          throw file.wrong(
              table.at(),
              "'" + table.key() + "' stands where a table should, and has a value.",
              "Put a table's options under its name, further indented.");
        }
      }
    }
    return names;
  }

  private OfTable options(Entry table) {
    List<String> keys = new ArrayList<>(List.of(FILTER, EXCLUDE_COLUMNS));
    Strategy.KEYS.forEach(key -> keys.add(key.replace('_', '-')));
    String filter = null;
    List<String> columns = new ArrayList<>();
    Map<String, String> properties = new HashMap<>();
    for (Entry option : file.entries(table.value())) {
      if (!keys.contains(option.key())) {
        throw file.unknown(option, keys, "of a table");
      } else if (option.key().equals(FILTER)) {
        String text = file.text(option);
        filter = file.at(option.at(), () -> RowFilter.spell(text));
      } else if (option.key().equals(EXCLUDE_COLUMNS)) {
        for (String list : file.texts(option)) {
          columns.addAll(file.at(option.at(), () -> ColumnPattern.within(table.key(), list)));
        }
      } else {
        properties.put(option.key().replace('-', '_'), String.join(",", file.texts(option)));
      }
    }
    return new OfTable(table.key(), filter, columns, properties, file.place(table.at()));
  }
}
