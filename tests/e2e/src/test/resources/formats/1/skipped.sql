-- The skipped tables of a replication in a target, in format 1.
CREATE SCHEMA _tablestream;
CREATE TABLE _tablestream.skipped (replication text, source_schema text, source_table text,
  cause text NOT NULL, remedy text NOT NULL, PRIMARY KEY (replication, source_schema, source_table));
INSERT INTO _tablestream.skipped VALUES ('default', 'public', 't', 'No key.', 'Add one.');
