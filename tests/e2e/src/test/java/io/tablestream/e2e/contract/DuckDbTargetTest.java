package io.tablestream.e2e.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.jobs.Replication;
import io.tablestream.testkit.contract.DuckDbFixture;
import io.tablestream.testkit.contract.TargetContract;
import io.tablestream.testkit.contract.TargetFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuckDbTargetTest extends TargetContract {
  @Override
  protected TargetFixture newTarget(Path directory) {
    return new DuckDbFixture(directory.resolve("copy.duckdb")).keptOpen();
  }

  @Test
  void foreignKeysAreRefusedAtTheStart() {
    rig()
        .onBoth(
            "CREATE TABLE public.parent (id int PRIMARY KEY)",
            "CREATE TABLE public.child (id int PRIMARY KEY, parent int REFERENCES public.parent (id))");

    assertThatThrownBy(rig()::runOnce)
        .hasMessageContainingAll(
            "public.parent is part of a foreign key", "public.child is part of a foreign key");
  }

  @Test
  void aNewFileMayBeNamedLikeASchema(@TempDir Path directory) {
    TargetFixture file = new DuckDbFixture(directory.resolve("new/public.duckdb"));
    rig().source().execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
    Replication replication = rig().replication().to(file.address()).once().build();
    replication.run();
    rig().source().execute("UPDATE t SET id = 3 WHERE id = 1");

    replication.run();

    assertThat(file.lines("SELECT id FROM public.public.t")).containsExactly("2", "3");
  }

  @Test
  void namesThatDifferOnlyInTheCaseOfAsciiLettersAreRefusedAndOthersAreNot() {
    rig()
        .source()
        .execute(
            "CREATE TABLE \"é\" (id int PRIMARY KEY); INSERT INTO \"é\" VALUES (1)",
            "CREATE TABLE \"É\" (other text PRIMARY KEY); INSERT INTO \"É\" VALUES ('x')");
    rig().runOnce();
    rig().assertEqual();

    rig()
        .source()
        .execute(
            "CREATE TABLE \"T\" (id int PRIMARY KEY)",
            "CREATE TABLE t (id int PRIMARY KEY, \"ID\" int)");

    assertThatThrownBy(rig()::runOnce)
        .hasMessageContainingAll("already the target of", "which the target cannot tell apart");
  }

  @Test
  void aValueThatDoesNotFitStopsTheLoadAndTheStreamUntilItIsReplaced() {
    rig()
        .source()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, price numeric(10,2), late timestamp)",
            "INSERT INTO t VALUES (1, 1.5, NULL), (42, 'NaN', NULL)");
    assertThatThrownBy(rig()::runOnce)
        .hasMessageContainingAll("'NaN'", "id = 42", "--replace-unfit 'public.t.price=");

    Replication.Builder replacing = rig().replication().once().replaceUnfit("public.t.price", "-1");
    replacing.build().run();
    rig().source().execute("INSERT INTO t VALUES (43, 'NaN', '294276-01-01')");
    assertThatThrownBy(replacing.build()::run)
        .hasMessageContainingAll("294276-01-01", "id = 43", "--replace-unfit 'public.t.late=");

    replacing.replaceUnfit("public.t.late", "NULL").build().run();

    assertThat(rig().target().lines("SELECT * FROM public.t"))
        .containsExactly("1|1.50|<null>", "42|-1.00|<null>", "43|-1.00|<null>");
  }
}
