-- A DuckDB table that follows a PostgreSQL table. With --follow it keeps up after the script's end.
-- Run with: SHOP=postgresql://user@host/db ./tablestream sql --follow -f sql/examples/cdc-table.sql
CREATE LOCATION IF NOT EXISTS shop WITH (SOURCE = POSTGRES, URL = '${env:SHOP}');
CREATE TABLE IF NOT EXISTS shop.public.stock (sku STRING PRIMARY KEY, units INT, supplier STRING);
INSERT INTO shop.public.stock VALUES ('bolt', 40, 'A'), ('nut', 25, 'B');

CREATE STREAM stock_changes (sku TEXT NOT NULL, units INT) TABLE = 'public.stock' LOCATION = 'shop';
USE LOCATION local;
CREATE CDC TABLE stock FROM STREAM stock_changes;

UPDATE shop.public.stock SET units = units - 1 WHERE sku = 'bolt';
ALTER CDC TABLE stock REFRESH;
SELECT * FROM stock ORDER BY sku;
SELECT table_name, stream_name, rows_applied FROM information_schema.cdc_ingests;
