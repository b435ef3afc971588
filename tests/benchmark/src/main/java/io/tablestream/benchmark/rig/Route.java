package io.tablestream.benchmark.rig;

/** From which kind of database to which. */
public enum Route {
  POSTGRES_TO_POSTGRES,
  MYSQL_TO_POSTGRES,
  POSTGRES_TO_DUCKDB
}
