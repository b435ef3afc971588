package io.tablestream.sql.internal.syntax;

import io.tablestream.internal.model.Strategy;
import java.util.List;
import java.util.stream.Stream;

/** A form of a statement, with the properties that it takes. */
public enum Signature {
  LOCATION("CREATE LOCATION", Property.SOURCE, Property.URL),
  LOCATION_OF_BROKERS("CREATE LOCATION", Property.SOURCE, Property.BROKERS),
  ALTER_TABLE("ALTER TABLE", Property.CHANGE_TRACKING, Property.DATA_RETENTION_DAYS),
  TABLE_STREAM(
      "CREATE TABLE STREAM",
      Property.TABLE_STREAM_MODE,
      Property.SHOW_INITIAL_ROWS,
      Property.ON_TRUNCATE),
  STREAM_ON_TABLE(
      "CREATE STREAM",
      Property.TABLE,
      Property.LOCATION,
      Property.SUPPORT_TOASTED_VALUES,
      Property.ON_TRUNCATE,
      Property.DESCRIPTION),
  STREAM_ON_COLLECTION(
      "CREATE STREAM", Property.COLLECTION, Property.LOCATION, Property.DESCRIPTION),
  STREAM_ON_TOPIC(
      "CREATE STREAM",
      Property.TOPIC,
      Property.KAFKA_TOPIC,
      Property.LOCATION,
      Property.PARTITIONS,
      Property.UPSERT,
      Property.ON_TRUNCATE,
      Property.DESCRIPTION,
      Property.TYPE,
      Property.VALUE_FORMAT,
      Property.KEY_FORMAT,
      Property.DELIMITER,
      Property.VALUE_DELIMITER,
      Property.ON_ERROR,
      Property.ON_GAP),
  ALTER_STREAM("ALTER STREAM", Property.ON_TRUNCATE, Property.COMMENT),
  ALTER_STREAM_ON_TOPIC(
      "ALTER STREAM", Property.ON_ERROR, Property.ON_GAP, Property.ON_TRUNCATE, Property.COMMENT),
  CDC_TABLE(
      "CREATE CDC TABLE",
      Strategy.KEYS,
      Property.RELOAD,
      Property.WARN_AFTER,
      Property.ERROR_AFTER),
  DYNAMIC_TABLE(
      "CREATE DYNAMIC TABLE",
      Property.UNIQUE_KEY,
      Property.RELOAD,
      Property.WARN_AFTER,
      Property.ERROR_AFTER),
  ALTER_JOB_TABLE("SET PROPERTIES", Property.WARN_AFTER, Property.ERROR_AFTER),
  APPLY_CHANGES("APPLY CHANGES", Strategy.KEYS);

  private final String statement;

  @SuppressWarnings("ImmutableEnumChecker") // It is of Stream.toList.
  private final List<String> keys;

  Signature(String statement, Property... properties) {
    this(statement, List.of(), properties);
  }

  Signature(String statement, List<String> ofStrategy, Property... properties) {
    this.statement = statement;
    this.keys =
        Stream.concat(ofStrategy.stream(), Stream.of(properties).map(Property::name)).toList();
  }

  public String statement() {
    return statement;
  }

  /** Returns all that it takes, with those of a strategy. */
  public List<String> keys() {
    return keys;
  }
}
