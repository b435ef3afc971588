CREATE TABLE "_tablestream_format" (
  "version" int NOT NULL,
  PRIMARY KEY ("version")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO _tablestream_format VALUES (1);
CREATE TABLE "_tablestream_progress" (
  "replication" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "slot" longtext COLLATE utf8mb4_0900_bin NOT NULL,
  "source" longtext COLLATE utf8mb4_0900_bin NOT NULL,
  "fence" bigint NOT NULL,
  "run" longtext COLLATE utf8mb4_0900_bin NOT NULL,
  "attempt" bigint NOT NULL DEFAULT '0',
  "step" bigint NOT NULL DEFAULT '0',
  "place" longtext COLLATE utf8mb4_0900_bin NOT NULL DEFAULT (_utf8mb4''),
  "as_of_micros" bigint NOT NULL DEFAULT '0',
  "updated_micros" bigint NOT NULL,
  "last_error" longtext COLLATE utf8mb4_0900_bin,
  PRIMARY KEY ("replication")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO _tablestream_progress VALUES ('default', 'tablestream_default_93a2a448f8cec497', '4c1f7617-005c-11f2-b819-02fc00000001/sample_shop', 2, 'c79b57ef-a783-4abb-85ad-3fe63f0868f3', 2, 4, '4c1f7617-005c-11f2-b819-02fc00000001/binlog.000001:21072/4c1f7617-005c-11f2-b819-02fc00000001:1-25', 1798200690830650, 1798200690942973, NULL);
CREATE TABLE "_tablestream_r37a8eec1ce19687d_stage_f68e65d6f62a9f99" (
  "batch" bigint DEFAULT NULL,
  "op" text COLLATE utf8mb4_0900_bin,
  "commit_version" bigint DEFAULT NULL,
  "change_sequence" bigint DEFAULT NULL,
  "unchanged" text COLLATE utf8mb4_0900_bin,
  "origin_version" bigint DEFAULT NULL,
  "origin_sequence" bigint DEFAULT NULL,
  "o0" int DEFAULT NULL,
  "c0" int DEFAULT NULL,
  "c1" decimal(10,2) DEFAULT NULL,
  "_tablestream_number" bigint NOT NULL AUTO_INCREMENT,
  PRIMARY KEY ("_tablestream_number"),
  KEY "by_key" ("c0")
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE "_tablestream_tables" (
  "replication" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "source_schema" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "source_table" varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  "target_schema" longtext COLLATE utf8mb4_0900_bin NOT NULL,
  "target_table" longtext COLLATE utf8mb4_0900_bin NOT NULL,
  "method" longtext COLLATE utf8mb4_0900_bin NOT NULL,
  "creates" tinyint(1) NOT NULL,
  "stage" longtext COLLATE utf8mb4_0900_bin NOT NULL,
  "shape" longtext COLLATE utf8mb4_0900_bin,
  "loaded_fence" bigint NOT NULL DEFAULT '0',
  "loaded_rows" bigint NOT NULL DEFAULT '0',
  "load_done" bigint NOT NULL DEFAULT '0',
  "load_total" bigint NOT NULL DEFAULT '0',
  "changes" bigint NOT NULL DEFAULT '0',
  "last_shape" longtext COLLATE utf8mb4_0900_bin,
  "redefinition" longtext COLLATE utf8mb4_0900_bin,
  "trail" longtext COLLATE utf8mb4_0900_bin,
  PRIMARY KEY ("replication","source_schema","source_table")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO _tablestream_tables VALUES ('default', 'sample_shop', 't', 'sample_copy', 't', 'MERGE', 0, 'b661101060b1491d', '1;column+%60id%60+int+NOT+NULL;column+%60price%60+decimal%2810%2C2%29;key+%28%60id%60%29', 1, 2, 1, 1, 1, '1;column+%60id%60+int+NOT+NULL;column+%60price%60+decimal%2810%2C2%29;key+%28%60id%60%29', NULL, NULL);
CREATE TABLE "t" (
  "id" int NOT NULL,
  "price" decimal(10,2) DEFAULT NULL,
  PRIMARY KEY ("id")
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
INSERT INTO t VALUES (1, 9.50);
INSERT INTO t VALUES (2, NULL);
