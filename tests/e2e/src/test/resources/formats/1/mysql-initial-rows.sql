CREATE TABLE "_tablestream_initial_sample" (
  "piece" bigint NOT NULL AUTO_INCREMENT,
  "row_count" int NOT NULL,
  "bytes" longblob NOT NULL,
  PRIMARY KEY ("piece")
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO _tablestream_initial_sample VALUES (1, 2, x'0002000000013100000004392E353000020000000132FFFFFFFF');
