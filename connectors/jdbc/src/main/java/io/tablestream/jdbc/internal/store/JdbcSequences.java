package io.tablestream.jdbc.internal.store;

import io.tablestream.internal.spi.Sequences;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Sql;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the sequences of all SQL databases have in common. */
public abstract class JdbcSequences implements Sequences {
  protected final Database database;
  protected final Dialect dialect;

  protected JdbcSequences(Database database, Dialect dialect) {
    this.database = database;
    this.dialect = dialect;
  }

  @Override
  public @Nullable BigInteger furthest(Numbered column) {
    boolean up = column.sequence().step() > 0;
    return database
        .read(
            "read " + column.table(),
            sql ->
                sql.one(
                    "SELECT %s(%s) FROM %s"
                        .formatted(
                            up ? "max" : "min",
                            Sql.quote(column.column()),
                            dialect.name(sql, column.table())),
                    row -> Optional.ofNullable(row.getString(1))))
        .map(BigDecimal::new)
        .map(value -> value.setScale(0, up ? RoundingMode.FLOOR : RoundingMode.CEILING))
        .map(BigDecimal::toBigInteger)
        .orElse(null);
  }
}
