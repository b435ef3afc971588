package io.tablestream.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.contract.RandomHistory;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the source takes an ALTER to have done to rows is what the server has done. */
class DdlTest {
  private static final String LAX = "SET sql_mode = ''; ";

  @AutoClose private final MySqlDatabase db = MySqlServer.shared().newDatabase();

  /** One row is in the copy at the ALTER, and one is only in the log. */
  private String after(String columns, String values, String ddl) {
    db.execute(
        "DROP TABLE IF EXISTS t; CREATE TABLE t (%s); INSERT INTO t VALUES (1, %s)"
            .formatted(columns, values));
    try (Follower copy = new Follower(db.address())) {
      db.execute("INSERT INTO t VALUES (2, %s)".formatted(values), ddl);
      return copy.catchUp();
    }
  }

  private static String each(List<String[]> cases, String format) {
    return IntStream.range(0, cases.size())
        .mapToObj(
            i ->
                format.formatted(
                    "c" + i,
                    cases.get(i)[0],
                    last(cases.get(i)),
                    cases.get(i)[1 % cases.get(i).length]))
        .collect(Collectors.joining(", "));
  }

  private static String last(String[] parts) {
    return parts[parts.length - 1];
  }

  private static List<String[]> cases(String lines) {
    return lines.lines().map(line -> line.split(" +\\| +", -1)).toList();
  }

  @Test
  void olderRowsHoldANewColumnsDefault() {
    List<String[]> columns =
        cases(
            """
            int
            INTEGER(5) UNSIGNED ZEROFILL NOT NULL DEFAULT '007' COMMENT 'DEFAULT 8, FIRST'
            bigint DEFAULT -9223372036854775808 FIRST
            bigint unsigned DEFAULT 18446744073709551615 AFTER id
            int DEFAULT 2.5 CHECK (1 < 2) NOT ENFORCED
            BOOLEAN NOT NULL DEFAULT TRUE INVISIBLE
            numeric(10, 2) DEFAULT -1.005
            decimal DEFAULT .5
            float DEFAULT 0.1
            float(30) DEFAULT +1e-3
            double precision DEFAULT '1.5'
            bit DEFAULT b'1'
            bit(12) DEFAULT 0x0fff
            bit(64) DEFAULT 5
            year DEFAULT 2024
            varchar(30) DEFAULT 'it''s \\n\\\\ \\% ' ' ä😀'
            character varying(5) CHARSET latin1 NULL DEFAULT 'é'
            varchar(5) COLLATE utf8_bin DEFAULT ''
            varchar(5) DEFAULT NULL
            varchar(5) DEFAULT -10
            char(5) DEFAULT 'a  '
            text DEFAULT (_utf8mb4'x')
            enum('a ', 'b,''c') DEFAULT 'b,''c'
            set('x', 'y', 'z') DEFAULT 'z,x'
            binary(4) DEFAULT 'ab'
            varbinary(4) DEFAULT x'00ff'
            json DEFAULT ('[]')
            date DEFAULT '2024-02-29'
            time(3) DEFAULT '10:00:00.500'
            datetime(6) DEFAULT '2024-02-29' ON UPDATE CURRENT_TIMESTAMP(6)
            timestamp(1) DEFAULT '2024-03-01 01:00:00.5'
            timestamp NULL
            point
            int NOT NULL
            decimal(5,2) NOT NULL
            double(5,2) NOT NULL
            bit NOT NULL
            bit(3) NOT NULL
            year NOT NULL
            char(3) NOT NULL
            text NOT NULL
            enum('b', 'a') NOT NULL
            set('b', 'a') NOT NULL
            binary(2) NOT NULL
            blob NOT NULL
            json NOT NULL
            date NOT NULL
            time NOT NULL
            datetime(2) NOT NULL
            timestamp NOT NULL
            """);
    String ddl = "SET time_zone = '+05:30'; ALTER TABLE t " + each(columns, "ADD %s %s");
    assertThat(after("id int PRIMARY KEY, v int", "1", ddl)).isEmpty();
    assertThat(after("id int, v int", "1", ddl + ", ALGORITHM = COPY")).isEmpty();
  }

