package io.tablestream.mysql.internal.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of transactions, with any gaps that it has. */
public final class Gtids {
  /** For each origin (a UUID, perhaps with a tag), the last number of each run by its first. */
  private final NavigableMap<String, NavigableMap<Long, Long>> runs = new TreeMap<>();

  private long size;

  /** Reads a set as MySQL prints it. */
  public Gtids(String text) {
    for (String ofServer : text.replaceAll("\\s", "").split(",", -1)) {
      String[] parts = ofServer.split(":", -1);
      String origin = parts[0];
      for (int i = 1; i < parts.length; i++) {
        if (Character.isDigit(parts[i].charAt(0))) {
          String[] ends = parts[i].split("-", -1);
          add(origin, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
        } else {
          origin = parts[0] + ":" + parts[i];
        }
      }
    }
  }

  /** Adds transactions, none of which it holds. */
  public void add(String origin, long first, long last) {
    NavigableMap<Long, Long> own = runs.computeIfAbsent(origin, any -> new TreeMap<>());
    Map.Entry<Long, Long> before = own.floorEntry(last);
    if (before != null && before.getValue() >= first) {
      throw new IllegalStateException("The transaction " + origin + ":" + first + " came twice");
    }
    Long after = own.remove(last + 1);
    own.put(
        before != null && before.getValue() == first - 1 ? before.getKey() : first,
        after == null ? last : after);
    size += last - first + 1;
  }

  public long size() {
    return size;
  }

  /** Returns the UUIDs of the servers that its transactions come from, in their order. */
  public List<String> servers() {
    return runs.keySet().stream().map(origin -> origin.split(":", 2)[0]).distinct().toList();
  }

  GtidSet forRequest() {
    GtidSet set = new GtidSet("");
    runs.forEach(
        (origin, own) -> {
          String[] parts = origin.split(":", 2);
          List<GtidSet.Interval> intervals = new ArrayList<>();
          own.forEach((first, last) -> intervals.add(new GtidSet.Interval(first, last)));
          set.putUUIDSet(
              new GtidSet.UUIDSet(parts[0], parts.length > 1 ? parts[1] : null, intervals));
        });
    return set;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    runs.forEach(
        (origin, own) -> {
          text.append(text.isEmpty() ? "" : ",").append(origin);
          own.forEach(
              (first, last) ->
                  text.append(':').append(first).append(first.equals(last) ? "" : "-" + last));
        });
    return text.toString();
  }
}
