package io.tablestream.jobs.internal.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.format.Csv;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file with a header, or a JSON Lines file. Its columns have the types of the target's.
 *
 * @param delimiter 0 for JSON Lines
 * @param header the line of a CSV file's header
 * @param fields the names in the header, or the fields that any JSON object has
 * @param table has a column for each of those, and under a name that the target lacks, of no type
 * @param stamp the file's size and time
 */
public record InputFile(
    Request request, char delimiter, long header, List<String> fields, Table table, String stamp)
    implements Serializable {
  private static final String UNTYPED = "text in a file";

  private static final String DELIMITERS = ",;\t|";
  private static final int LINES_ABOVE_HEADER = 20;
  private static final int MOST_FIELDS = 4096;

  private interface Reading<T> {
    T read(Records records) throws IOException;
  }

  /** Finds out what a file holds, by which of a target's columns it names. */
  static InputFile survey(Request request, Table target, Consumer<String> notices) {
    String path = requireNonNull(request.file());
    String stamp = stamp(path);
    String first =
        open(request, records -> Objects.requireNonNullElse(records.next((char) 0), "")).strip();
    if (first.isEmpty()) {
      throw new Fatal(
          path + " is empty.",
          "To say that a table should have no rows, give a CSV file with only a header.");
    }
    if (first.matches("\\[\\s*(\\{.*|]\\s*)?") || first.equals("{")) {
      throw new Fatal(
          path + " is one JSON document, not JSON Lines.",
          "Write one object on each line, as jq -c '.[]' does for an array.");
    }
    if (first.startsWith("{")) {
      List<String> fields = open(request, records -> jsonFields(records, target));
      return new InputFile(request, (char) 0, 0, fields, table(path, fields, target), stamp);
    }
    InputFile found = open(request, records -> findHeader(request, records, target, stamp));
    if (found.header() > (first.matches("(?i)\"?sep=.\"?") ? 2 : 1)) {
      notices.accept(
          "The header of %s is line %s. What stands above it is left out."
              .formatted(path, found.header()));
    }
    return found;
  }

  /** Returns each field once, under the name of the column that it means if there is one. */
  private static List<String> jsonFields(Records records, Table target) throws IOException {
    Set<String> seen = new LinkedHashSet<>();
    for (String line = records.next((char) 0); line != null; line = records.next((char) 0)) {
      seen.addAll(object(line).keySet());
      if (seen.size() > MOST_FIELDS) {
        throw new Unreadable("brings the number of different fields above " + MOST_FIELDS);
      }
    }
    return seen.stream().map(field -> meant(field, target)).distinct().toList();
  }

  private static Map<String, Json> object(String line) {
    Map<String, Json> object = Json.object(line);
    if (object == null) {
      throw new Unreadable("is not a JSON object");
    }
    return object;
  }

  /** The header is the first of the top lines that names most of the target's columns. */
  private static InputFile findHeader(Request request, Records records, Table target, String stamp)
      throws IOException {
    String path = requireNonNull(request.file());
    List<String> best = List.of();
    long most = 0;
    long header = 0;
    char chosen = ',';
    for (int count = 0; count < LINES_ABOVE_HEADER; count++) {
      String line = records.next((char) 0);
      for (int i = 0; line != null && i < DELIMITERS.length(); i++) {
        List<String> names = names(line, DELIMITERS.charAt(i));
        long known =
            names.stream()
                .map(name -> meant(name, target))
                .filter(name -> target.indexOf(name) >= 0)
                .distinct()
                .count();
        if (known > most) {
          best = names;
          most = known;
          header = records.line();
          chosen = DELIMITERS.charAt(i);
        }
      }
      // Else a row of data that happens to hold names could pass for the header.
      if (line == null
          || most > 1
          || (most == 1 && best.size() == 1 && target.columns().size() == 1)) {
        break;
      }
    }
    if (most == 0) {
      throw new Fatal(
          "%s has no header that names a column of %s.".formatted(path, target.name()),
          "Start it with a line of names, such as: "
              + target.columns().stream().map(Column::name).collect(joining(",")));
    }
    return new InputFile(request, chosen, header, best, table(path, best, target), stamp);
  }

  /** Returns a line's fields, without the empty ones at its end. */
  private static List<String> names(String line, char delimiter) {
    try {
      List<String> names = new ArrayList<>();
      Csv.parse(line, delimiter)
          .forEach(field -> names.add(field.type() == Json.Type.NULL ? "" : field.text()));
      while (!names.isEmpty() && names.get(names.size() - 1).isBlank()) {
        names.remove(names.size() - 1);
      }
      return names;
    } catch (Unreadable notWithThisDelimiter) {
      return List.of();
    }
  }

  /** Returns the column of that name, or the only one that differs in case, spaces or hyphens. */
  private static String meant(String name, Table target) {
    if (target.indexOf(name) >= 0) {
      return name;
    }
    List<String> alike =
        target.columns().stream()
            .map(Column::name)
            .filter(each -> loosely(each).equals(loosely(name)))
            .toList();
    return alike.size() == 1 ? alike.get(0) : name.strip();
  }

  private static String loosely(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFKC)
        .toLowerCase(Locale.ROOT)
        .replaceAll("[\\s_\\u200b\\uFEFF-]+", "");
  }

  private static Table table(String path, List<String> fields, Table target) {
    List<Column> columns = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (String field : fields) {
      String name =
          field.isBlank() ? "(field %s)".formatted(columns.size() + 1) : meant(field, target);
      if (!names.add(name)) {
        throw new Fatal(
            "The header of %s names the column %s twice.".formatted(path, name),
            "Remove or rename one.");
      }
      int index = target.indexOf(name);
      columns.add(
          index < 0
              ? new Column(name, Kind.OTHER, UNTYPED, 0, 0, true, null, true, false, false)
              : target.columns().get(index));
    }
    return new Table(
        new TableName("", path), columns, List.of(), false, target.product(), 0, false);
  }

  /** Gives some columns of each row, in the form of {@link Rows}, with the row's line. */
  void read(List<Integer> columns, BiConsumer<Long, byte[]> out) {
    RowBuilder row = new RowBuilder(256);
    Map<String, Integer> places = new HashMap<>();
    open(
        request,
        records -> {
          String above = "";
          while (above != null && records.line() < header) {
            above = records.next((char) 0);
          }
          for (String record = records.next(delimiter);
              record != null;
              record = records.next(delimiter)) {
            List<Json> values = delimiter == 0 ? ofJson(record, places) : ofCsv(record);
            if (!values.isEmpty()) {
              row.begin(columns.size());
              columns.forEach(
                  i ->
                      row.add(
                          FileValues.read(table.columns().get(i), values.get(i), delimiter == 0)));
              out.accept(records.line(), row.take());
            }
          }
          return true;
        });
    // Half of a file that is being written would look like many deletes.
    if (!stamp(toString()).equals(stamp)) {
      throw new Fatal(
          this + " has changed while it was read.",
          "Run again once it is complete. Nothing was changed.");
    }
  }

  private List<Json> ofJson(String line, Map<String, Integer> places) {
    Json[] values = new Json[fields.size()];
    object(line)
        .forEach(
            (name, value) -> {
              int place = places.computeIfAbsent(name, field -> table.indexOf(meant(field, table)));
              if (place >= 0 && values[place] != null) {
                throw new Unreadable(
                    "has several fields that the column " + fields.get(place) + " may mean");
              } else if (place >= 0) {
                values[place] = value;
              }
            });
    return Stream.of(values).map(value -> Objects.requireNonNullElse(value, Json.NULL)).toList();
  }

  /** Returns no values for a row of empty fields, as a spreadsheet leaves them. */
  private List<Json> ofCsv(String record) {
    // A header such as "a, b" shows that the spaces are no part of the values.
    boolean spaced =
        fields.size() > 1 && fields.stream().skip(1).allMatch(name -> name.startsWith(" "));
    List<Json> values = Csv.parse(record, delimiter, spaced);
    int filled = values.size();
    while (filled > 0
        && (values.get(filled - 1).type() == Json.Type.NULL
            || values.get(filled - 1).text().isEmpty())) {
      filled--;
    }
    if (filled == 0 && values.size() > 1) {
      return List.of();
    }
    if (values.size() < fields.size() || filled > fields.size()) {
      throw new Unreadable(
          "has %s fields, where the header has %s".formatted(values.size(), fields.size()));
    }
    String nothing = request.options().get(Request.NULL);
    return nothing == null
        ? values
        : values.stream().map(value -> value.text().equals(nothing) ? Json.NULL : value).toList();
  }

  private static <T> T open(Request request, Reading<T> reading) {
    String path = requireNonNull(request.file());
    try (Records records = new Records(path, charset(request))) {
      try {
        return reading.read(records);
      } catch (Unreadable e) {
        throw new Fatal(
            "Line %s of %s %s.".formatted(records.line(), path, e.getMessage()),
            "Mend the line. Numbers are written as 1234.5 and times as 2026-01-31 12:00:00; --null names a text that means NULL. Nothing was changed.",
            e);
      }
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  private static @Nullable Charset charset(Request request) {
    String name = request.options().get(Request.ENCODING);
    try {
      return name == null ? null : Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new Fatal(
          "There is no character set " + Fit.show(name) + ".",
          "Name one such as UTF-8 or windows-1252.",
          e);
    }
  }

  private static String stamp(String path) {
    try {
      BasicFileAttributes file = Files.readAttributes(Path.of(path), BasicFileAttributes.class);
      if (!file.isRegularFile()) {
        throw new Fatal(
            path + " is not a plain file, which can be read more than once.",
            "Save the rows in one.");
      }
      return file.size() + "@" + file.lastModifiedTime().toMillis();
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  private static Fatal unreadable(String path, IOException e) {
    return new Fatal(
        e instanceof NoSuchFileException
            ? "There is no file " + path + "."
            : "The file %s cannot be read (%s).".formatted(path, e),
        "Check the path; on a cluster, every task manager needs it. A database's address starts with its kind, as in duckdb:PATH.",
        e);
  }

  @Override
  public String toString() {
    return requireNonNull(request.file());
  }
}
