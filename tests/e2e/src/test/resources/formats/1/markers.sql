CREATE SCHEMA _tablestream;
CREATE TABLE _tablestream.marker_format (version integer PRIMARY KEY);
INSERT INTO _tablestream.marker_format VALUES (1);
CREATE TABLE _tablestream.markers (marker text PRIMARY KEY, committed boolean NOT NULL);
INSERT INTO _tablestream.markers VALUES ('committed', true), ('never', false);
