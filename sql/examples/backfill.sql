-- Fill a DuckDB table from a table that has rows already. One MERGE serves the first rows and all later changes.
-- Run with: SHOP=postgresql://user@host/db ./tablestream sql -f sql/examples/backfill.sql
CREATE LOCATION IF NOT EXISTS shop WITH (SOURCE = POSTGRES, URL = '${env:SHOP}');
CREATE TABLE shop.public.guests (id INT PRIMARY KEY, city STRING);
INSERT INTO shop.public.guests VALUES (1, 'Oslo'), (2, 'Rome');
ALTER TABLE shop.public.guests SET PROPERTIES ('change_tracking' = 'true');
CREATE TABLE STREAM guest_changes ON TABLE shop.public.guests WITH PROPERTIES ('SHOW_INITIAL_ROWS' = 'TRUE');
UPDATE shop.public.guests SET city = 'Pisa' WHERE id = 2;

USE LOCATION local;
CREATE TABLE guests (id INT PRIMARY KEY, city STRING);
CREATE VIEW latest AS SELECT * FROM guest_changes WHERE __change_type != 'UPDATE_BEFORE';

MERGE INTO guests g USING latest c ON g.id = c.id
WHEN MATCHED AND c.__change_type = 'DELETE' THEN DELETE
WHEN MATCHED THEN UPDATE SET g.city = c.city
WHEN NOT MATCHED AND c.__change_type != 'DELETE' THEN INSERT (id, city) VALUES (c.id, c.city);
SELECT * FROM guests ORDER BY id;  -- as of the stream's creation

MERGE INTO guests g USING latest c ON g.id = c.id
WHEN MATCHED AND c.__change_type = 'DELETE' THEN DELETE
WHEN MATCHED THEN UPDATE SET g.city = c.city
WHEN NOT MATCHED AND c.__change_type != 'DELETE' THEN INSERT (id, city) VALUES (c.id, c.city);
SELECT * FROM guests ORDER BY id;  -- as of now
