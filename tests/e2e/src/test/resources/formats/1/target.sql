CREATE SCHEMA _tablestream;
CREATE TABLE _tablestream.format (
    version integer NOT NULL
);
CREATE TABLE _tablestream.progress (
    replication text NOT NULL,
    slot text NOT NULL,
    source text NOT NULL,
    fence bigint NOT NULL,
    run text NOT NULL,
    attempt bigint DEFAULT 0 NOT NULL,
    step bigint DEFAULT 0 NOT NULL,
    place text DEFAULT ''::text NOT NULL,
    as_of_micros bigint DEFAULT 0 NOT NULL,
    updated_micros bigint NOT NULL,
    last_error text
);
CREATE UNLOGGED TABLE _tablestream.r37a8eec1ce19687d_stage_f059f10c4aedb640 (
    batch bigint,
    op text,
    commit_version bigint,
    change_sequence bigint,
    unchanged text,
    origin_version bigint,
    origin_sequence bigint,
    o0 integer,
    c0 integer,
    c1 numeric(10,2)
)
WITH (autovacuum_enabled='false');
CREATE TABLE _tablestream.tables (
    replication text NOT NULL,
    source_schema text NOT NULL,
    source_table text NOT NULL,
    target_schema text NOT NULL,
    target_table text NOT NULL,
    method text NOT NULL,
    creates boolean NOT NULL,
    stage text NOT NULL,
    shape text,
    loaded_fence bigint DEFAULT 0 NOT NULL,
    loaded_rows bigint DEFAULT 0 NOT NULL,
    load_done bigint DEFAULT 0 NOT NULL,
    load_total bigint DEFAULT 0 NOT NULL,
    changes bigint DEFAULT 0 NOT NULL,
    last_shape text,
    redefinition text,
    trail text
);
CREATE TABLE public.t (
    id integer NOT NULL,
    price numeric(10,2)
);
INSERT INTO _tablestream.format VALUES (1);
INSERT INTO _tablestream.progress VALUES ('default', 'tablestream_default_b2e8e411a0d6a6a8', '7723087286591042136/16384', 1, '9623f6e9-3668-4c15-a355-029e458e56e9', 1, 4, '7723087286591042136:1:0/191EF20', 1798171399813036, 1798171400892690, NULL);
INSERT INTO _tablestream.r37a8eec1ce19687d_stage_f059f10c4aedb640 VALUES (3987934645274160417, 'W', 26341280, 0, NULL, NULL, NULL, NULL, 3, 3.00);
INSERT INTO _tablestream.tables VALUES ('default', 'public', 't', 'public', 't', 'MERGE', true, '3919b7515bce9175', '1;id INTEGER integer 0 0 lp  1 23 740 ,price DECIMAL numeric%2810%2C2%29 10 2 nlp  2 1700 740 ;0;16385 2 17 a;741/16391;16385 @741/16391 16385 e9dd71368c07e9dd', 1, 2, 1, 1, 1, '1;id INTEGER integer 0 0 lp  1 23 740 ,price DECIMAL numeric%2810%2C2%29 10 2 nlp  2 1700 740 ;0;16385 2 17 a;741/16391;16385 @741/16391 16385 e9dd71368c07e9dd', NULL, NULL);
INSERT INTO public.t VALUES (1, 1.50);
INSERT INTO public.t VALUES (2, 3.00);
ALTER TABLE ONLY _tablestream.format
    ADD CONSTRAINT format_pkey PRIMARY KEY (version);
ALTER TABLE ONLY _tablestream.progress
    ADD CONSTRAINT progress_pkey PRIMARY KEY (replication);
ALTER TABLE ONLY _tablestream.tables
    ADD CONSTRAINT tables_pkey PRIMARY KEY (replication, source_schema, source_table);
ALTER TABLE ONLY public.t
    ADD CONSTRAINT t_pkey PRIMARY KEY (id);
