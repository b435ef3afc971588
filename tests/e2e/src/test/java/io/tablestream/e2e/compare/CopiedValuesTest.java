package io.tablestream.e2e.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.contract.DuckDbFixture;
import io.tablestream.testkit.contract.MySqlTargetFixture;
import io.tablestream.testkit.contract.PostgresTargetFixture;
import io.tablestream.testkit.contract.Rig;
import io.tablestream.testkit.contract.Samples;
import io.tablestream.testkit.contract.TargetFixture;
import io.tablestream.testkit.contract.ValueTrip;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** That what a replication has copied is equal, whatever its type, and can be repaired. */
@Tag("soak")
@Timeout(180)
class CopiedValuesTest extends Databases {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  private record Fixed(TargetFixture fixture) implements SqlDatabase {
    @Override
    public String address() {
      return fixture.address();
    }

    @Override
    public Connection connect() throws SQLException {
      return fixture.connect();
    }
  }

  @ParameterizedTest
  @EnumSource(Product.class)
  void everyTypeOfPostgres(Product product) {
    TargetFixture target =
        switch (product) {
          case POSTGRES -> new PostgresTargetFixture();
          case MYSQL -> new MySqlTargetFixture();
          case DUCKDB -> new DuckDbFixture(directory.resolve("copy.duckdb"));
        };
    Rig rig = keep(new Rig(target));
    rig.source().execute(Samples.CREATE_TYPES);
    ValueTrip unused =
        new ValueTrip(
            rig,
            List.of(Samples.PORTABLE, Samples.OTHER_BUILT_IN, Samples.ENUM, Samples.USER_DEFINED));
    if (product == Product.DUCKDB) {
      // A replication can store such JSON there, but no statement can.
      for (int i = 0; i < Samples.PORTABLE.size(); i++) {
        if (Samples.PORTABLE.get(i).type().equals("json")) {
          for (String table : List.of("keyed", "keyless")) {
            rig.source().execute("DELETE FROM %s WHERE c%s::text ~ 'ud800'".formatted(table, i));
          }
        }
      }
    }
    rig.runOnce();

    assertEqualAndRepairable(rig.source(), new Fixed(target), "public.");
  }

  @ParameterizedTest
  @EnumSource(Product.class)
  void everyTypeOfMySql(Product product) {
    SqlDatabase source = source(Product.MYSQL);
    SqlDatabase target = target(product);
    source.execute(
        """
        CREATE TABLE keyed (id int PRIMARY KEY, c1 smallint, a tinyint(1), b bigint unsigned, c bit(1),
          d bit(9), e bit(64), f year, g decimal(6,2) zerofill, h decimal(65,30), i float, j double,
          k date, l time(3), m datetime(6), n timestamp(2) NULL, o char(4) CHARACTER SET latin1,
          p enum('x', 'y'), q set('x', 'y'), r binary(3), s json, t geometry, u text)
        """,
        """
        INSERT INTO keyed VALUES
          (1, 0, 5, 18446744073709551615, 1, 257, 18446744073709551615, 2020, 1.5, -0.5, 0.12345678,
           -1.2345678901234567e-100, '1000-01-01', '23:59:59.5', '2020-01-01 00:00:00.000001',
           '2020-06-01 10:00:00', 'é', 'y', 'x,y', x'00ff', '{"b": 1.0, "a": [null, "é"]}', point(1, 2), 'a '),
          (2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1e30, 100, '9999-12-31', '00:00:00', '2020-01-10',
           NULL, '', 'x', '', '', 'null', NULL, '')
        """,
        "INSERT INTO keyed (id) VALUES (3)",
        "CREATE TABLE keyless AS SELECT * FROM keyed");
    MiniFlink.replication(source.address(), target.address())
        .tables("keyed,keyless")
        .once()
        .build()
        .run();

    assertEqualAndRepairable(source, target, "");
  }

  private void assertEqualAndRepairable(SqlDatabase source, SqlDatabase target, String schema) {
    for (String table : List.of("keyed", "keyless")) {
      assertThat(compare(source, target, table).lines()).as(table).isEmpty();
      // No hash is equal then, so every value is compared, and written again.
      target.execute("UPDATE %s%s SET c1 = 7".formatted(schema, table));
    }
    assertThat(repair(source, target, "keyed").differences())
        .isNotEmpty()
        .allSatisfy(difference -> assertThat(difference.changed()).containsExactly("c1"));
    assertThat(repair(source, target, "keyless").report().unchanged()).isZero();
  }

  @Test
  void theSameBytesInAnotherEncodingAreAnotherTextAndTheSameLettersAreNot() {
    SqlDatabase latin =
        keep(
            PostgresServer.source()
                .newDatabase(
                    "ENCODING 'LATIN1' LOCALE_PROVIDER libc LOCALE 'C' TEMPLATE template0"));
    SqlDatabase target = target(Product.POSTGRES);
    String table = "CREATE TABLE t (id int PRIMARY KEY, v text)";
    latin.execute(table, "INSERT INTO t VALUES (1, 'é'), (2, 'Ã©'), (3, NULL)");
    target.execute(table, "INSERT INTO t VALUES (1, 'é'), (2, 'é'), (3, NULL)");

    Found found = compare(latin, target, "t");

    assertThat(found.lines()).containsExactly("UPDATE [2, Ã©] [2, é]");
    assertThat(found.report().fetched()).isEqualTo(2);
  }
}