  @Test
  void aWiderTypeKeepsEveryValue() {
    List<String[]> columns =
        cases(
            """
            tinyint | -128 | mediumint
            int unsigned | 4294967295 | bigint
            int unsigned | 4294967295 | bigint unsigned
            int | -5 | decimal(12,2)
            decimal(4,1) | -1.5 | decimal(6,3)
            bit(3) | 5 | bit(64)
            char(3) | 'ä' | char(5)
            char(3) | 'a' | varchar(3)
            varchar(3) | 'a ' | varchar(300)
            varchar(3) CHARSET latin1 | 'é€' | text
            text | 'a' | mediumtext
            enum('a','c') | 'c' | enum('a','b','c','d')
            enum('a','c') | 'c' | varchar(1)
            set('a','c') | 'a,c' | set('a','c','b')
            binary(3) | 'a' | varbinary(3)
            varbinary(3) | 'a' | blob
            time | '10:00:00' | time(3)
            datetime(1) | '2020-01-01 10:00:00.5' | datetime(6)
            timestamp | '2020-01-01 10:00:00' | timestamp(3) DEFAULT CURRENT_TIMESTAMP(3)
            float NOT NULL | 0.1 | float NULL
            """);
    for (String mode : List.of("", LAX)) {
      assertThat(
              after(
                  "id int AUTO_INCREMENT PRIMARY KEY, " + each(columns, "%s %s"),
                  each(columns, "%4$s"),
                  mode
                      + "UPDATE t SET id = 0 WHERE id = 1; ALTER TABLE t MODIFY id bigint AUTO_INCREMENT, "
                      + each(columns, "MODIFY %s %3$s")))
          .isEmpty();
    }
  }

  @Test
  void columnsKeepTheirValuesThroughRenamesMovesAndChangesOfTheKey() {
    String script =
        """
        ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN B TO a
        ALTER TABLE t CHANGE a b bigint AFTER c, CHANGE b a int NOT NULL FIRST, ADD (d int DEFAULT 4, `1e` int)
        ALTER TABLE t DROP a; INSERT INTO t VALUES (3, 3, 'c'); ALTER TABLE t ADD a text NOT NULL
        ALTER TABLE t DROP a, ADD a int DEFAULT 9 FIRST
        ALTER TABLE t ADD d int DEFAULT 1; UPDATE t SET d = 2 WHERE id = 1; ALTER TABLE t CHANGE d e decimal(12,1)
        ALTER TABLE t ADD d int; INSERT INTO t (id, b) VALUES (3, 3); UPDATE t SET d = 1; ALTER TABLE t MODIFY d int NOT NULL
        ALTER TABLE t ADD d datetime DEFAULT now(); UPDATE t SET a = 5; ALTER TABLE t DROP d, DROP c
        ALTER TABLE t RENAME COLUMN id TO `a``b`; DELETE FROM t LIMIT 1
        UPDATE t SET b = 7; ALTER TABLE t DROP PRIMARY KEY, ADD CONSTRAINT k PRIMARY KEY (b DESC, id); UPDATE t SET id = 1, b = 8 WHERE id = 2
        UPDATE t SET a = 7; DROP INDEX `PRIMARY` ON t; UPDATE t SET id = 1
        ALTER TABLE t RENAME COLUMN a TO engine; ALTER TABLE t ADD INDEX (engine), ENGINE = InnoDB
        ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
        ALTER TABLE t MODIFY a int COMMENT 'only that', DEFAULT CHARSET = ascii
        /* by a tool */ alter table t add column `x y` int default 1 /*!80023 visible */, algorithm=instant; TRUNCATE t; INSERT INTO t (id, b) VALUES (4, 4)
        """;
    SoftAssertions.assertSoftly(
        softly ->
            script
                .lines()
                .forEach(
                    ddl ->
                        softly
                            .assertThat(
                                after(
                                    "id int PRIMARY KEY, a int, b int NOT NULL, c text CHARSET latin1",
                                    "10, 20, 'é'",
                                    ddl))
                            .as(ddl)
                            .isEmpty()));
  }

