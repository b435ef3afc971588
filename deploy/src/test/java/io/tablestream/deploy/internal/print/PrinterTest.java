package io.tablestream.deploy.internal.print;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PrinterTest {
  @ParameterizedTest
  @EnumSource(Format.class)
  void aFollowedRowIsWrittenBeforeTheNextIsAwaited(Format format) {
    StringWriter written = new StringWriter();
    List<String> seen = new ArrayList<>();
    Iterator<List<String>> rows =
        Stream.of("first", "second")
            .peek(value -> seen.add(written.toString()))
            .map(List::of)
            .iterator();
    new Printer(format, written, notice -> {}).follow(List.of(Columns.of("k", Kind.TEXT)), rows);
    assertThat(seen.get(1)).contains("first").doesNotContain("second");
    assertThat(written.toString()).contains("second");
  }

  private static final List<Column> COLUMNS =
      List.of(
          Columns.of("n", Kind.DECIMAL),
          Columns.of("a,\"b", Kind.TEXT),
          Columns.of("ok", Kind.BOOLEAN));

  private final StringWriter out = new StringWriter();
  private final List<String> notices = new ArrayList<>();

  private Printer printer(Format format) {
    return new Printer(format, out, notices::add);
  }

  private static List<@Nullable String> row(@Nullable String... values) {
    return Arrays.asList(values);
  }

  private static Iterator<List<@Nullable String>> samples() {
    return List.of(
            row("9007199254740993.10", "", "t"),
            row(null, null, null),
            row("NaN", "x,\"y\"\r\n\\", "f"),
            row("-1", "日本e\u0301😀\u001b[0m", "t"))
        .iterator();
  }

  @Test
  void csvTellsNullFromTheEmptyStringAndQuotesWhatItMust() {
    printer(Format.CSV).rows(COLUMNS, samples());

    assertThat(out.toString())
        .isEqualTo(
            """
            n,"a,""b",ok
            9007199254740993.10,"",true
            ,,
            NaN,"x,""y""\r
            \\",false
            -1,日本e\u0301😀\u001b[0m,true
            """);
  }

  @Test
  void jsonKeepsEveryDigitAndStaysValidForNaN() {
    printer(Format.JSON).rows(COLUMNS, samples());

    assertThat(out.toString().replace("\"a,\\\"b\"", "KEY").lines())
        .containsExactly(
            "{\"n\":9007199254740993.10,KEY:\"\",\"ok\":true}",
            "{\"n\":null,KEY:null,\"ok\":null}",
            "{\"n\":\"NaN\",KEY:\"x,\\\"y\\\"\\u000d\\u000a\\\\\",\"ok\":false}",
            "{\"n\":-1,KEY:\"日本e\u0301😀\\u001b[0m\",\"ok\":true}");
  }

  @Test
  void aTableAlignsWideCharactersAndSpellsOutControlCharacters() {
    printer(Format.TABLE).rows(COLUMNS, samples());

    assertThat(out.toString().lines())
        .containsExactly(
            "                  n | a,\"b           | ok",
            "--------------------+----------------+------",
            "9007199254740993.10 |                | true",
            "               NULL | NULL           | NULL",
            "                NaN | x,\"y\"\\r\\n\\     | false",
            "                 -1 | 日本e\u0301😀\\x1b[0m | true",
            "(4 rows)");
  }

  @Test
  void aTableWidensForALaterPageButNotForOneHugeValue() {
    String huge = "x".repeat(10_000);
    Iterator<List<@Nullable String>> rows =
        IntStream.rangeClosed(1, 2500)
            .mapToObj(i -> row(i == 2400 ? "1234567" : "1", i == 2 ? huge : "", "f"))
            .iterator();
    printer(Format.TABLE).rows(COLUMNS, rows);

    assertThat(out.toString().lines().distinct())
        .containsExactly(
            "n | a,\"b | ok",
            "--+------+------",
            "1 |      | false",
            "1 | " + huge + " | false",
            "      n | a,\"b | ok",
            "--------+------+------",
            "      1 |      | false",
            "1234567 |      | false",
            "(2,500 rows)");
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void rowsAreWrittenWhileTheyComeAndAClosedPipeEndsThemQuietly(Format format) throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    AtomicInteger taken = new AtomicInteger();
    try (Pipe.SinkChannel sink = pipe.sink()) {
      new Printer(format, Channels.newWriter(sink, UTF_8), notices::add)
          .rows(
              COLUMNS,
              IntStream.range(0, 1_000_000)
                  .mapToObj(i -> row("" + taken.incrementAndGet(), "text", "t"))
                  .iterator());
    }

    assertThat(taken).hasValueBetween(1, 20_000);
    assertThat(notices).isEmpty();
  }

  @Test
  void aQueryThatFailsShowsItsRowsSoFarAndNoCount() {
    Iterator<List<@Nullable String>> rows =
        IntStream.of(1, 0).mapToObj(i -> row("" + 7 / i, "", "t")).iterator();

    assertThatThrownBy(() -> printer(Format.TABLE).rows(COLUMNS, rows))
        .isInstanceOf(ArithmeticException.class);
    assertThat(out.toString()).endsWith("7 |      | true\n");
  }

  @Test
  void inAFormatForProgramsOnlyRowsReachStandardOutput() {
    Printer printer = printer(Format.CSV);
    printer.done("Created it.");
    printer.changed(List.of(Map.entry("t", new Outcome(1, 2000, 3, 4))), 5L);
    printer.plan("a\nplan");

    assertThat(out.toString()).isEqualTo("plan\n\"a\nplan\"\n");
    assertThat(notices)
        .containsExactly(
            "Created it.",
            "t: 1 row inserted, 2,000 updated, 3 deleted, 4 matched no clause.",
            "Consumed 5 changes.");
  }
}
