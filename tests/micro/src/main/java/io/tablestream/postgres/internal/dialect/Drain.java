package io.tablestream.postgres.internal.dialect;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.openjdk.jmh.infra.Blackhole;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.BaseConnection;

/** Discards the bytes of a COPY, since a server would take far longer than their encoding. */
final class Drain extends CopyManager {
  private final Blackhole out;

  private Drain(BaseConnection connection, Blackhole out) throws SQLException {
    super(connection);
    this.out = out;
  }

  /** Returns a connection that is like the given one, but for COPY FROM STDIN. */
  static Connection before(Connection real, Blackhole out) throws SQLException {
    BaseConnection connection = real.unwrap(BaseConnection.class);
    Drain drain = new Drain(connection, out);
    return proxy(
        BaseConnection.class,
        (self, method, arguments) ->
            switch (method.getName()) {
              case "unwrap" -> self;
              case "getCopyAPI" -> drain;
              default -> method.invoke(connection, arguments);
            });
  }

  @Override
  public CopyIn copyIn(String statement) {
    return proxy(
        CopyIn.class,
        (self, method, arguments) -> {
          out.consume(arguments);
          // A method without a result ignores this.
          return method.getReturnType() == boolean.class ? (Object) false : (Object) 0L;
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
