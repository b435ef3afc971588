package io.tablestream.sql.internal.engine;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Column;
import io.tablestream.sql.internal.read.Scan;
import io.tablestream.sql.internal.read.ScanSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;

/** The Flink catalog that holds the scans of the query that is being planned. */
final class ScanCatalog extends GenericInMemoryCatalog implements DynamicTableSourceFactory {
  static final String NAME = "_tablestream";

  private final Map<ObjectPath, Scan> scans = new HashMap<>();

  ScanCatalog() {
    super(NAME);
  }

  void add(ObjectPath path, Scan scan, Predicate<Column> onlyPassed) {
    ScanSource.put(this, path, ScanSource.table(scan, onlyPassed));
    scans.put(path, scan);
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(this);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    ObjectPath path = context.getObjectIdentifier().toObjectPath();
    return ScanSource.of(
        path.getFullName(), requireNonNull(scans.get(path)), context.getPhysicalRowDataType());
  }

  @Override
  public String factoryIdentifier() {
    return NAME;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
