-- The claims on the table public.t in format 1: the job has taken over the partition 3.
DROP TABLE _tablestream.marks1_f059f10c4aedb640_461995c68b92e360;
CREATE TABLE _tablestream.marks1_f059f10c4aedb640_461995c68b92e360 (k0 integer);
INSERT INTO _tablestream.marks1_f059f10c4aedb640_461995c68b92e360 VALUES (3);
