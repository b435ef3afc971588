package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.rig.Database;
import io.tablestream.benchmark.rig.Probe;
import io.tablestream.benchmark.rig.Synthetic;
import java.util.List;

/** An update of every value of every row, in transactions of 100 rows. */
record Rewrite(Synthetic data) implements Writes {
  private static final String WRITER =
      """
      DO $do$
      BEGIN
        FOR low IN 1..%s BY 100 LOOP
          FOR t IN 1..%s LOOP
            EXECUTE 'UPDATE t' || t || $$ SET %s WHERE id BETWEEN $1 AND $1 + 99 $$ USING low;
            COMMIT;
          END LOOP;
        END LOOP;
      END $do$
      """;

  @Override
  public void write(Database source) {
    source
        .sql()
        .execute(
            "SET synchronous_commit = off",
            WRITER.formatted(data.rows(), data.tables(), data.secondVersion()));
  }

  @Override
  public Probe applied() {
    return new Probe(
        "SELECT version = 2 FROM t" + data.tables() + " WHERE id = ?", List.of(data.rows()));
  }
}
