package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.measure.Stopwatch;
import io.tablestream.benchmark.measure.Usage;
import io.tablestream.testkit.ChildProcess;
import java.time.Duration;

/** A user at the SQL shell. */
final class Terminal {
  private static final Duration POLL = Duration.ofMillis(5);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final ChildProcess screen;
  private int answerStart;

  Terminal(ChildProcess screen, String prompt) {
    this.screen = screen;
    screen.awaitStdout(prompt);
  }

  ProcessHandle jvm() {
    return ProcessHandle.of(screen.pid()).stream()
        .flatMap(ProcessHandle::descendants)
        .filter(process -> process.info().command().orElse("").endsWith("/java"))
        .findFirst()
        .orElseThrow();
  }

  /** Types a line, and returns at the next prompt. */
  void enter(String line, String prompt) {
    answerStart = screen.stdout().length();
    screen.type(line + "\r");
    Stopwatch waited = new Stopwatch();
    for (String text = answer(); !hasEnded(text, prompt); text = answer()) {
      if (text.contains("Error:") || waited.elapsed().compareTo(PATIENCE) > 0) {
        throw new IllegalStateException("The shell has not done " + line + "\n" + text);
      }
      Stopwatch.pause(POLL);
    }
  }

  private static boolean hasEnded(String text, String prompt) {
    int echoed = text.indexOf('\n');
    return echoed >= 0 && text.indexOf(prompt, echoed) >= 0 && !text.contains("Error:");
  }

  /** What the screen has shown since the last line was typed. */
  String answer() {
    return screen.stdout().substring(answerStart);
  }

  /** Waits until the shell has done what it does in the background, such as starting Flink. */
  void awaitRest() {
    ProcessHandle jvm = jvm();
    Stopwatch waited = new Stopwatch();
    double before;
    do {
      before = Usage.cpuOfTree(jvm);
      Stopwatch.pause(Duration.ofMillis(500));
    } while (Usage.cpuOfTree(jvm) - before > 0.05 && waited.elapsed().compareTo(PATIENCE) < 0);
  }
}
