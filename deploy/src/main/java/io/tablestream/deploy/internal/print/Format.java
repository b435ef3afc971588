package io.tablestream.deploy.internal.print;

/** How the rows of a query are printed. */
public enum Format {
  TABLE,
  CSV,
  JSON
}
