-- A finished load, and a table for each reason to reload one, in format 1.
CREATE SCHEMA _tablestream;
CREATE TABLE _tablestream.finished (replication text, source_schema text, source_table text, attempt bigint NOT NULL, place text NOT NULL, version bigint NOT NULL, shape text NOT NULL, loaded_rows bigint NOT NULL, weight bigint NOT NULL, selection text NOT NULL, writing text NOT NULL, kept_by bigint NOT NULL, PRIMARY KEY (replication, source_schema, source_table));
CREATE TABLE _tablestream.wanted (replication text, source_schema text, source_table text, reason text NOT NULL, target_schema text NOT NULL, target_table text NOT NULL, PRIMARY KEY (replication, source_schema, source_table));
CREATE UNLOGGED TABLE _tablestream.r37a8eec1ce19687d_load3_51715f325137d1e8 (n integer);
INSERT INTO _tablestream.r37a8eec1ce19687d_load3_51715f325137d1e8 VALUES (1), (2);
INSERT INTO _tablestream.finished VALUES ('default', 'public', 'a', 3, '7587625283901436714:1:0/1A2B3C8', 27440071, 'a shape', 2, 1, 'a selection', '18d379a805b3d5ce', 4);
INSERT INTO _tablestream.wanted VALUES ('default', 'public', 'b', 'ASKED', 'public', 'b'), ('default', 'public', 'c', 'REFUSED', 'public', 'c'), ('default', 'public', 'd', 'LEFT', 'public', 'd');
