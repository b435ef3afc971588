-- One range of changes feeds two tables, which commit together: a log of every change, and totals.
-- Run with: SHOP=postgresql://user@host/db ./tablestream sql -f sql/examples/audit.sql
CREATE LOCATION IF NOT EXISTS shop WITH (SOURCE = POSTGRES, URL = '${env:SHOP}');
USE LOCATION shop;
CREATE TABLE sales (id INT PRIMARY KEY, region STRING, amount DECIMAL(10, 2));
CREATE TABLE sales_log (id INT, region STRING, amount DECIMAL(10, 2), __change_type STRING, __commit_version BIGINT);
CREATE TABLE region_totals (region STRING PRIMARY KEY, total DECIMAL(20, 2));
ALTER TABLE sales SET PROPERTIES ('change_tracking' = 'true');
CREATE TABLE STREAM sales_changes ON TABLE sales WITH PROPERTIES ('TABLE_STREAM_MODE' = 'CHANGELOG');

INSERT INTO sales VALUES (1, 'north', 10.00), (2, 'north', 5.50), (3, 'south', 7.25);
UPDATE sales SET region = 'south' WHERE id = 2;
DELETE FROM sales WHERE id = 3;

EXECUTE STATEMENT SET BEGIN
  INSERT INTO sales_log SELECT * FROM sales_changes;
  MERGE INTO region_totals t
  USING (SELECT region, SUM(CASE WHEN __change_type IN ('INSERT', 'UPDATE_AFTER') THEN amount ELSE -amount END) AS gain
         FROM sales_changes GROUP BY region) c ON t.region = c.region
  WHEN MATCHED THEN UPDATE SET t.total = t.total + c.gain
  WHEN NOT MATCHED THEN INSERT (region, total) VALUES (c.region, c.gain);
END;

SELECT COUNT(*) AS logged FROM sales_log;
SELECT * FROM region_totals ORDER BY region;
