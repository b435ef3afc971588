package io.tablestream.sql.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.CatalogHost;
import io.tablestream.jdbc.internal.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to the stream catalog, for one thread. Its tables are a stored format: change them
 * only with {@link #FORMAT} and a migration.
 */
public final class Catalog implements AutoCloseable {
  private static final int FORMAT = 1;

  /** Opens the catalog in a directory, or the one at an address. */
  public record Site(Path home, @Nullable Address shared) {
    /** Returns the site that a user has given. The environment fills in what is null. */
    public static Site of(@Nullable String home, @Nullable String shared) {
      String directory = home != null ? home : System.getenv().getOrDefault("TABLESTREAM_HOME", "");
      String address =
          shared != null ? shared : System.getenv().getOrDefault("TABLESTREAM_CATALOG", "");
      return new Site(
          Path.of(directory.isBlank() ? ".tablestream" : directory).toAbsolutePath(),
          address.isBlank() ? null : new Address(address));
    }

    public Catalog open(Consumer<String> notices) {
      if (shared == null) {
        return new Catalog(new SqliteHost(home.resolve("catalog.db")), this, notices);
      }
      if (Connector.of(shared) instanceof CatalogHost.Provider provider) {
        return new Catalog(provider.catalogHost(shared), this, notices);
      }
      throw new Fatal(
          "A shared catalog cannot be kept in " + shared.scheme() + ".",
          "Give the address of a PostgreSQL database.");
    }
  }

  private final CatalogHost host;
  private final Site site;
  private final Locks locks;
  private final Consumer<String> notices;
  private @Nullable String id;

  private Catalog(CatalogHost host, Site site, Consumer<String> notices) {
    this.host = host;
    this.site = site;
    this.notices = notices;
    this.locks = new Locks(host, notices);
  }

  /** Returns what tells this catalog from all others, so that their slots never share a name. */
  public String id() {
    if (id == null) {
      id = host.database().call("open the tables", this::openTables);
    }
    return id;
  }

  private String openTables(Sql outer) throws SQLException {
    if (!host.hasTable(outer, "catalog_format")) {
      Sql.Step create =
          sql -> {
            host.beginCreating(sql);
            if (!host.hasTable(sql, "catalog_format")) {
              for (String statement : definitions()) {
                sql.execute(statement);
              }
              sql.update(
                  "INSERT INTO catalog_format VALUES (?, ?)", FORMAT, UUID.randomUUID().toString());
            }
          };
      outer.transaction(create.asWork());
    }
    StateFormat.require(
        "The stream catalog",
        outer.one("SELECT version FROM catalog_format", row -> row.getInt(1)),
        FORMAT);
    return outer.text("SELECT id FROM catalog_format");
  }

  private static List<String> definitions() {
    try (InputStream file = requireNonNull(Catalog.class.getResourceAsStream("catalog.sql"))) {
      return List.of(new String(file.readAllBytes(), UTF_8).strip().split("(?m);$"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Site site() {
    return site;
  }

  public Consumer<String> notices() {
    return notices;
  }

  public Locks locks() {
    return locks;
  }

  public Locations locations() {
    return new Locations(this);
  }

  public StreamEntries streams() {
    return new StreamEntries(this);
  }

  public JobTableEntries jobTables() {
    return new JobTableEntries(this);
  }

  public DynamicEntries dynamicTables() {
    return new DynamicEntries(this);
  }

  public TopicTables topicTables() {
    return new TopicTables(this);
  }

  public Retentions retentions() {
    return new Retentions(this);
  }

  public Holdings holdings() {
    return new Holdings(this);
  }

  /** Returns whether it has one of the tables that are made on demand. */
  boolean has(String table) {
    id();
    return host.database().call("read", sql -> host.hasTable(sql, table));
  }

  /** Makes such a table, unless it is there. */
  void create(String table, String columns) {
    if (!has(table)) {
      Sql.Step create =
          sql -> {
            host.beginCreating(sql);
            sql.execute("CREATE TABLE IF NOT EXISTS %s (%s)".formatted(table, columns));
          };
      atomically(() -> host.database().run("write", create));
    }
  }

  <T> List<T> list(String query, Sql.RowReader<T> reader, @Nullable Object... values) {
    id();
    return host.database().call("read", sql -> sql.list(query, reader, values));
  }

  long update(String statement, @Nullable Object... values) {
    id();
    return host.database().call("write", sql -> sql.update(statement, values));
  }

  /** Commits all that the work does to this catalog, or nothing. */
  public void atomically(Runnable work) {
    id();
    Sql.Step step = sql -> work.run();
    host.database()
        .call(
            "write",
            sql ->
                sql.connection().getAutoCommit()
                    ? sql.transaction(step.asWork())
                    : step.asWork().run(sql));
  }

  static @Nullable Long optionalLong(ResultSet row, String column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? null : value;
  }

  @Override
  public void close() {
    host.database().close();
  }
}
