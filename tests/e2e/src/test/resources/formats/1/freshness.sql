-- Freshness limits in a target, in format 1.
CREATE SCHEMA _tablestream;
CREATE TABLE _tablestream.freshness (replication text PRIMARY KEY, warn_millis bigint NOT NULL, error_millis bigint NOT NULL);
INSERT INTO _tablestream.freshness VALUES ('default', 0, 60000);
