package io.tablestream.mysql.internal;

import io.tablestream.internal.support.Address;
import io.tablestream.internal.spi.Connector;
import java.util.function.Consumer;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.spi.History;
import java.util.List;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Target;

/** MySQL 8.0 and later, as a source and as a target. */
public final class MySqlConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of(Server.PRODUCT);
  }

  @Override
  public Source source(Address address, Consumer<String> notices) {
    throw new Fatal("MySQL cannot be a source.", "Name another source.");
  }

  @Override
  public History history(Address address, Consumer<String> notices) {
    throw new Fatal("A MySQL location has no streams.", "Name another location.");
  }

  @Override
  public Target target(Address address, Consumer<String> notices) {
    throw new Fatal("MySQL cannot be a target.", "Name another target.");
  }
}
