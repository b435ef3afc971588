package io.tablestream.internal.support;

/** Ends a read from inside the consumer of its rows. It is no failure. */
public final class Enough extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private Enough() {
    super(null, null, false, false);
  }

  public static void unless(boolean more) {
    if (!more) {
      throw new Enough();
    }
  }
}
