-- Makes a stream, previews it through the catalog, and consumes it with a MERGE.
--
--   sql-client.sh -j tablestream.jar -f streams.sql
--
-- SHOP holds the address of a PostgreSQL database, in the client's environment and in the task managers'.

SET 'sql-client.execution.result-mode' = 'tableau';

CREATE CATALOG tablestream WITH ('type' = 'tablestream');
USE CATALOG tablestream;

CALL sys.run('
  CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = ''${env:SHOP}'');
  USE LOCATION shop;
  CREATE TABLE parcels (id INT PRIMARY KEY, state STRING, kg DOUBLE);
  CREATE TABLE parcels_copy (id INT, state STRING, kg DOUBLE);
  ALTER TABLE parcels SET PROPERTIES (''change_tracking'' = ''true'');
  CREATE TABLE STREAM moves ON TABLE parcels;
  INSERT INTO parcels VALUES (1, ''packed'', 2.5), (2, ''packed'', 1.0);
  UPDATE parcels SET state = ''sent'' WHERE id = 1;
  DELETE FROM parcels WHERE id = 2;
');

-- One INSERT of (1, 'sent', 2.5), however often it is run.
SELECT __change_type, id, state, kg FROM shop.moves;

CALL sys.run('
  MERGE INTO parcels_copy c
  USING (SELECT * FROM moves WHERE __change_type != ''UPDATE_BEFORE'') m ON c.id = m.id
  WHEN MATCHED AND m.__change_type = ''DELETE'' THEN DELETE
  WHEN MATCHED THEN UPDATE SET c.state = m.state, c.kg = m.kg
  WHEN NOT MATCHED AND m.__change_type = ''INSERT'' THEN INSERT (id, state, kg) VALUES (m.id, m.state, m.kg)
');

SELECT name, has_data FROM information_schema.streams;

CALL sys.maintain();

-- Its job stays on the cluster after the client has ended.
CALL sys.run('
  CREATE STREAM feed TABLE = ''public.parcels'' LOCATION = ''shop'';
  CREATE CDC TABLE parcels_live FROM STREAM feed
');
