-- The strategy of the CDC table in catalog.sql.
CREATE TABLE catalog_cdc_strategies (cdc_table text, name text, value text NOT NULL, PRIMARY KEY (cdc_table, name));
INSERT INTO catalog_cdc_strategies VALUES ('c1', 'strategy', 'history'), ('c1', 'check_cols', 'price, "Name"');
