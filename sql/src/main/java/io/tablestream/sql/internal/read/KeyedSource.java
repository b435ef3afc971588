package io.tablestream.sql.internal.read;

import java.util.List;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.expressions.ResolvedExpression;

/** A table with a primary key, as Flink's planner sees it. */
final class KeyedSource extends ScanSource implements SupportsFilterPushDown {
  private TableScan table;

  KeyedSource(String name, TableScan table, Scan.Projection projection) {
    super(name, table, projection);
    this.table = table;
  }

  /** Flink tests every condition all the same, so a database's collation changes no result. */
  @Override
  public Result applyFilters(List<ResolvedExpression> filters) {
    KeyFilters found = KeyFilters.of(table.table(), filters);
    table = table.matching(found.matches());
    return Result.of(found.filters(), filters);
  }

  @Override
  Scan scan() {
    return table;
  }

  @Override
  public DynamicTableSource copy() {
    return new KeyedSource(asSummaryString(), table, projection());
  }
}
