package io.tablestream.sql.internal.engine;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.sql.internal.types.FlinkTypes;
import io.tablestream.sql.internal.types.FlinkValues;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** The rows of a running query, in the text form of {@link Values}. Closing it ends the job. */
public final class QueryRows implements Iterator<List<@Nullable String>>, AutoCloseable {
  private static final int STOP_SECONDS = 5;

  private final TableResultInternal result;
  private final List<Column> columns;
  private final List<LogicalType> types;
  private final List<RowData.FieldGetter> getters = new ArrayList<>();
  private final CloseableIterator<RowData> rows;
  private final Cancellation cancellation;
  private final Cancellation.Watched watched;
  private RowKind kind = RowKind.INSERT;

  QueryRows(TableResult result, List<Column> columns, Cancellation cancellation) {
    this.result = (TableResultInternal) result;
    this.columns = columns;
    this.types =
        result.getResolvedSchema().getColumnDataTypes().stream()
            .map(DataType::getLogicalType)
            .toList();
    types.forEach(
        type ->
            getters.add(
                type.is(LogicalTypeRoot.NULL)
                    ? row -> null
                    : RowData.createFieldGetter(type.copy(true), getters.size())));
    this.rows = this.result.collectInternal();
    this.cancellation = cancellation;
    this.watched = result.getJobClient().map(cancellation::watch).orElse(() -> {});
  }

  public List<Column> columns() {
    return columns;
  }

  @Override
  public boolean hasNext() {
    cancellation.check();
    boolean more = FlinkErrors.guard(null, rows::hasNext);
    cancellation.check();
    return more;
  }

  @Override
  public List<@Nullable String> next() {
    RowData row = rows.next();
    kind = row.getRowKind();
    List<@Nullable String> values = new ArrayList<>(types.size());
    for (int i = 0; i < types.size(); i++) {
      Object value = getters.get(i).getFieldOrNull(row);
      values.add(value == null ? null : print(i, value, row));
    }
    return values;
  }

  /** Returns what the last row does to the result. */
  RowKind kind() {
    return kind;
  }

  /**
   * Ends a job that would not end by itself, and waits a while for that, so that none is left on a
   * cluster.
   */
  void stop() {
    close();
    JobClient job = result.getJobClient().orElseThrow();
    job.getJobExecutionResult()
        .handle((ended, failure) -> true)
        .completeOnTimeout(false, STOP_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  private String print(int index, Object value, RowData row) {
    LogicalType type = types.get(index);
    Column column = columns.get(index);
    if (column.kind() == Kind.OTHER && !(value instanceof StringData)) {
      return result.getRowDataToStringConverter().convert(row)[index];
    }
    if (Columns.isPadded(column)) {
      String text = value.toString();
      return text
          + " ".repeat(Math.max(0, column.precision() - text.codePointCount(0, text.length())));
    }
    // The 18 places are our choice for a number that declares none, and no part of its value.
    if (value instanceof DecimalData decimal
        && type.copy(true).equals(FlinkTypes.of(Columns.of("", Kind.DECIMAL)).getLogicalType())) {
      return decimal.toBigDecimal().stripTrailingZeros().toPlainString();
    }
    try {
      return FlinkValues.print(type, value);
    } catch (IllegalArgumentException e) {
      throw new Fatal(
          "The result's column %s holds %s, which is finer than a microsecond."
              .formatted(column.name(), value),
          "CAST it to TIMESTAMP(6), or to STRING.",
          e);
    }
  }

  /** Waits for the job's end, once all rows are read. */
  public JobExecutionResult job() {
    return await(result.getJobClient().orElseThrow());
  }

  static JobExecutionResult await(JobClient job) {
    try {
      return job.getJobExecutionResult().get();
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    } catch (ExecutionException e) {
      throw FlinkErrors.explain(null, e);
    }
  }

  @Override
  public void close() {
    watched.close();
  }
}
