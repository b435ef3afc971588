-- The pulses of a replication in a target, in format 1.
CREATE SCHEMA _tablestream;
CREATE TABLE _tablestream.pulses (replication text, kind text, run text NOT NULL, at_micros bigint NOT NULL, amount bigint NOT NULL, PRIMARY KEY (replication, kind));
INSERT INTO _tablestream.pulses VALUES ('default', 'HOLDING', 'a run', 1000000, 4096), ('default', 'CANCELLED', 'a run', 2000000, 0);