  @Test
  @Tag("random")
  void aCopyStaysEqualThroughRandomAltersAndWritesWithoutALoad() {
    RandomHistory.seeds()
        .forEach(
            seed -> {
              RandomDdl history = new RandomDdl(seed);
              db.execute("DROP TABLE IF EXISTS t", RandomDdl.CREATE);
              try (Follower copy = new Follower(db.address())) {
                for (int round = 0; round < 15; round++) {
                  String[] batch = history.batch();
                  db.execute(batch);
                  // A table that ends as it began is not searched for its history.
                  assertThat(copy.catchUp())
                      .as("seed %d: %s", seed, List.of(batch))
                      .isIn("", "had other columns for a time");
                }
              }
            });
  }

  @Test
  void whereTheLogCannotTellTheValuesItSaysSo() {
    String changed = "had its column `v` altered";
    String added = "has a new column `w`";
    List<String[]> cases =
        cases(
            """
            int | 1 | ALTER TABLE t ADD w datetime DEFAULT CURRENT_TIMESTAMP | ADDED
            int | 1 | ALTER TABLE t ADD w int DEFAULT (1 + v) | ADDED
            int | 1 | ALTER TABLE t ADD w int AUTO_INCREMENT UNIQUE | ADDED
            int | 1 | ALTER TABLE t ADD w int AS (v * 2) STORED | ADDED
            int | 1 | ALTER TABLE t ADD w enum('a') DEFAULT 'A' | ADDED
            int | 1 | SET time_zone = SYSTEM; ALTER TABLE t ADD w timestamp DEFAULT '2020-01-01' | ADDED
            int | 1 | SET explicit_defaults_for_timestamp = OFF; ALTER TABLE t ADD w timestamp | ADDED
            int | 1 | SET character_set_connection = latin1; ALTER TABLE t ADD w char DEFAULT 'ж' | ADDED
            int | 1 | LAX ALTER TABLE t ADD w tinyint DEFAULT (300) | ADDED
            int | 1 | LAX ALTER TABLE t ADD w text DEFAULT '' | ADDED
            char(3) | 'a' | SET sql_mode = PAD_CHAR_TO_FULL_LENGTH; ALTER TABLE t MODIFY v text | CHANGED
            int | 0 | ALTER TABLE t MODIFY v int AUTO_INCREMENT UNIQUE | CHANGED
            int | 300 | LAX ALTER TABLE t MODIFY v tinyint; ALTER TABLE t MODIFY v bigint | CHANGED
            int | -1 | LAX ALTER TABLE t MODIFY v bigint unsigned | CHANGED
            int | NULL | LAX ALTER TABLE t MODIFY v int NOT NULL | CHANGED
            int | 1 | ALTER TABLE t MODIFY v text | CHANGED
            int | 1 | ALTER TABLE t MODIFY v int AS (id) STORED | CHANGED
            float | 0.1 | ALTER TABLE t MODIFY v double | CHANGED
            decimal(4,2) | 1.25 | ALTER TABLE t MODIFY v decimal(9,1) | CHANGED
            datetime(1) | '2020-01-01 00:00:00.5' | ALTER TABLE t MODIFY v datetime | CHANGED
            varchar(3) | 'a ' | ALTER TABLE t MODIFY v char(9) | CHANGED
            set('a','b') | 'a,b' | ALTER TABLE t MODIFY v set('b','a') | CHANGED
            char(3) | 'ж' | LAX ALTER TABLE t CHARSET latin1; ALTER TABLE t MODIFY v char(4) | CHANGED
            decimal(2,1), g text AS (v) | 1.5, DEFAULT | ALTER TABLE t MODIFY v decimal(3,2) | CHANGED
            int NOT NULL | 1 | DELETE FROM t WHERE id = 2; ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (v) | may not be unique
            int | 1 | ALTER TABLE t ADD w int REFERENCES t (id) | may change rows
            int | 1 | ALTER TABLE t COMMENT 'x' ENGINE = BLACKHOLE; ALTER TABLE t ENGINE InnoDB | may change rows
            int | 1 | SET sql_log_bin = 0; ALTER TABLE t ADD w int | without a statement
            int | 1 | DROP TABLE t; CREATE TABLE t (id int, w int) | made anew
            """);
    SoftAssertions softly = new SoftAssertions();
    for (String[] each : cases) {
      softly
          .assertThat(
              after("id int PRIMARY KEY, v " + each[0], each[1], each[2].replace("LAX ", LAX)))
          .as(each[2])
          .contains(each[3].replace("ADDED", added).replace("CHANGED", changed));
    }
    softly.assertAll();
  }
}
