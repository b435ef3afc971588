package io.tablestream.jobs.internal.compare;

import io.tablestream.internal.cut.Cut;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Pairs the columns of an input with those of its target, and chooses their key. No I/O. */
final class Matching {
  private final Request request;
  private final String input;
  private final Table source;
  private final Table target;
  private final Consumer<String> notices;

  Matching(Request request, String input, Table source, Table target, Consumer<String> notices) {
    this.request = request;
    this.input = input;
    this.source = source;
    this.target = target;
    this.notices = notices;
  }

  Pairing pair(int number, boolean exists, Pairing.@Nullable Feed feed, Cut cut) {
    Strategy strategy = strategy(exists);
    Table logged = feed == null ? null : feed.logged();
    List<String> key = key(strategy, logged);
    List<String> asked = named(Request.COLUMNS);
    List<String> order = named(Request.ORDER_BY);
    List<Pair> pairs = new ArrayList<>();
    List<Integer> compared = new ArrayList<>();
    for (Column column : source.columns()) {
      String name = column.name();
      boolean named = key.contains(name) || asked.contains(name);
      if (cut.hides(column) && !source.keyNames().contains(name)) {
        if (named) {
          throw new Fatal(
              "The column %s of %s is excluded, so it cannot be compared.".formatted(name, input),
              "Leave it out of --key and --columns.");
        }
        continue;
      }
      Column held = counterpart(column, target);
      boolean unlogged =
          logged != null
              && (logged.indexOf(name) < 0 || !logged.columns().get(logged.indexOf(name)).logged());
      boolean computed = unlogged || (held == null ? column : held).expression() != null;
      if (named && computed && held != null && (unlogged || request.repairs())) {
        throw new Fatal(
            "The column %s of %s is generated, so it can be neither repaired nor compared while a replication runs."
                .formatted(name, target.name()),
            "Leave it out. The columns that it is computed from are compared.");
      }
      boolean wanted =
          named || (asked.isEmpty() && !computed && (held != null || !order.contains(name)));
      Pair pair =
          held == null ? null : Pair.of(column, held, source.product().equals(target.product()));
      if (wanted && pair == null) {
        throw unpaired(column, held);
      }
      // An insert writes the columns that are not compared too.
      if (pair != null && (wanted || (!computed && !key.isEmpty()))) {
        if (wanted && !key.contains(name)) {
          compared.add(pairs.size());
        }
        pairs.add(pair);
      }
    }
    check(key, order, strategy, pairs, logged != null);
    checkTarget(key, strategy, feed);
    List<String> names = pairs.stream().map(pair -> pair.source().name()).toList();
    return new Pairing(
        number,
        input,
        source,
        target,
        exists,
        pairs,
        key.isEmpty() ? compared : key.stream().map(names::indexOf).toList(),
        key.isEmpty(),
        key.isEmpty() ? List.of() : compared,
        order.isEmpty() ? null : source.columns().get(source.indexOf(order.get(0))),
        strategy,
        feed,
        cut.filter());
  }

  private Fatal unpaired(Column column, @Nullable Column held) {
    return new Fatal(
        held == null
            ? "%s has a column %s, and the target table %s has none."
                .formatted(input, column.name(), target.name())
            : "The column %s is of type %s in %s and of type %s in the target, which have no value in common."
                .formatted(column.name(), column.type(), input, held.type()),
        "Name the columns to compare with --columns.");
  }

  private void check(
      List<String> key, List<String> order, Strategy strategy, List<Pair> pairs, boolean live) {
    boolean keeps = !strategy.ownColumns().isEmpty();
    if (pairs.isEmpty()) {
      throw new Fatal("%s has no column to compare.".formatted(input), "Name some with --columns.");
    }
    if (order.size() > 1) {
      throw new Fatal("--order-by names several columns.", "Name one.");
    }
    if (key.isEmpty()
        && (!order.isEmpty() || request.has(Request.DUPLICATES) || (keeps && request.repairs()))) {
      throw new Fatal(
          "Neither %s nor %s has a primary key, and duplicates and versions are those of a key."
              .formatted(input, target.name()),
          "Name its columns with --key.");
    }
    if (key.isEmpty() && request.repairs() && request.has(Request.COLUMNS)) {
      throw new Fatal(
          "%s has no key, so a repair replaces whole rows, and would lose the columns that --columns leaves out."
              .formatted(target.name()),
          "Name a key with --key, or leave out --columns.");
    }
    if (live && keeps && request.repairs()) {
      throw new Fatal(
          "A replication is writing the %s %s, and a version made now would be newer than its changes in flight."
              .formatted(strategy.method(), target.name()),
          "Stop it, let it catch up with replicate --once, and then repair.");
    }
    for (Pair pair : pairs) {
      if (pair.target().kind() == Kind.OTHER && !pair.sameProduct()) {
        notices.accept(
            "The column %s of %s, of type %s, is compared as text, as each side spells it."
                .formatted(pair.target().name(), target.name(), pair.target().type()));
      }
    }
  }

