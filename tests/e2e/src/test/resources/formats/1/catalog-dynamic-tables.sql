-- What a catalog in format 1 gets with its first dynamic table.
CREATE TABLE catalog_dynamic_slots (id text, ordinal integer, location text NOT NULL, slot text NOT NULL, PRIMARY KEY (id, ordinal));
CREATE TABLE catalog_dynamic_tables (id text PRIMARY KEY, version integer NOT NULL, definition text NOT NULL, checkpoints text NOT NULL, hurried bigint NOT NULL);
INSERT INTO catalog_cdc_tables VALUES ('d1', 'local', 'main', 'totals', 'd1', FALSE, 1, 0, NULL, NULL);
INSERT INTO catalog_dynamic_slots VALUES ('d1', 0, 'bus', 'a_slot');
INSERT INTO catalog_dynamic_tables VALUES ('d1', 1, 'AAAAB2EgcXVlcnkAAAAJZm9yIEZsaW5rAAAAAQAAAANidXMAAAAAAAAABmNsaWNrcwAAAANidXMAAAAAAAAABmNsaWNrcwAAAAEAAAABbgEAAAABMQAAAApjbGlja3M6MD01AAAAAv////8AAAAAAAAAAAAAAAFuAAAAAQAAAAFuAAAAAgEAAAABMAAAAAAAAAST4AAAAAEAAAAVdGFibGUubG9jYWwtdGltZS16b25lAAAAA1VUQwAAAAEAAAAPQUREIEpBUiAnZi5qYXIn', 's3://bucket/flink', 0);
