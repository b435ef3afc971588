package io.tablestream.mongodb.internal;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Doubt;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * What the catalog says of a collection.
 *
 * @param type {@code collection}, {@code view} or {@code timeseries}
 * @param shape its UUID, which a rename keeps and a new collection of the same name does not
 * @param images whether the server keeps each document as it was before and after a change
 */
record SourceCollection(TableName name, String type, String shape, boolean images) {
  private static final String IMAGES = "changeStreamPreAndPostImages";
  private static final Set<String> SERVERS_OWN = Set.of("admin", "config", "local");

  /** Returns the users' databases in which this user has any right. */
  static List<String> databases(Server server) {
    BsonDocument command =
        Server.command("listDatabases", 1)
            .append("nameOnly", BsonBoolean.TRUE)
            .append("authorizedDatabases", BsonBoolean.TRUE);
    return server
        .call("list the databases", () -> server.run(Server.ADMIN, command))
        .getArray("databases")
        .stream()
        .map(each -> each.asDocument().getString("name").getValue())
        .filter(name -> !SERVERS_OWN.contains(name))
        .toList();
  }

  /** Returns whether a name is not one of those that the server keeps for itself. */
  static boolean isUsers(TableName name) {
    return !SERVERS_OWN.contains(name.schema()) && !name.table().startsWith("system.");
  }

  /** Returns the users' collections and views of a database, in the order of their names. */
  static List<SourceCollection> in(Server server, String database) {
    return list(server, database, new BsonDocument());
  }

  /** Returns the collections, but not the views, of every database that this user may list. */
  static List<SourceCollection> all(Server server) {
    return databases(server).stream()
        .filter(new Rights(server)::mayList)
        .flatMap(database -> in(server, database).stream())
        .filter(SourceCollection::isPlain)
        .toList();
  }

  /** Returns those of the named collections that exist. */
  static Map<TableName, SourceCollection> find(Server server, Collection<TableName> names) {
    Map<TableName, SourceCollection> found = new HashMap<>();
    byDatabase(names)
        .forEach(
            (database, among) ->
                list(server, database, new BsonDocument("name", among))
                    .forEach(each -> found.put(each.name, each)));
    return found;
  }

  /** Returns, for each database, the condition that its collections among these meet. */
  static Map<String, BsonDocument> byDatabase(Collection<TableName> names) {
    Map<String, BsonDocument> conditions = new TreeMap<>();
    for (TableName name : names) {
      conditions
          .computeIfAbsent(name.schema(), database -> new BsonDocument("$in", new BsonArray()))
          .getArray("$in")
          .add(new BsonString(name.table()));
    }
    return conditions;
  }

  private static List<SourceCollection> list(Server server, String database, BsonDocument filter) {

    BsonDocument command = Server.command("listCollections", 1).append("filter", filter);
    return server
        .call("list the collections of " + database, () -> Batches.all(server, database, command))
        .stream()
        .map(entry -> parse(database, entry))
        .filter(each -> isUsers(each.name))
        .sorted(Comparator.comparing(each -> each.name.table()))
        .toList();
  }

  static SourceCollection parse(String database, BsonDocument entry) {
    BsonValue uuid = entry.getDocument("info").get("uuid");
    return new SourceCollection(
        new TableName(database, entry.getString("name").getValue()),
        entry.getString("type").getValue(),
        uuid == null ? "" : uuid.asBinary().asUuid().toString(),
        entry
            .getDocument("options")
            .getDocument(IMAGES, new BsonDocument())
            .getBoolean("enabled", BsonBoolean.FALSE)
            .getValue());
  }

  /** Returns those collections that are no longer the ones of their shapes. */
  static List<Doubt> doubts(Server server, Map<TableName, String> shapes) {
    Map<TableName, SourceCollection> now = find(server, shapes.keySet());
    List<Doubt> doubts = new ArrayList<>();
    shapes.forEach(
        (name, shape) -> {
          SourceCollection found = now.get(name);
          if (found == null) {
            doubts.add(new Doubt(name, "was dropped or renamed", Doubt.About.EXISTENCE));
          } else if (!found.shape.equals(shape)) {
            doubts.add(
                new Doubt(
                    name, "was replaced by another collection of its name", Doubt.About.REPLACED));
          }
        });
    return doubts;
  }

  /** Throws the first doubt, if there is any. */
  static void verify(Server server, Map<TableName, String> shapes) {
    List<Doubt> doubts = doubts(server, shapes);
    if (!doubts.isEmpty()) {
      throw new Doubt.Raised(doubts.get(0));
    }
  }

  /** Returns whether it holds documents of its own, whose changes a change stream shows. */
  boolean isPlain() {
    return type.equals("collection");
  }

  BsonDocument imagesOn() {
    return Server.command("collMod", name.table())
        .append(IMAGES, new BsonDocument("enabled", BsonBoolean.TRUE));
  }
}
