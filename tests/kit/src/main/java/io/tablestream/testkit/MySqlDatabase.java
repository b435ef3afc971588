package io.tablestream.testkit;

import io.tablestream.internal.support.Endpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A MySQL database of one test. */
public final class MySqlDatabase implements SqlDatabase, AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final MySqlServer server;
  private final String name;

  MySqlDatabase(MySqlServer server) {
    this(server, "test_" + COUNT.incrementAndGet());
    server.execute("CREATE DATABASE " + name);
  }

  MySqlDatabase(MySqlServer server, String name) {
    this.server = server;
    this.name = name;
  }

  public MySqlServer server() {
    return server;
  }

  public String name() {
    return name;
  }

  /** The address for root. */
  @Override
  public String address() {
    return server.address(name);
  }

  /** The address for another user. Users belong to the server, so give each test's its own name. */
  public String address(String user, String password) {
    return address()
        .replace("//root@", "//" + Endpoint.encode(user) + ":" + Endpoint.encode(password) + "@");
  }

  @Override
  public Connection connect() throws SQLException {
    return server.connect(name);
  }

  /** Ends the sessions that use the database, and drops it. The server must be up. */
  @Override
  public void close() {
    for (List<@Nullable String> session :
        new MySqlDatabase(server, "mysql")
            .rows("SELECT id FROM information_schema.processlist WHERE db = ?", name)) {
      server.kill(session.get(0));
    }
    server.execute("DROP DATABASE IF EXISTS " + name);
  }
}
