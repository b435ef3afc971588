package io.tablestream.postgres.internal;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Parameter;
import io.tablestream.jdbc.internal.CatalogHost;
import io.tablestream.jdbc.internal.sink.JdbcTarget;
import io.tablestream.postgres.internal.dialect.PostgresDialect;
import io.tablestream.postgres.internal.dialect.PostgresStore;
import io.tablestream.postgres.internal.source.PostgresHistory;
import io.tablestream.postgres.internal.source.PostgresSource;
import java.util.List;
import java.util.function.Consumer;

/** PostgreSQL 15 to 18, as a source and as a target. */
public final class PostgresConnector implements Connector, CatalogHost.Provider {
  @Override
  public List<String> schemes() {
    return List.of("postgresql", "postgres");
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        new Parameter(
            Server.PUBLICATION,
            "NAME",
            "Of a source: a publication of someone else's to read through, as --publication names one."));
  }

  @Override
  public Address throughPublication(Address address, String name) {
    return address.with(Server.PUBLICATION, name);
  }

  @Override
  public boolean passesRowsTo(Connector target) {
    return target instanceof PostgresConnector;
  }

  @Override
  public Source source(Address address, Consumer<String> notices) {
    return new PostgresSource(new Server(address, Server.Role.SOURCE), notices);
  }

  @Override
  public History history(Address address, Consumer<String> notices) {
    return new PostgresHistory(new Server(address, Server.Role.SOURCE), notices);
  }

  @Override
  public CatalogHost catalogHost(Address address) {
    return new PostgresCatalogHost(new Server(address, Server.Role.CATALOG));
  }

  @Override
  public Target target(Address address, Consumer<String> notices) {
    return new JdbcTarget(new Server(address, Server.Role.TARGET), new PostgresDialect());
  }

  @Override
  public Store store(Address address, Consumer<String> notices) {
    return new PostgresStore(() -> new Server(address, Server.Role.LOCATION));
  }
}
