package io.tablestream.sql.internal.client;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.StreamEntry;
import io.tablestream.sql.internal.listing.InformationSchema;
import io.tablestream.sql.internal.listing.ListingContext;
import io.tablestream.sql.internal.location.Connections;
import io.tablestream.sql.internal.read.Scan;
import io.tablestream.sql.internal.read.StreamRange;
import io.tablestream.sql.internal.read.StreamScan;
import io.tablestream.sql.internal.stream.StatementReads;
import io.tablestream.sql.internal.stream.StreamCheck;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BiFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Scans that a client plans in one step and starts in another, with no connection open between. */
final class Previews {
  private final Catalog.Site site;

  /** Where each job's reading of each log ends. The planner has an environment for each job. */
  private final Map<StreamExecutionEnvironment, Map<String, String>> ends =
      Collections.synchronizedMap(new WeakHashMap<>());

  Previews(Catalog.Site site) {
    this.site = site;
  }

  Scan stream(Connections connections, StreamEntry stream) {
    Table table = StreamCheck.table(connections, stream);
    BiFunction<Connections, StreamExecutionEnvironment, Scan> scan =
        (later, env) -> new StreamScan(stream, table, () -> range(later, stream, env));
    return new Later(StreamScan.columns(stream, table), scan);
  }

  /** Fixes what a job reads. It moves nothing, and a slot that moves on meanwhile fails the job. */
  private StreamRange range(
      Connections connections, StreamEntry stream, StreamExecutionEnvironment env) {
    try (StatementReads reads = new StatementReads(connections)) {
      reads.addStream(stream, false);
      reads.begin(StatementReads.Purpose.PREVIEW);
      StatementReads.Found found = reads.found(stream);
      // A topic is a log of its own.
      String log = stream.topic() == null ? stream.location() : stream.source().toString();
      String end =
          ends.computeIfAbsent(env, job -> new HashMap<>())
              .computeIfAbsent(log, same -> found.end().place());
      History history = connections.history(stream.location());
      if (history.version(found.stream().cursor().place()) > history.version(end)) {
        throw new Fatal(
            "The stream " + stream.name() + " was consumed just as the query began.",
            "Run the query again.");
      }
      return StreamRange.of(
          found.stream(),
          connections.location(stream.location()).address(),
          found.table().table(),
          end);
    }
  }

  Scan listing(Connections connections, String name) {
    return new Later(
        InformationSchema.scan(ListingContext.of(connections), name).columns(),
        (later, env) -> InformationSchema.scan(ListingContext.of(later), name));
  }

  /** A scan that is made when its job is. */
  private final class Later implements Scan {
    private final List<Column> columns;
    private final BiFunction<Connections, StreamExecutionEnvironment, Scan> scan;

    Later(List<Column> columns, BiFunction<Connections, StreamExecutionEnvironment, Scan> scan) {
      this.columns = columns;
      this.scan = scan;
    }

    @Override
    public List<Column> columns() {
      return columns;
    }

    @Override
    public DataStream<RowData> rows(StreamExecutionEnvironment env, Projection projection) {
      return CatalogNames.in(
          site, entries -> scan.apply(entries.connections(), env).rows(env, projection));
    }
  }
}
