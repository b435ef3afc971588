package io.tablestream.internal.spi;

import io.tablestream.internal.support.Problem;
import java.util.ArrayList;
import java.util.List;

/** Collects what a look at a source and a target has found, so that one message can list it all. */
public final class Findings {
  private final List<Problem> problems = new ArrayList<>();
  private final List<String> notices = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  private final Caller caller;

  public Findings() {
    this(Caller.COMMAND);
  }

  public Findings(Caller caller) {
    this.caller = caller;
  }

  /** Returns for whom the remedies are worded. */
  public Caller caller() {
    return caller;
  }

  public void problem(String cause, String remedy) {
    problems.add(new Problem(cause, remedy));
  }

  /** Adds something that the user should know, and that stops nothing. */
  public void notice(String notice) {
    notices.add(notice);
  }

  /** Adds a risk that a user may have chosen to run, so that only {@code check} names it. */
  public void warning(String cause, String remedy) {
    warnings.add("Warning: " + new Problem(cause, remedy));
  }

  public List<String> warnings() {
    return warnings;
  }

  public List<Problem> problems() {
    return problems;
  }

  public List<String> notices() {
    return notices;
  }
}
