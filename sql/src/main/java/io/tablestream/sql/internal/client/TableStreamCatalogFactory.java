package io.tablestream.sql.internal.client;

import io.tablestream.sql.internal.catalog.Catalog.Site;
import io.tablestream.sql.internal.connector.TableStreamFactory;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** {@code 'type' = 'tablestream'}. */
public final class TableStreamCatalogFactory implements CatalogFactory {
  static final ConfigOption<String> HOME =
      ConfigOptions.key("home")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "The directory of the stream catalog and of the location local. The default is $TABLESTREAM_HOME, or else ./.tablestream.");

  static final ConfigOption<String> CATALOG =
      ConfigOptions.key("catalog")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "The address of a PostgreSQL database that holds a shared stream catalog. The default is $TABLESTREAM_CATALOG.");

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
    return Set.of(HOME, CATALOG);
  }

  /** Leaves all checks to the opening: Flink adds the options to what is thrown here. */
  @Override
  public Catalog createCatalog(Context context) {
    return new LocationCatalog(context.getName(), context.getClassLoader(), () -> site(context));
  }

  private Site site(Context context) {
    FactoryUtil.createCatalogFactoryHelper(this, context).validate();
    Configuration options = Configuration.fromMap(context.getOptions());
    return Site.of(options.get(HOME), options.get(CATALOG));
  }
}
