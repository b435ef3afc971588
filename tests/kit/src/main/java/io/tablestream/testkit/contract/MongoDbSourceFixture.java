package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.tablestream.Change;
import io.tablestream.TableName;
import io.tablestream.jdbc.internal.store.Transaction;
import io.tablestream.testkit.MongoDbServer;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.Document;

/** A database on the shared MongoDB server, read by a user who may do nothing else. */
public final class MongoDbSourceFixture implements SourceFixture {
  private final MongoDbServer server = MongoDbServer.shared();
  private final MongoDatabase database = server.newDatabase();
  private final String address = server.newReader(database);

  @Override
  public String address() {
    return address;
  }

  @Override
  public TableName create(String table) {
    MongoDbServer.create(database, table, "{}");
    return new TableName(database.getName(), table);
  }

  @Override
  public List<String> columns() {
    return List.of("_id", "doc");
  }

  @Override
  public String value(Change change) {
    return Document.parse(requireNonNull(change.getText("doc"))).getString("v");
  }

  @Override
  public boolean canTruncate() {
    return false;
  }

  @Override
  public void truncate(TableName table) {
    database.getCollection(table.table()).deleteMany(new Document());
  }

  @Override
  public Transaction begin() {
    ClientSession session = server.client().startSession();
    session.startTransaction();
    return new Session(database, session);
  }

  /** The server keeps nothing for a reader. */
  @Override
  public int slots() {
    return 0;
  }

  @Override
  public void loseLog() {
    server.rollOplogOver();
  }

  @Override
  public void close() {
    database.drop();
  }

  private record Session(MongoDatabase database, ClientSession session) implements Transaction {
    @Override
    public void insert(TableName table, int first, int last, String value) {
      database
          .getCollection(table.table())
          .insertMany(
              session,
              IntStream.rangeClosed(first, last)
                  .mapToObj(id -> new Document("_id", id).append("v", value))
                  .toList());
    }

    @Override
    public void update(TableName table, int id, String value) {
      database
          .getCollection(table.table())
          .updateOne(session, Filters.eq(id), Updates.set("v", value));
    }

    @Override
    public void delete(TableName table, int id) {
      database.getCollection(table.table()).deleteOne(session, Filters.eq(id));
    }

    @Override
    public long commit() {
      session.commitTransaction();
      return session.getOperationTime().getValue();
    }

    @Override
    public void close() {
      session.close();
    }
  }
}
