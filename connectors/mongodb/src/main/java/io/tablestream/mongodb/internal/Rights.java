package io.tablestream.mongodb.internal;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.support.Problem;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** What the connected user may do. On a server that checks no users, that is everything. */
final class Rights {
  private static final BsonString ANY = new BsonString("");

  /** A collection that need not exist: only the oplog under its change stream is of interest. */
  private static final String NOTHING = "tablestream_probe";

  private final BsonArray users;
  private final BsonArray privileges;

  Rights(Server server) {
    BsonDocument command =
        Server.command("connectionStatus", 1).append("showPrivileges", BsonBoolean.TRUE);
    BsonDocument status =
        server
            .call("read the user's rights", () -> server.run(Server.ADMIN, command))
            .getDocument("authInfo");
    users = status.getArray("authenticatedUsers");
    privileges = status.getArray("authenticatedUserPrivileges", new BsonArray());
  }

  boolean mayList(String database) {
    return may("listCollections", new Scope(database, null));
  }

  boolean mayWatch(Scope scope) {
    return may("find", scope) && may("changeStream", scope);
  }

  private boolean may(String action, Scope wanted) {
    return users.isEmpty()
        || granted(action)
            .anyMatch(
                has ->
                    covers(has.database(), wanted.database())
                        && covers(has.collection(), wanted.collection()));
  }

  private static boolean covers(@Nullable String has, @Nullable String wanted) {
    return has == null || has.equals(wanted);
  }

  private Stream<Scope> granted(String action) {
    return privileges.stream()
        .map(BsonValue::asDocument)
        .filter(each -> each.getArray("actions").contains(new BsonString(action)))
        .map(each -> each.getDocument("resource"))
        .filter(on -> on.containsKey("collection") || on.containsKey("anyResource"))
        .map(on -> new Scope(part(on, "db"), part(on, "collection")));
  }

  private static @Nullable String part(BsonDocument resource, String key) {
    BsonString name = resource.getString(key, ANY);
    return name.equals(ANY) ? null : name.getValue();
  }

  /** Returns a collection that the user may watch, if there is any. */
  Optional<Scope> anyWatchable() {
    return Stream.concat(Stream.of(new Scope(null, null)), granted("changeStream"))
        .map(
            has ->
                new Scope(
                    Objects.requireNonNullElse(has.database(), NOTHING),
                    Objects.requireNonNullElse(has.collection(), NOTHING)))
        .filter(this::mayWatch)
        .filter(
            each ->
                SourceCollection.isUsers(
                    new TableName(each.host(), requireNonNull(each.collection()))))
        .findFirst();
  }

  /**
   * Returns the problem of a user who may not read all of a database or, for null, of every one.
   */
  Problem lacking(@Nullable String database) {
    BsonDocument user = users.get(0).asDocument();
    return new Problem(
        "The user %s lacks the actions %s on the collections of %s."
            .formatted(
                user.getString("user").getValue(),
                Stream.of("listCollections", "find", "changeStream")
                    .filter(action -> !may(action, new Scope(database, null)))
                    .toList(),
                database == null
                    ? "every database, which one change stream over several databases needs"
                    : "the database " + database),
        "db.getSiblingDB(%s).grantRolesToUser(%s, [{role: %s, db: %s}])"
            .formatted(
                Survey.quote(user.getString("db").getValue()),
                Survey.quote(user.getString("user").getValue()),
                Survey.quote(database == null ? "readAnyDatabase" : "read"),
                Survey.quote(database == null ? Server.ADMIN : database)));
  }
}
