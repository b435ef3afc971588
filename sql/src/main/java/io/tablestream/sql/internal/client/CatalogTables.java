package io.tablestream.sql.internal.client;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.connector.Options;
import io.tablestream.sql.internal.connector.TableStreamFactory;
import io.tablestream.sql.internal.read.Scan;
import io.tablestream.sql.internal.read.ScanSource;
import io.tablestream.sql.internal.read.TableScan;
import io.tablestream.sql.internal.syntax.Ident;
import io.tablestream.sql.internal.types.FlinkTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/**
 * The catalog's entries as Flink's tables, sources and sinks. A table's options never hold its
 * address, which Flink would show in SHOW CREATE TABLE and in errors.
 */
final class CatalogTables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  private final Catalog.Site site;
  private final Previews previews;

  CatalogTables(Catalog.Site site) {
    this.site = site;
    this.previews = new Previews(site);
  }

  Optional<CatalogTable> describe(ObjectPath path) {
    return CatalogNames.in(
        site, entries -> entries.find(path).map(entry -> describe(entries, entry)));
  }

  private CatalogTable describe(CatalogNames entries, CatalogNames.Entry entry) {
    if (!(entry instanceof CatalogNames.OfTable of)) {
      return ScanSource.table(scan(entries, entry), column -> false);
    }
    Table table = of.table();
    List<String> key = table.isKeyed() ? table.keyNames() : List.of();
    Schema.Builder schema = Schema.newBuilder();
    for (Column column : table.columns()) {
      DataType type = FlinkTypes.of(column);
      schema.column(column.name(), key.contains(column.name()) ? type.notNull() : type);
    }
    if (!key.isEmpty()) {
      schema.primaryKey(key);
    }
    return CatalogTable.newBuilder().schema(schema.build()).build();
  }

  private Scan scan(CatalogNames entries, CatalogNames.Entry entry) {
    if (entry instanceof CatalogNames.OfTable of) {
      return new TableScan(of.location().address(), of.table(), () -> "");
    }
    return entry instanceof CatalogNames.OfStream of
        ? previews.stream(entries.connections(), of.stream())
        : previews.listing(entries.connections(), ((CatalogNames.OfListing) entry).name());
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    return CatalogNames.in(
        site,
        entries -> {
          CatalogNames.Entry entry = find(entries, context);
          if (entry instanceof CatalogNames.OfTable of && isReadByConnector(entries, of, context)) {
            return connector(DynamicTableSourceFactory.class, context)
                .createDynamicTableSource(withAddress(context, of));
          }
          String name = context.getObjectIdentifier().toObjectPath().getFullName();
          if (!context.getCatalogTable().getOptions().isEmpty()) {
            throw new Fatal(
                name + " is read once, as it is, and takes no options.", "Leave out the hint.");
          }
          Scan scan = scan(entries, entry);
          if (!scan.columns().stream()
              .map(Column::name)
              .toList()
              .equals(DataType.getFieldNames(context.getPhysicalRowDataType()))) {
            throw changed(context);
          }
          return ScanSource.of(name, scan, context.getPhysicalRowDataType());
        });
  }

  /** A batch needs no changes, so it also takes views, and other tables that no log may follow. */
  private static boolean isReadByConnector(
      CatalogNames entries, CatalogNames.OfTable of, DynamicTableFactory.Context context) {
    return of.location().connector().hasLog()
        && (context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
                != RuntimeExecutionMode.BATCH
            || of.table().isKeyed()
            || entries
                .connections()
                .history(of.location().name())
                .tracked()
                .contains(of.table().name()));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    if (CatalogNames.in(site, entries -> find(entries, context))
        instanceof CatalogNames.OfTable of) {
      return connector(DynamicTableSinkFactory.class, context)
          .createDynamicTableSink(withAddress(context, of));
    }
    throw new Fatal(
        context.getObjectIdentifier().toObjectPath()
            + " is a stream or a listing, and cannot be written to.",
        "Write to a table.");
  }

  private static CatalogNames.Entry find(
      CatalogNames entries, DynamicTableFactory.Context context) {
    return entries
        .find(context.getObjectIdentifier().toObjectPath())
        .orElseThrow(() -> changed(context));
  }

  private static Fatal changed(DynamicTableFactory.Context context) {
    return new Fatal(
        context.getObjectIdentifier().toObjectPath()
            + " was dropped or altered as the statement began.",
        "Run the statement again.");
  }

  /**
   * The SQL client loads a jar anew for each statement. Only the statement's copy of the connector
   * shares one source and one sink with the tables that the user has declared.
   */
  private static <T extends DynamicTableFactory> T connector(
      Class<T> kind, DynamicTableFactory.Context context) {
    return FactoryUtil.discoverFactory(
        context.getClassLoader(), kind, TableStreamFactory.IDENTIFIER);
  }

  private static DynamicTableFactory.Context withAddress(
      DynamicTableFactory.Context context, CatalogNames.OfTable of) {
    TableName name = of.table().name();
    Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
    options.put(Options.URL.key(), of.location().text());
    options.put(
        Options.TABLE.key(), new Ident(name.schema(), true) + "." + new Ident(name.table(), true));
    return new FactoryUtil.DefaultDynamicTableContext(
        context.getObjectIdentifier(),
        context.getCatalogTable().copy(options),
        context.getEnrichmentOptions(),
        context.getConfiguration(),
        context.getClassLoader(),
        context.isTemporary());
  }

  @Override
  public String factoryIdentifier() {
    return TableStreamFactory.IDENTIFIER;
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
