package io.tablestream.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.Durations;
import io.tablestream.testkit.Exit;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The soak. Unless {@code ./soak} gives it a length, it is one round of events. */
class SoakTest {
  private static final Duration LENGTH =
      Durations.parse("The soak's length", System.getProperty("tablestream.soak", "0s"));
  private static final long SEED = Long.getLong("tablestream.seed", 1);

  private final long start = System.nanoTime();

  @Test
  void aJobOutlivesEveryKindOfFailureShowsOnlyRealStatesAndDoesNotGrow()
      throws IOException, SQLException {
    System.out.printf("Soaking for %s seconds with the seed %s.%n", LENGTH.toSeconds(), SEED);
    try (Site site = new Site();
        Shop shop = new Shop(site.source.database(), SEED);
        Reader reader = new Reader(site.target.database())) {
      if (site.disk == null) {
        System.out.println("The target's disk will NOT be filled: that takes root on Linux.");
      }
      Samples samples =
          new Samples(site.source.database(), site.target.database(), site.cli.workingDirectory());
      Trouble trouble = new Trouble(site, shop, SEED);
      catchUp(site, shop, reader);
      do {
        // One process lives through the last two thirds, or a kill would hide what it leaks.
        boolean kills = LENGTH.isZero() || elapsed().compareTo(LENGTH.dividedBy(3)) < 0;
        for (Supplier<String> event : trouble.round(kills)) {
          String what = event.get();
          catchUp(site, shop, reader);
          site.source.proxy().cutFrozen();
          site.target.proxy().cutFrozen();
          samples.take(site.job(), elapsed().toSeconds(), what);
        }
      } while (elapsed().compareTo(LENGTH) < 0);

      shop.finish();
      catchUp(site, shop, reader);
      String missing = "SELECT 1 WHERE to_regclass('%s') IS NULL".formatted(shop.newest());
      site.job().await("the newest table", () -> site.target.database().rows(missing).isEmpty());
      System.out.printf(
          "The reader has checked %s states of %s steps.%n", reader.states(), reader.step());
      compare(site);
      samples.assertFlat();
      site.job().terminate().assertSuccess();
    }
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private static void catchUp(Site site, Shop shop, Reader reader) {
    long step = shop.lastStep();
    site.job().await("step " + step + " in the copy", () -> reader.step() >= step);
  }

  private static void compare(Site site) {
    Exit compared =
        site.cli.run(
            "compare",
            "--from=" + site.source.database().address(),
            "--to=" + site.target.database().address(),
            "--tables=public.*");
    System.out.print(compared.stdout());
    compared.assertSuccess();
    String columns =
        """
        SELECT table_name, column_name, data_type FROM information_schema.columns
        WHERE table_name = 'items' ORDER BY 1, 2
        """;
    assertThat(site.target.database().lines(columns))
        .isEqualTo(site.source.database().lines(columns));
  }

  @Test
  void aGaugeMayJumpAboutButNotCreepUp() {
    List<Double> jumps = List.of(50.0, 52.0, 90.0, 49.0, 51.0, 140.0, 50.0, 53.0);
    List<Double> creeps = IntStream.range(0, 200).mapToObj(n -> 50 + n / 5.0).toList();

    assertThat(Gauge.HEAP.trend(jumps).isFlat()).isTrue();
    assertThat(Gauge.HEAP.trend(creeps).isFlat()).isFalse();
  }
}
