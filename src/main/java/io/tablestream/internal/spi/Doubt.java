package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.support.Problem;
import io.tablestream.internal.support.Retry;

/**
 * Says that the log no longer explains a table's rows.
 *
 * @param reason what happened, as the end of a sentence that starts with the table
 */
public record Doubt(TableName table, String reason, About about) {
  /** What has changed. */
  public enum About {
    /** Only its rows, which a load mends. */
    ROWS,
    /** Its columns or key, so that the target's table no longer fits. */
    DEFINITION,
    /** Only a NOT NULL or an enum's labels, which matter to a target but to no reader of rows. */
    DETAIL,
    /** Another table has taken its name, whose rows only a user may put in place of the copy's. */
    REPLACED,
    /** It is gone. */
    EXISTENCE
  }

  /** Returns whether it is about a schema change, which the next attempt may follow. */
  public boolean isOfDefinition() {
    return about == About.DEFINITION || about == About.DETAIL;
  }

  /** Returns the failure that ends an attempt, so that the next plans for a schema change. */
  public Retry replan() {
    return Retry.planned(cause());
  }

  /** Returns the problem for a run that cannot simply load the table again. */
  public Problem problem(Caller caller) {
    Remedy remedy =
        switch (about) {
          case ROWS, REPLACED -> Remedy.RELOAD;
          case DEFINITION, DETAIL -> Remedy.RELOAD_REDEFINED;
          case EXISTENCE -> Remedy.CREATE_AGAIN;
        };
    return new Problem(cause(), remedy.say(caller, table));
  }

  private String cause() {
    return "The source table " + table + " " + reason + ".";
  }

  /** Returns the problem for a job whose operators may hold the table's rows in their state. */
  public Problem problemForState(Caller caller) {
    return new Problem(cause(), Remedy.RELOAD_WITHOUT_STATE.say(caller));
  }

  /** Returns what to say when the table is loaded again. */
  public String notice() {
    return cause() + " It is loaded again.";
  }

  /** Carries a doubt out of a {@link Log}. */
  public static final class Raised extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Doubt doubt;

    public Raised(Doubt doubt) {
      super(doubt.table() + " " + doubt.reason());
      this.doubt = doubt;
    }

    public Doubt doubt() {
      return doubt;
    }
  }
}
