-- The initial rows of a stream on t (id int, price numeric(10,2)), in format 1.
CREATE SCHEMA _tablestream;
CREATE TABLE _tablestream.initial_sample (id integer, price numeric(10,2));
COMMENT ON TABLE _tablestream.initial_sample IS 'The initial rows of a stream';
INSERT INTO _tablestream.initial_sample VALUES (1, 9.50), (2, NULL);
