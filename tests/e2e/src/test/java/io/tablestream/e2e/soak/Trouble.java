package io.tablestream.e2e.soak;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.support.Retry;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.SmallDisk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * All that the soak does to a job. Each event returns when its cause is gone, and says what it was.
 */
final class Trouble {
  private final Site site;
  private final Shop shop;
  private final Random random;

  Trouble(Site site, Shop shop, long seed) {
    this.site = site;
    this.shop = shop;
    this.random = new Random(seed);
  }

  /** Returns each kind of event once, in a random order after the kill, if there is one. */
  List<Supplier<String>> round(boolean kills) {
    List<Supplier<String>> events = new ArrayList<>();
    for (Site.End end : List.of(site.source, site.target)) {
      events.add(() -> lead() + restart(end));
      events.add(() -> lead() + freeze(end));
    }
    events.add(() -> lead() + cut(random.nextBoolean() ? site.source : site.target));
    events.add(shop::alter);
    if (site.disk != null) {
      events.add(() -> fill(requireNonNull(site.disk)));
    }
    Collections.shuffle(events, random);
    if (kills) {
      events.add(0, () -> lead() + kill());
    }
    return events;
  }

  /** Gives the job something to be in the middle of, and lets it get to a random point. */
  private String lead() {
    String lead =
        switch (random.nextInt(3)) {
          case 0 -> shop.alter() + "; ";
          case 1 -> {
            shop.burst();
            yield "a large transaction; ";
          }
          default -> "";
        };
    Retry.pause(Duration.ofMillis(random.nextInt(lead.isEmpty() ? 200 : 1200)));
    return lead;
  }

  private String kill() {
    site.kill();
    return random.nextBoolean() ? "kill -9" : "kill -9; " + shop.alter() + "; " + shop.alter();
  }

  private String restart(Site.End end) {
    boolean crash = random.nextBoolean();
    untilSaid(
        "Cannot .* the " + end.role(), crash ? end.server()::crash : end.server()::stop, () -> {});
    end.server().start();
    return "the " + end.role() + (crash ? " crashes" : " restarts");
  }

  private static String cut(Site.End end) {
    end.proxy().cut();
    return "the " + end.role() + "'s connections are cut";
  }

  /** The frozen sessions stay on the server until the job has got past them. */
  private String freeze(Site.End end) {
    untilSaid("the " + end.role() + " .* not answer", end.proxy()::freezeAll, () -> {});
    end.proxy().admit();
    return "the " + end.role() + "'s connections freeze";
  }

  private String fill(SmallDisk disk) {
    untilSaid(
        "No space left on device",
        () -> {
          disk.fill();
          shop.burst();
        },
        disk::fill);
    disk.free();
    return "the target's disk is full";
  }

  private void untilSaid(String pattern, Runnable cause, Runnable meanwhile) {
    ChildProcess job = site.job();
    int said = job.stderr().length();
    Pattern retry = Pattern.compile(pattern + ".* Retrying\\.");
    cause.run();
    job.await(
        retry.pattern(),
        () -> {
          meanwhile.run();
          return retry.matcher(job.stderr().substring(said)).find();
        });
  }
}
