package io.tablestream.internal.spi;

/**
 * A way out that depends on how the job was started. Each has words for the command line, and words
 * for SQL, in which {@code %2$s} says how to reload and {@code %3$s} how to name another job.
 */
public enum Remedy {
  RELOAD("Run again with --reload '%s'.", "To load it again, %2$s."),
  RELOAD_REDEFINED(
      "Make the same change to the target table, or drop it. Then run again with --reload '%s'.",
      "Make the same change to the target table, or drop it. Then %2$s."),
  RELOAD_AFTER_GAP(
      "Run again with --reload '*.*', which also removes the rows that were deleted meanwhile.",
      "To load the rows again, without those that were deleted meanwhile, %2$s."),
  SKIP_GAP(
      "To go on without those messages, add on-gap=skip to the source's address. To replace the copy by what the topic still holds, run again with --reload '*'.",
      "To go on without those messages, set the stream's property 'ON_GAP' = 'SKIP'. To replace the rows by what the topic still holds, %2$s."),
  RELOAD_WITHOUT_PROGRESS(
      "If it was not dropped on purpose, run again with --reload '*.*'.",
      "If it was not dropped on purpose, %2$s."),
  RELOAD_WITHOUT_STATE(
      "Start the job without its checkpoint, and reload all tables.", "To load it again, %2$s."),
  RESTORE_LATEST(
      "Restore from the latest checkpoint, or start without one and reload all tables.",
      "Restore from the latest checkpoint, or %2$s."),
  REPLACE_ROWS("To replace them with the source's, add --reload '%s'.", "To replace them, %2$s."),
  CREATE_AGAIN(
      "Create it again, or leave it out of --tables. Then run again.",
      "Create it again. Then %2$s."),
  LET_OTHER_RUN(
      "Let the other run go on. To run two replications into one database, give each its own --name.",
      "Let the other run go on, or %3$s."),
  OTHER_NAME(
      "Give this one its own --name, or remove the other with 'tablestream drop'.",
      "Remove the other with 'tablestream drop', or %3$s."),
  OTHER_TABLE(
      "Give one of them another --target-schema, or leave it out with --exclude-tables.",
      "Write to another table, or remove what writes to this one."),
  OTHER_SCHEMA("Choose another --target-schema.", "Write to a table in another schema."),
  OTHER_DATABASE(
      "Name another target, or a --target-schema that is not among the tables.",
      "Write to another table."),
  RENAME_COLUMN(
      "Rename one of them, or leave the table out with --exclude-tables.",
      "Rename one of them, or leave it out of the list of columns."),
  LEAVE_OUT("Leave it out with --exclude-tables.", "Name another table."),
  OR_LEAVE_OUT("Or add --exclude-tables '%s'.", "Or name another table."),
  REPLACE_UNFIT(
      "Store another value in its place with --replace-unfit '%s=VALUE' (or =NULL), or create the target table with a text column there.",
      "Create the target table with a text column there.");

  private final String forCommand;
  private final String forSql;

  Remedy(String forCommand, String forSql) {
    this.forCommand = forCommand;
    this.forSql = forSql;
  }

  /** Returns the words for a remedy that is about no one object. */
  public String say(Caller caller) {
    return say(caller, "");
  }

  /** Returns the words for a remedy that is about a table or a column. */
  public String say(Caller caller, Object subject) {
    return caller instanceof Caller.InSql sql
        ? forSql.formatted(subject, sql.reload(), sql.rename())
        : forCommand.formatted(subject);
  }
}
