-- The stream catalog, in SQL that SQLite and PostgreSQL both take. Times are microseconds since 1970.
CREATE TABLE catalog_format (version integer PRIMARY KEY, id text NOT NULL);

-- An address keeps its references to secrets unresolved.
CREATE TABLE catalog_locations (name text PRIMARY KEY, scheme text NOT NULL, address text NOT NULL);

CREATE TABLE catalog_streams (
  id text PRIMARY KEY,
  location text NOT NULL,
  schema_name text NOT NULL,
  name text NOT NULL,
  table_schema text NOT NULL,
  table_name text NOT NULL,
  needs_old_rows boolean NOT NULL,
  mode text NOT NULL,
  on_truncate text NOT NULL,
  comment text,
  created bigint NOT NULL,
  slot text NOT NULL,
  place text NOT NULL,
  micros bigint NOT NULL,
  shape text NOT NULL,
  initial_rows text,
  consumed_version bigint,
  consumed_micros bigint,
  cdc_table text,
  UNIQUE (location, schema_name, name));

-- The column list of a stream that has one.
CREATE TABLE catalog_stream_columns (
  stream text,
  ordinal integer,
  name text NOT NULL,
  kind text NOT NULL,
  type text NOT NULL,
  digits integer NOT NULL,
  scale integer NOT NULL,
  nullable boolean NOT NULL,
  PRIMARY KEY (stream, ordinal));

-- A move that has happened if, and only if, the target holds the marker.
CREATE TABLE catalog_intents (
  stream text PRIMARY KEY,
  marker text NOT NULL,
  target text NOT NULL,
  target_identity text NOT NULL,
  machine text,
  place text NOT NULL,
  micros bigint NOT NULL,
  shape text NOT NULL,
  version bigint NOT NULL);

CREATE TABLE catalog_cdc_tables (
  id text PRIMARY KEY,
  location text NOT NULL,
  schema_name text NOT NULL,
  name text NOT NULL,
  stream text NOT NULL UNIQUE,
  suspended boolean NOT NULL,
  generation bigint NOT NULL,
  load_fence bigint NOT NULL,
  job text,
  error text,
  UNIQUE (location, schema_name, name));

CREATE TABLE catalog_retentions (
  location text,
  table_schema text,
  table_name text,
  days integer NOT NULL,
  slot text NOT NULL,
  place text NOT NULL,
  micros bigint NOT NULL,
  shape text NOT NULL,
  PRIMARY KEY (location, table_schema, table_name));

-- Where a location's log stood at some times, so that a retention knows what it may let go.
CREATE TABLE catalog_moments (location text, micros bigint, place text NOT NULL, PRIMARY KEY (location, micros));

-- What we keep in a source. A row is written before its object is made, and removed after it.
CREATE TABLE catalog_holdings (
  location text,
  name text,
  kind text NOT NULL,
  source text NOT NULL,
  released text NOT NULL,
  PRIMARY KEY (location, name));
