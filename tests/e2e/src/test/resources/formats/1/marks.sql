-- The marks of a table in format 1: key 1 was deleted at the sequence 5.
CREATE TABLE public.t (id integer, n integer);
CREATE SCHEMA _tablestream;
CREATE TABLE _tablestream.marks1_f059f10c4aedb640_a7ed3e4ad7900391 (k0 integer, q0 integer);
INSERT INTO _tablestream.marks1_f059f10c4aedb640_a7ed3e4ad7900391 VALUES (1, 5);
