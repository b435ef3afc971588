-- Keeps each branch's money, over two tables, up to date in another database. However money moves
-- between the two, a reader of the target always finds the same sum.
--
--   sql-client.sh -j tablestream.jar -f totals.sql
--
-- BANK and REPORTS hold addresses, in the client's environment and in the task managers'. In BANK:
--
--   CREATE TABLE checking (customer int PRIMARY KEY, branch text NOT NULL, balance numeric(12,2) NOT NULL);
--   CREATE TABLE savings (customer int PRIMARY KEY, balance numeric(12,2) NOT NULL);
--   ALTER TABLE checking REPLICA IDENTITY FULL;
--   ALTER TABLE savings REPLICA IDENTITY FULL;

CREATE TABLE checking (
  customer INT PRIMARY KEY NOT ENFORCED,
  branch STRING NOT NULL,
  balance DECIMAL(12, 2) NOT NULL
) WITH ('connector' = 'tablestream', 'url' = '${env:BANK}', 'table' = 'checking');

CREATE TABLE savings (
  customer INT PRIMARY KEY NOT ENFORCED,
  balance DECIMAL(12, 2) NOT NULL
) WITH ('connector' = 'tablestream', 'url' = '${env:BANK}', 'table' = 'savings');

CREATE TABLE totals (
  branch STRING PRIMARY KEY NOT ENFORCED,
  customers BIGINT,
  checking DECIMAL(20, 2),
  savings DECIMAL(20, 2)
) WITH ('connector' = 'tablestream', 'url' = '${env:REPORTS}', 'table' = 'totals');

INSERT INTO totals
SELECT c.branch, COUNT(*), SUM(c.balance), SUM(s.balance)
FROM checking c JOIN savings s ON c.customer = s.customer
GROUP BY c.branch;
