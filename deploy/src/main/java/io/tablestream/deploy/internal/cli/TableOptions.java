package io.tablestream.deploy.internal.cli;

import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jobs.Comparison;
import io.tablestream.jobs.Replication;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose tables, columns and rows, for a replication and for its comparison. */
final class TableOptions {
  private static final Pattern FILTER =
      Pattern.compile("(?s)((?:\"[^\"]*+\"|`[^`]*+`|[^:\"`'=<>()])++):(.*)");

  @Option(
      names = "--tables",
      required = true,
      paramLabel = "T[,T...]",
      description =
          "The tables: schema.table, schema.*, database.collection or a topic. To compare a file, its target table.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--exclude-tables", paramLabel = "T[,T...]", description = "Tables to leave out.")
  private List<String> excluded = new ArrayList<>();

  @Option(
      names = "--exclude-columns",
      paramLabel = "T.C[,T.C...]",
      description = "Columns to leave out: schema.table.column, or a name alone for every table.")
  private List<String> excludedColumns = new ArrayList<>();

  @Option(
      names = "--filter",
      paramLabel = "'T: CONDITION'",
      description = "Take only some rows of a table, as in \"orders: region = 'eu'\".")
  private List<String> filters = new ArrayList<>();

  @Option(
      names = "--target-schema",
      paramLabel = "SCHEMA",
      description =
          "The target's schema for all tables (default: the source's; the target's default if either database has no schemas).")
  private @Nullable String targetSchema;

  void applyTo(Replication.Builder builder, SettingsOption file) {
    tables.forEach(builder::tables);
    excluded.forEach(builder::excludeTables);
    cut(file, builder::excludeColumns, builder::filter);
    Optional.ofNullable(targetSchema).ifPresent(builder::targetSchema);
  }

  void applyTo(Comparison.Builder builder, SettingsOption file) {
    tables.forEach(builder::tables);
    excluded.forEach(builder::excludeTables);
    cut(file, builder::excludeColumns, builder::filter);
    Optional.ofNullable(targetSchema).ifPresent(builder::targetSchema);
  }

  /** A flag's filter takes the place of the file's for the same table. */
  private void cut(SettingsOption file, Consumer<String> columns, BiConsumer<String, String> rows) {
    excludedColumns.forEach(columns);
    List<TablePattern> flagged = new ArrayList<>();
    for (String filter : filters) {
      MatchResult parts = split(filter);
      rows.accept(parts.group(1), parts.group(2));
      flagged.addAll(TablePattern.parse(parts.group(1)));
    }
    for (Settings.OfTable table : file.tables()) {
      table.excludedColumns().forEach(columns);
      String filter = table.filter();
      for (TablePattern each : TablePattern.parse(table.tables())) {
        if (filter != null && flagged.stream().noneMatch(flag -> isSame(flag, each, table))) {
          rows.accept(each.text(), filter);
        }
      }
    }
  }

  /** Returns a filter's tables as group 1, and its condition as group 2. */
  static MatchResult split(String filter) {
    Matcher parts = FILTER.matcher(filter);
    if (!parts.matches()) {
      throw new Fatal(
          "The filter \"" + filter + "\" names no table.",
          "Write the table, a colon and the condition: --filter \"orders: region = 'eu'\".");
    }
    return parts;
  }

  /** Only the source knows its default schema, and a wrong guess would drop a table's filter. */
  private static boolean isSame(TablePattern flag, TablePattern written, Settings.OfTable entry) {
    TablePattern.Part schema = flag.schema();
    TablePattern.Part writtenSchema = written.schema();
    if (!flag.table().name().equalsIgnoreCase(written.table().name())) {
      return false;
    }
    if (schema != null && writtenSchema != null) {
      return schema.name().equalsIgnoreCase(writtenSchema.name());
    }
    if (schema != null || writtenSchema != null) {
      throw new Fatal(
          "%s: %s has a filter, and --filter names %s, which may or may not be the same table."
              .formatted(entry.place(), written, flag),
          "Name both with their schemas, or both without.");
    }
    return true;
  }
}
