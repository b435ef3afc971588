package io.tablestream.deploy.internal.shell;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Store;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.FullName;
import io.tablestream.sql.internal.catalog.Location;
import io.tablestream.sql.internal.catalog.StreamEntry;
import io.tablestream.sql.internal.syntax.Ident;
import io.tablestream.sql.internal.syntax.Keywords;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** Offers keywords, and the names of locations, tables and streams. */
final class Completion implements Completer {
  /** How long a key waits for a server. Names that come later are there for the next. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final Pattern BEFORE_A_NAME =
      Pattern.compile("(?i)\\b(FROM|INTO|JOIN|LOCATION)\\s+$");

  /** The names that have come so far. */
  private record Fetch(Set<String> names, CompletableFuture<Void> done) {}

  private final Catalog.Site site;
  private final Supplier<String> currentLocation;
  private final Map<String, Fetch> byLocation = new HashMap<>();

  Completion(Catalog.Site site, Supplier<String> currentLocation) {
    this.site = site;
    this.currentLocation = currentLocation;
  }

  /** Forgets the names, which a statement may have changed. */
  void forget() {
    byLocation.clear();
  }

  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    String word = line.word();
    Set<String> words = new TreeSet<>(names(currentLocation.get()));
    if (word.contains(".")) {
      words.addAll(names(word.substring(0, word.indexOf('.'))));
    } else {
      words.removeIf(name -> name.contains(".") && !name.startsWith("\""));
      boolean lower = !word.isEmpty() && word.equals(word.toLowerCase(Locale.ROOT));
      if (!BEFORE_A_NAME.matcher(line.line()).region(0, line.cursor() - word.length()).find()) {
        Keywords.ALL.forEach(
            keyword -> words.add(lower ? keyword.toLowerCase(Locale.ROOT) : keyword));
      }
    }
    words.stream()
        .filter(each -> each.regionMatches(true, 0, word, 0, word.length()))
        .forEach(each -> candidates.add(new Candidate(each)));
  }

  private Set<String> names(String location) {
    Fetch fetch = byLocation.computeIfAbsent(location, this::start);
    // Completion is no place for an error: the statement that needs the location will give it.
    fetch
        .done()
        .handle((ignored, failure) -> true)
        .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    return fetch.names();
  }

  private Fetch start(String location) {
    Set<String> names = new ConcurrentSkipListSet<>();
    boolean current = location.equals(currentLocation.get());
    return new Fetch(
        names,
        CompletableFuture.runAsync(
            () -> fetch(location, current, names),
            task -> new ExecutorThreadFactory("tablestream-names").newThread(task).start()));
  }

  private void fetch(String location, boolean current, Set<String> names) {
    try (Catalog catalog = site.open(notice -> {})) {
      List<Location> locations = catalog.locations().all();
      locations.forEach(each -> names.add(spell(each.name())));
      for (StreamEntry stream : catalog.streams().all()) {
        add(stream.name(), stream.name().location().equals(currentLocation.get()), true, names);
      }
      for (Location each : locations) {
        if (each.name().equals(location) || spell(each.name()).equalsIgnoreCase(location)) {
          try (Store store = each.store(notice -> {})) {
            String schema = store.defaultSchema();
            for (TableName table : store.tables()) {
              add(
                  new FullName(each.name(), table),
                  current,
                  current && table.schema().equals(schema),
                  names);
            }
          }
        }
      }
    }
  }

  private static void add(FullName name, boolean here, boolean bare, Set<String> names) {
    String table = spell(name.inLocation().table());
    String inLocation = spell(name.inLocation().schema()) + "." + table;
    names.add(spell(name.location()) + "." + inLocation);
    if (here) {
      names.add(inLocation);
    }
    if (bare) {
      names.add(table);
    }
  }

  private static String spell(String name) {
    return new Ident(name, !name.matches("[a-z_][a-z0-9_]*")).toString();
  }
}
