package io.tablestream.debezium.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tablestream.internal.support.Fatal;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Struct;

/**
 * Looks at the statements in schema records for those that remove or bring rows without a change
 * for any. They cannot be applied: Flink CDC passes one on even if it came before the load.
 */
final class Statements {
  private static final JsonFactory JSON = new JsonFactory();

  /** Texts, quoted names and comments, in which no word counts. */
  private static final Pattern INERT =
      Pattern.compile(
          "(?s)'(?:[^'\\\\]|\\\\.)*+'|\"[^\"]*+\"|`[^`]*+`|/\\*(?!!).*?\\*/|(?:-- |#)[^\\n]*+");

  private static final Pattern MOVES_ROWS =
      Pattern.compile(
          """
          (?isx) ^\\W*+\\d*+\\s*+
          (?: TRUNCATE\\b | (?:DROP|RENAME)\\s+TABLES?\\b | DROP\\s+(?:DATABASE|SCHEMA)\\b
            | ALTER\\b.*\\b (?: (?:TRUNCATE|DROP|EXCHANGE)\\s+(?:SUB)?PARTITION\\b
                            | (?:DISCARD|IMPORT)\\s+TABLESPACE\\b
                            | RENAME\\s++(?!(?:COLUMN|INDEX|KEY|CONSTRAINT)\\b) ) )
          """);

  private Statements() {}

  static void requireHarmless(Struct record) {
    String statement = statement(record);
    if (MOVES_ROWS.matcher(INERT.matcher(statement).replaceAll(" ? ")).find()) {
      throw new Fatal(
          "The source ran a statement that moves rows without a change for any: %.300s"
              .formatted(statement.strip()),
          "Start the job without a checkpoint, and with reload(\"*.*\") on its ChangeSink. A DELETE in the source is copied like any change.");
    }
  }

  /** Debezium has it in a field, and Flink CDC in a document. */
  private static String statement(Struct record) {
    if (Decoder.get(record, "historyRecord") instanceof String history) {
      try (JsonParser document = JSON.createParser(history)) {
        document.nextToken();
        while (document.nextToken() == JsonToken.FIELD_NAME) {
          document.nextToken();
          if ("ddl".equals(document.currentName())) {
            return document.getValueAsString("");
          }
          document.skipChildren();
        }
      } catch (IOException e) {
        throw new Fatal(
            "A schema record of the source is not JSON.",
            "Give DebeziumChanges the records as the source makes them.",
            e);
      }
    }
    return Decoder.get(record, "ddl") instanceof String statement ? statement : "";
  }
}
