-- A table stream: preview its net changes, then consume them with a MERGE.
-- Run with: SHOP=postgresql://user@host/db ./tablestream sql -f sql/examples/parcels.sql
CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '${env:SHOP}');
USE LOCATION shop;
CREATE TABLE parcels (id INT PRIMARY KEY, state STRING, kg DOUBLE);
CREATE TABLE parcels_copy (id INT, state STRING, kg DOUBLE);
ALTER TABLE parcels SET PROPERTIES ('change_tracking' = 'true');
CREATE TABLE STREAM moves ON TABLE parcels WITH PROPERTIES ('TABLE_STREAM_MODE' = 'STANDARD');
INSERT INTO parcels VALUES (1, 'packed', 2.5), (2, 'packed', 1.0);
UPDATE parcels SET state = 'sent' WHERE id = 1;
DELETE FROM parcels WHERE id = 2;
SELECT *, __commit_version FROM moves;     -- one INSERT (1, 'sent', 2.5), however often it is run
MERGE INTO parcels_copy c
USING (SELECT * FROM moves WHERE __change_type != 'UPDATE_BEFORE') m ON c.id = m.id
WHEN MATCHED AND m.__change_type = 'DELETE' THEN DELETE
WHEN MATCHED THEN UPDATE SET c.state = m.state, c.kg = m.kg
WHEN NOT MATCHED AND m.__change_type = 'INSERT' THEN INSERT (id, state, kg) VALUES (m.id, m.state, m.kg);
SELECT COUNT(*) FROM moves;                -- 0
