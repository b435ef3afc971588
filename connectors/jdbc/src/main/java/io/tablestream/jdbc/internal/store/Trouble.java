package io.tablestream.jdbc.internal.store;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What has made a user's statement fail, as far as that decides the remedy. */
public enum Trouble {
  CONSTRAINT("Change the values, or the row or the constraint that stands in their way."),
  VALUE("Mend the value, or convert it in the query."),
  RIGHT("Have that right granted, or connect as another user."),
  DEPENDENT("Drop or change what depends on it first."),
  STATEMENT("Mend the statement. Its conditions and assignments run in the database, in its SQL."),
  PASSING("Run the statement again."),
  OTHER("Mend that, and run the statement again.");

  private final String remedy;

  Trouble(String remedy) {
    this.remedy = remedy;
  }

  /** Returns the failure for an error, of which the message is all that users see. */
  public TableStreamException failure(String message, SQLException error) {
    if (Thread.currentThread().isInterrupted()) {
      return cancelled(error);
    }
    return this == PASSING
        ? new Retry(message + " " + remedy, error)
        : new Fatal(message, remedy, error);
  }

  static Retry cancelled(@Nullable SQLException error) {
    return new Retry("The statement was cancelled.", error);
  }

  /** Throws if the thread is interrupted, and keeps its flag. */
  public static void ifCancelled() {
    if (Thread.currentThread().isInterrupted()) {
      throw cancelled(null);
    }
  }
}