  /** Refuses a repair that would destroy what the target holds on purpose. */
  private void checkTarget(List<String> key, Strategy strategy, Pairing.@Nullable Feed feed) {
    if (feed == null && key.isEmpty() && !target.key().isEmpty() && request.repairs()) {
      throw new Fatal(
          "%s lacks a part of the key (%s) of %s, so a repair would delete each changed row, with its key and all else that the input lacks."
              .formatted(input, String.join(", ", target.keyNames()), target.name()),
          "Name the columns that tell the input's rows apart with --key.");
    }
    if (feed != null && !feed.strategy().isEmpty() && strategy.ownColumns().isEmpty()) {
      String noCopy =
          "Replication '%s' keeps %s by the strategy '%s', so it may differ from its source on purpose."
              .formatted(feed.name(), target.name(), feed.strategy());
      if (request.repairs()) {
        throw new Fatal(
            noCopy, "Leave out --repair, or leave the table out with --exclude-tables.");
      }
      notices.accept(noCopy);
    }
  }

  /** Returns the key's columns in the input's spelling; none for a multiset. */
  private List<String> key(Strategy strategy, @Nullable Table logged) {
    List<String> given = named(Request.KEY);
    if (logged != null) {
      List<String> own = logged.isKeyed() ? logged.keyNames() : List.of();
      if (!given.isEmpty() && !Set.copyOf(given).equals(Set.copyOf(own))) {
        throw new Fatal(
            "A replication is copying %s, and its log tells which rows are in flight only by %s."
                .formatted(
                    input,
                    own.isEmpty()
                        ? "all their values"
                        : "the key (" + String.join(", ", own) + ")"),
            "Leave out --key, or stop the replication.");
      }
      return own;
    }
    if (!given.isEmpty()) {
      return given;
    }
    if (!source.key().isEmpty()) {
      return source.keyNames();
    }
    List<String> key = new ArrayList<>();
    for (int index : target.key()) {
      Column column = target.columns().get(index);
      Column found = counterpart(column, source);
      if (found != null) {
        key.add(found.name());
      } else if (!strategy.ownColumns().contains(column.name())) {
        notices.accept(
            "%s lacks the column %s of the target's key, so whole rows are compared. --key names another key."
                .formatted(input, column.name()));
        return List.of();
      }
    }
    return key;
  }

  /** A table that has a strategy's own columns, which the input lacks, is kept by that strategy. */
  private Strategy strategy(boolean exists) {
    if (!exists) {
      return Strategy.of(Map.of(Strategy.STRATEGY, "history"));
    }
    List<String> own =
        target.columns().stream()
            .filter(column -> counterpart(column, source) == null)
            .map(Column::name)
            .toList();
    if (own.containsAll(Strategy.of(Map.of(Strategy.STRATEGY, "append")).ownColumns())) {
      throw new Fatal(
          "%s holds changes, not the rows that they have made, so it cannot be compared."
              .formatted(target.name()),
          "Leave it out with --exclude-tables.");
    }
    for (String column : own) {
      String prefix = column.replaceFirst("(is_current|is_deleted)$", "");
      List<Map<String, String>> candidates =
          List.of(
              Map.of(Strategy.STRATEGY, "history", Strategy.HARD_DELETES, "new_record"),
              Map.of(Strategy.STRATEGY, "history"),
              Map.of(Strategy.STRATEGY, "soft_delete"));
      for (Map<String, String> candidate :
          prefix.equals(column) ? List.<Map<String, String>>of() : candidates) {
        Map<String, String> properties = new HashMap<>(candidate);
        if (!prefix.isEmpty()) {
          properties.put(Strategy.COLUMN_PREFIX, prefix);
        }
        Strategy strategy = Strategy.of(properties);
        if (own.containsAll(strategy.ownColumns())) {
          notices.accept(
              "%s has the columns of the strategy %s, so its current rows are compared."
                  .formatted(target.name(), strategy.method()));
          return strategy;
        }
      }
    }
    if (request.is(Request.STRATEGY, "history")) {
      throw new Fatal(
          "%s is no history: it lacks the columns valid_from, valid_to and is_current, or the input has them too."
              .formatted(target.name()),
          "Name a table that does not exist yet with --target-table, which --repair creates; or add those columns.");
    }
    return Strategy.DEFAULT;
  }

  private List<String> named(String option) {
    List<String> found = new ArrayList<>();
    for (String name : request.names(option)) {
      int index = Strategy.find(name, source);
      if (index < 0) {
        throw new Fatal(
            "%s has no column %s, which --%s names."
                .formatted(input, name, option.replace('_', '-')),
            "Name one of " + source.columns().stream().map(Column::name).toList() + ".");
      }
      found.add(source.columns().get(index).name());
    }
    return found.stream().distinct().toList();
  }

  /** Returns a table's column of the same name, or the only one that differs in letter case. */
  private @Nullable Column counterpart(Column column, Table table) {
    int exact = table.indexOf(column.name());
    if (exact >= 0) {
      return table.columns().get(exact);
    }
    Table own = table.equals(target) ? source : target;
    List<Column> alike =
        table.columns().stream()
            .filter(
                each -> each.name().equalsIgnoreCase(column.name()) && own.indexOf(each.name()) < 0)
            .toList();
    return alike.size() == 1 ? alike.get(0) : null;
  }
}
