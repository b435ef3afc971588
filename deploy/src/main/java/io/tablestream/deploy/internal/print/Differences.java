package io.tablestream.deploy.internal.print;

import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.TableReport;
import io.tablestream.jobs.internal.compare.Sentences;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints a comparison. For people, its first differences; for programs, each as it is found. */
public final class Differences implements Consumer<Difference> {
  private static final List<String> FIELDS =
      List.of("table", "difference", "key", "changed", "input", "target");

  private final Format format;
  private final Writer out;
  private final Consumer<String> notices;
  private final List<Difference> first = new ArrayList<>();
  private @Nullable CsvRows csv;
  private boolean begun;

  public Differences(Format format, Writer out, Consumer<String> notices) {
    this.format = format;
    this.out = new BufferedWriter(out, 1 << 16);
    this.notices = notices;
  }

  @Override
  public void accept(Difference difference) {
    if (format == Format.TABLE) {
      first.add(difference);
      return;
    }
    Map<String, @Nullable String> row =
        difference.input().isEmpty() ? difference.target() : difference.input();
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    difference.key().forEach(name -> key.put(name, row.get(name)));
    List<@Nullable Object> values = new ArrayList<>();
    values.addAll(
        List.of(
            difference.table().toString(),
            difference.type().name().toLowerCase(Locale.ROOT),
            key,
            difference.changed()));
    values.add(difference.input().isEmpty() ? null : difference.input());
    values.add(difference.target().isEmpty() ? null : difference.target());
    Printer.attempt(() -> write(values));
  }

  private void write(List<@Nullable Object> values) throws IOException {
    if (format == Format.CSV) {
      List<@Nullable String> fields = new ArrayList<>();
      values.forEach(
          value ->
              fields.add(
                  value == null || value instanceof String ? (String) value : Json.write(value)));
      csv().row(fields);
    } else {
      Map<String, @Nullable Object> object = new LinkedHashMap<>();
      FIELDS.forEach(name -> object.put(name, values.get(object.size())));
      out.write((begun ? ",\n" : "{\"differences\":[\n") + Json.write(object));
      begun = true;
    }
  }

  private CsvRows csv() throws IOException {
    if (csv == null) {
      csv = new CsvRows(out, FIELDS.stream().map(name -> Columns.of(name, Kind.TEXT)).toList());
    }
    return csv;
  }

  public void end(List<TableReport> reports, boolean repaired) {
    List<String> lines = Sentences.of(reports, first, repaired);
    Printer.attempt(
        () -> {
          switch (format) {
            case TABLE -> out.write(String.join("\n", lines) + "\n");
            case CSV -> csv();
            case JSON ->
                out.write(
                    "%s],\n\"tables\":%s,\n\"repaired\":%s}\n"
                        .formatted(
                            begun ? "\n" : "{\"differences\":[",
                            Json.write(reports.stream().map(Differences::fields).toList()),
                            repaired));
          }
          out.flush();
        });
    if (format != Format.TABLE) {
      lines.forEach(notices);
    }
  }

  private static Map<String, Object> fields(TableReport report) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("table", report.table().toString());
    fields.put("inserts", report.inserts());
    fields.put("updates", report.updates());
    fields.put("deletes", report.deletes());
    fields.put("duplicates", report.duplicates());
    fields.put("unchanged", report.unchanged());
    fields.put("fetched", report.fetched());
    fields.put("live", report.live());
    return fields;
  }
}
