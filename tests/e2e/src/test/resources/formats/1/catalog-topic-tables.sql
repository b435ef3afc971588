-- What a stream catalog in format 1 gets with its first table of a topic.
CREATE TABLE catalog_topic_tables (location text, schema_name text, name text, stream text NOT NULL UNIQUE, query text, zone text NOT NULL, place text NOT NULL, micros bigint NOT NULL, shape text NOT NULL, dropped bigint NOT NULL, PRIMARY KEY (location, schema_name, name));
INSERT INTO catalog_topic_tables VALUES
  ('local', 'main', 'v', 's3', NULL, 'UTC', 'a place', 100, 'a shape', 0),
  ('local', 'main', 'w', 's4', 'SELECT k, LATEST_BY_OFFSET (n) AS `N` FROM s GROUP BY k', 'Europe/Oslo', 'a place', 100, 'a shape', 2);
