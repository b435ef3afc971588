-- A stream catalog in format 1. SQLite and PostgreSQL both take it.
CREATE TABLE catalog_format (version integer PRIMARY KEY, id text NOT NULL);
CREATE TABLE catalog_locations (name text PRIMARY KEY, scheme text NOT NULL, address text NOT NULL);
CREATE TABLE catalog_streams (id text PRIMARY KEY, location text NOT NULL, schema_name text NOT NULL, name text NOT NULL, table_schema text NOT NULL, table_name text NOT NULL, needs_old_rows boolean NOT NULL, mode text NOT NULL, on_truncate text NOT NULL, comment text, created bigint NOT NULL, slot text NOT NULL, place text NOT NULL, micros bigint NOT NULL, shape text NOT NULL, initial_rows text, consumed_version bigint, consumed_micros bigint, cdc_table text, UNIQUE (location, schema_name, name));
CREATE TABLE catalog_stream_columns (stream text, ordinal integer, name text NOT NULL, kind text NOT NULL, type text NOT NULL, digits integer NOT NULL, scale integer NOT NULL, nullable boolean NOT NULL, PRIMARY KEY (stream, ordinal));
CREATE TABLE catalog_intents (stream text PRIMARY KEY, marker text NOT NULL, target text NOT NULL, target_identity text NOT NULL, machine text, place text NOT NULL, micros bigint NOT NULL, shape text NOT NULL, version bigint NOT NULL);
CREATE TABLE catalog_cdc_tables (id text PRIMARY KEY, location text NOT NULL, schema_name text NOT NULL, name text NOT NULL, stream text NOT NULL UNIQUE, suspended boolean NOT NULL, generation bigint NOT NULL, load_fence bigint NOT NULL, job text, error text, UNIQUE (location, schema_name, name));
CREATE TABLE catalog_retentions (location text, table_schema text, table_name text, days integer NOT NULL, slot text NOT NULL, place text NOT NULL, micros bigint NOT NULL, shape text NOT NULL, PRIMARY KEY (location, table_schema, table_name));
CREATE TABLE catalog_moments (location text, micros bigint, place text NOT NULL, PRIMARY KEY (location, micros));
CREATE TABLE catalog_holdings (location text, name text, kind text NOT NULL, source text NOT NULL, released text NOT NULL, PRIMARY KEY (location, name));
INSERT INTO catalog_format VALUES (1, '5d0f1c1e-8a3b-4c57-9d1e-2b6f4a7c9e10');
INSERT INTO catalog_locations VALUES ('shop', 'postgresql', '${env:SHOP}');
INSERT INTO catalog_streams VALUES
  ('s1', 'shop', 'public', 'moves', 'public', 't', TRUE, 'STANDARD', 'EMIT', 'a comment', 50, 'shared_slot', '7:1:0/A0', 100, 'a shape', 'initial_1', 159, 90, NULL),
  ('s2', 'shop', 'public', 'own', 'public', 't', FALSE, 'CHANGELOG', 'FAIL', NULL, 60, 'own_slot', '7:1:0/A0', 100, 'a shape', NULL, NULL, NULL, 'c1');
INSERT INTO catalog_stream_columns VALUES ('s2', 0, 'price', 'DECIMAL', 'numeric(10,2)', 10, 2, TRUE);
INSERT INTO catalog_intents VALUES ('s1', 'm1', 'duckdb:/data/a.duckdb', 'an identity', 'a-machine', '7:1:0/B0', 200, 'a shape', 170);
INSERT INTO catalog_cdc_tables VALUES ('c1', 'local', 'main', 'mirror', 's2', TRUE, 3, 2, '0a1b', 'an error');
INSERT INTO catalog_retentions VALUES ('shop', 'public', 't', 7, 'shared_slot', '7:1:0/A0', 100, 'a shape');
INSERT INTO catalog_moments VALUES ('shop', 100, '7:1:0/A0');
INSERT INTO catalog_holdings VALUES ('shop', 'initial_1', 'INITIAL_ROWS', '7:5', ''), ('shop', 'shared_slot', 'SLOT', '7:5', '7:1:0/A0');
