package io.tablestream.sql.internal.connector;

import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import io.tablestream.jobs.internal.Topology;
import java.net.URL;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** The options of one table. Their values are looked at only when they are needed. */
public final class Options {
  /** Where a source starts. */
  public enum Start {
    INITIAL,
    LATEST
  }

  /** What a source gives. */
  public enum Mode {
    CHANGELOG,
    APPEND
  }

  /** What a source does at a TRUNCATE. */
  public enum OnTruncate {
    FAIL,
    IGNORE
  }

  public static final ConfigOption<String> URL =
      ConfigOptions.key("url")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "The database's address. ${env:NAME} and ${file:PATH} are resolved by each process that connects.");

  public static final ConfigOption<String> TABLE =
      ConfigOptions.key("table")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "The table, as table or schema.table. A part in double quotes keeps its letter case.");

  public static final ConfigOption<String> NAME =
      ConfigOptions.key("name")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "Of a source, names its slot, which then outlives the job. Of a sink, names its progress; the default is the table's name.");

  public static final ConfigOption<Start> START =
      ConfigOptions.key("start")
          .enumType(Start.class)
          .defaultValue(Start.INITIAL)
          .withDescription(
              "Whether a source first gives the table's rows, or only the changes after the job's start.");

  public static final ConfigOption<Boolean> ONCE =
      ConfigOptions.key("once")
          .booleanType()
          .defaultValue(false)
          .withDescription("Whether a source ends after all that was committed before the start.");

  public static final ConfigOption<Mode> MODE =
      ConfigOptions.key("mode")
          .enumType(Mode.class)
          .defaultValue(Mode.CHANGELOG)
          .withDescription(
              "Whether a source gives the table's changelog, or each change as a new row.");

  public static final ConfigOption<OnTruncate> ON_TRUNCATE =
      ConfigOptions.key("on-truncate")
          .enumType(OnTruncate.class)
          .defaultValue(OnTruncate.FAIL)
          .withDescription(
              "Whether a TRUNCATE stops the job, or leaves the truncated rows in its result.");

  public static final ConfigOption<Boolean> RELOAD =
      ConfigOptions.key("reload")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Whether a job that starts without a checkpoint replaces a sink's rows, whoever wrote them.");

  public static final ConfigOption<Integer> PARALLELISM =
      ConfigOptions.key("parallelism")
          .intType()
          .noDefaultValue()
          .withDescription(
              "How many subtasks read a source's rows, or write a sink's. The default is the job's parallelism.");

  static final Caller CALLER =
      new Caller.InSql(
          "run the statement again, from no savepoint, and with 'reload' = 'true' on a TableStream sink",
          "give this job's sink another 'name'");

  private final Configuration values;
  private final boolean batch;
  private final Caller caller;
  private final Selection.@Nullable Declared topic;
  private @Nullable ValidationException wrong;

  /** Those of a table that a statement of ours has declared, for a job in streaming mode. */
  Options(Configuration values, Caller caller, Selection.@Nullable Declared topic) {
    this.values = values;
    this.batch = false;
    this.caller = caller;
    this.topic = topic;
  }

  /** Throws nothing: Flink would add all options to the message, and so the address's password. */
  Options(DynamicTableFactory factory, DynamicTableFactory.Context context) {
    caller = CALLER;
    topic = null;
    values = Configuration.fromMap(context.getCatalogTable().getOptions());
    batch =
        context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    try {
      FactoryUtil.createTableFactoryHelper(factory, context).validate();
    } catch (ValidationException e) {
      wrong = e;
    }
  }

  private ReadableConfig valid() {
    if (wrong != null) {
      throw wrong;
    }
    return values;
  }

  <T> T get(ConfigOption<T> option) {
    return valid().get(option);
  }

  Caller caller() {
    return caller;
  }

  /** Returns how a topic is read, where a stream says so and not the table's declaration. */
  Selection.@Nullable Declared topic() {
    return topic;
  }

  boolean isBatch() {
    return batch;
  }

  Address address() {
    return new Address(get(URL));
  }

  TablePattern table() {
    List<TablePattern> tables = TablePattern.parse(get(TABLE));
    if (tables.size() > 1 || tables.get(0).isWild()) {
      throw new Fatal(
          "The option 'table' is '%s', which is not one table.".formatted(get(TABLE)),
          "Declare each table by itself. Write a name that holds a comma or a star in double quotes.");
    }
    return tables.get(0);
  }

  @Nullable String name() {
    return valid().getOptional(NAME).map(Names::replication).orElse(null);
  }

  @Nullable Integer parallelism() {
    return valid().getOptional(PARALLELISM).map(Topology::checkParallelism).orElse(null);
  }
}
