package io.drainer.it.verify;

import static io.drainer.it.fixture.ServerKind.MYSQL_5_7;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.engine.verify.TableReport;
import io.drainer.it.fixture.ServerKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same DDL on two unlike servers makes equal tables and views, however each prints them, and other DDL does not. */
class UnlikeDefinitionsIT {
    private static final String[] SAME = {
        "CREATE TABLE p (id INT PRIMARY KEY, b INT, UNIQUE KEY (id, b))",
        """
        CREATE TABLE same (
          id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY COMMENT 'it''s a \\\\ "c"', t BOOL DEFAULT TRUE, z INT(5) ZEROFILL DEFAULT 3,
          y YEAR DEFAULT 2020, f FLOAT DEFAULT 1234567.8, f2 FLOAT(7, 2) DEFAULT 1.5, d DOUBLE DEFAULT -1.5E-20,
          de DECIMAL(9, 2) DEFAULT -1.5, bi BIT(5) DEFAULT b'101', c CHAR(3) DEFAULT 'a''b', v2 VARCHAR(9) DEFAULT 'é😀',
          v VARCHAR(9) CHARACTER SET latin1 DEFAULT 'é\\\\\\n', v3 VARCHAR(9) DEFAULT 'NULL', v6 VARCHAR(5) DEFAULT '',
          v4 VARCHAR(9) CHARACTER SET utf8 COLLATE utf8_general_ci NOT NULL, v5 VARCHAR(5) COLLATE utf16_bin DEFAULT 'é',
          b BINARY(3) DEFAULT 'a', vb VARBINARY(4) DEFAULT x'00ff27', tx TEXT COMMENT '😀é', eb ENUM('a', x'ff') CHARACTER SET binary, bl BLOB NOT NULL, `Ünï``x` INT,
          e ENUM('a', 'b''c', '😀', 'x\\\\y', '(') DEFAULT '😀', s SET('a', 'b') DEFAULT 'a,b', j JSON,
          ts TIMESTAMP(3) NOT NULL DEFAULT NOW(3) ON UPDATE NOW(3), ts2 TIMESTAMP NULL, dt DATETIME DEFAULT NOW() ON UPDATE NOW(),
          da DATE DEFAULT '0000-00-00', ti TIME(2) DEFAULT '1:2:3', gc GEOMETRYCOLLECTION, pt POINT NOT NULL, pid INT, pb INT,
          g1 INT AS (-pid * 2 + (pb - 1) % 3) STORED, g2 VARCHAR(30) AS (CONCAT(c, 'x''é', UPPER(V6))) VIRTUAL,
          g3 INT AS (IF(pid IS NULL OR NOT pb, LENGTH(JSON_EXTRACT(j, '$.a')), 0)) VIRTUAL,
          KEY k1 (c, v(3)) COMMENT 'kc 😀', UNIQUE u USING BTREE (pid, id), KEY kh USING HASH (pb), FULLTEXT (tx), SPATIAL KEY (pt),
          FOREIGN KEY (pid) REFERENCES p (id) ON DELETE RESTRICT ON UPDATE NO ACTION,
          FOREIGN KEY named (pid, pb) REFERENCES p (id, b) ON DELETE NO ACTION
        ) COMMENT 'hi 😀' ROW_FORMAT = DYNAMIC STATS_PERSISTENT = 1""",
        """
        CREATE TABLE ranged (id INT, D DATE) CHARACTER SET latin1 PARTITION BY RANGE (YEAR( d )) SUBPARTITION BY HASH (id DIV 2)
          (PARTITION p0 VALUES LESS THAN (2000) COMMENT 'x' (SUBPARTITION s0), PARTITION P1 VALUES LESS THAN MAXVALUE (SUBPARTITION s1))""",
        "CREATE TABLE listed (c VARCHAR(3), i INT) PARTITION BY LIST COLUMNS (c, i) (PARTITION p0 VALUES IN (('a', 1), ('b', NULL)))",
        "CREATE TABLE keyed (id INT PRIMARY KEY) PARTITION BY KEY () PARTITIONS 3",
        "CREATE TABLE member (id INT) ENGINE = MyISAM",
        "CREATE TABLE merged (id INT) ENGINE = MERGE UNION = (member)",
        """
        CREATE VIEW sums AS SELECT p.id, b + 1, COUNT(*) c, SUM(b * 2 - 1) / 3 s, GROUP_CONCAT(b ORDER BY id DESC SEPARATOR ';') g,
          CASE WHEN b IS NULL THEN 1 WHEN b IN (1, 2) THEN 2 ELSE -3 END cs, NOW() + INTERVAL 1 DAY n, LOWER('É') lo,
          CAST(b AS DECIMAL(5, 2)) dc, b MOD 2 m, NOT b nb, b NOT LIKE 'a%' nl, b NOT BETWEEN 1 AND 2 nt, TRUE tr, 1.50 nu,
          1.5E-7 e, x'41' h, b REGEXP 'a' re, (b + 1) * -b ng, b - (id - 1) df, b <=> 1 ns, _latin1'a' l1
        FROM p WHERE (b > 1 AND id < 5 OR b = 0) AND EXISTS (SELECT 1 FROM p q WHERE q.id = p.id)
          AND id NOT IN (SELECT b FROM p) AND NOT EXISTS (SELECT * FROM same)
        GROUP BY id, b HAVING COUNT(*) > 1 ORDER BY id DESC LIMIT 3""",
        """
        CREATE VIEW joins (a, b) AS SELECT p.id, q.b FROM p JOIN p r USING (b) RIGHT JOIN p q ON p.id = q.b
          JOIN (SELECT id x FROM same WHERE v = c) d ON d.x = q.id UNION ALL SELECT 1, 2""",
        "CREATE VIEW checked AS SELECT * FROM p WHERE b != 1 WITH CHECK OPTION"
    };

    /** Each is what both sides have, then what the upstream has in place of the {@code %s}, and what the downstream has. */
    private static final List<List<String>> CHANGES = List.of(
            List.of("TABLE %s (a %s)", "INT", "BIGINT"),
            List.of("TABLE %s (a INT %s)", "UNSIGNED", ""),
            List.of("TABLE %s (a INT %s)", "NOT NULL", ""),
            List.of("TABLE %s (a DATETIME%s)", "(3)", ""),
            List.of("TABLE %s (a CHAR(1) CHARACTER SET %s)", "latin1", "ascii"),
            List.of("TABLE %s (a CHAR(1) COLLATE %s)", "utf8mb4_bin", "utf8mb4_general_ci"),
            List.of("TABLE %s (a %s)", "JSON", "LONGTEXT"),
            List.of("TABLE %s (a ENUM('a', %s))", "'b'", "'B'"),
            List.of("TABLE %s (a INT %s)", "DEFAULT 0", ""),
            List.of("TABLE %s (a FLOAT DEFAULT %s)", "1", "1.00000012"),
            List.of("TABLE %s (a CHAR(1) DEFAULT %s)", "'😀'", "'😁'"),
            List.of("TABLE %s (a BINARY(1) DEFAULT %s)", "x'fe'", "x'ff'"),
            List.of("TABLE %s (a DATETIME %s)", "ON UPDATE NOW()", ""),
            List.of("TABLE %s (a INT, b INT AS (%s) STORED)", "a + 1", "a - 1"),
            List.of("TABLE %s (a CHAR(9), %s)", "KEY k (a)", "KEY k (a(3))"),
            List.of("TABLE %s (a INT, %s k (a))", "UNIQUE", "KEY"),
            List.of("TABLE %s (a INT, FOREIGN KEY (a) REFERENCES p (id) %s)", "ON DELETE CASCADE", ""),
            List.of("TABLE %s (a INT) ENGINE = %s", "InnoDB", "MyISAM"),
            List.of("TABLE %s (a INT) PARTITION BY RANGE (a) (PARTITION p VALUES LESS THAN (%s))", "0", "1"),
            List.of("VIEW %s AS SELECT id FROM p %s", "WHERE b > 0", "WHERE b > 1"),
            List.of("VIEW %s AS SELECT id FROM p %s", "WHERE id", ""),
            List.of("VIEW %s AS SELECT id AS %s FROM p", "one", "other"));

    /** For servers that have checks, expressions as defaults and invisible columns, and that reveal members. */
    private static final String NEWER = """
            CREATE TABLE newer (a INT DEFAULT (1 + 2) CHECK (a > 0), u CHAR(36) DEFAULT (UUID()), t TEXT DEFAULT ('it''s'),
              j JSON DEFAULT (JSON_ARRAY()), n INT DEFAULT (-1), dt DATETIME DEFAULT (NOW()), h INT DEFAULT 3 INVISIBLE, KEY (a DESC),
              CHECK (a <> 3 AND n OR u IN ('a', 'b')), CONSTRAINT named CHECK (n BETWEEN -1 AND 1))""";

    private static final List<List<String>> NEWER_CHANGES = List.of(
            List.of("TABLE %s (a INT %s)", "CHECK (a > 0)", ""),
            List.of("TABLE %s (a ENUM(%s))", "'😀'", "'😁'"),
            List.of("TABLE %s (a INT, CHECK (%s))", "a = 0", "a <> 0"),
            List.of("TABLE %s (a CHAR(36) DEFAULT (%s))", "UUID()", "NOW()"),
            List.of("TABLE %s (a INT, b INT %s)", "INVISIBLE", ""));

    @TempDir
    Path folder;

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"MYSQL_5_7,MYSQL", "MYSQL,MARIADB", "MARIADB,MARIADB", "MYSQL_5_7,MYSQL_5_7"})
    void soItIsOnTheOtherPairs(ServerKind from, ServerKind to) {
        onlyRealChangesCount(from, to);
    }

    @ParameterizedTest
    @CsvSource({"MARIADB,MYSQL", "MYSQL,MYSQL_5_7"})
    void onlyRealChangesCount(ServerKind from, ServerKind to) {
        try (TwoSides sides = new TwoSides(folder, from, to)) {
            sides.both(SAME);
            List<List<String>> changes = new ArrayList<>(CHANGES);
            if (from != MYSQL_5_7 && to != MYSQL_5_7) {
                sides.both(NEWER);
                changes.addAll(NEWER_CHANGES);
            }
            sides.write(statements(changes, 1));
            sides.tamper(statements(changes, 2));
            sides.stopHere();

            Map<String, TableReport> reports = sides.verify(10);

            assertThat(reports).hasSizeGreaterThanOrEqualTo(SAME.length + changes.size());
            SoftAssertions.assertSoftly(softly -> reports.forEach((name, report) -> {
                if (name.startsWith("changed_")) {
                    softly.assertThat(report.definition())
                            .as("%s: %s", changes.get(Integer.parseInt(name.substring("changed_".length()))), report)
                            .isNotEmpty();
                } else {
                    softly.assertThat(report.result()).as("%s", report).isEqualTo(TableReport.Result.EQUAL);
                    softly.assertThat(report.uncompared()).noneMatch(thing -> thing.contains(sides.database));
                }
            }));
        }
    }

    @Test
    void advisesNoCopyOfWhatTheDownstreamCannotHave() {
        try (TwoSides sides = new TwoSides(folder, ServerKind.MARIADB, ServerKind.MYSQL)) {
            sides.write("CREATE TABLE t (id UUID)", "CREATE TABLE parsed (j JSON)", """
                    INSERT INTO parsed VALUES ('{"b":1.50,  "a":"\\\\u00e9"}'), ('[1]')""");
            sides.tamper("CREATE TABLE t (id CHAR(36))", "CREATE TABLE parsed (j JSON)", """
                    INSERT INTO parsed VALUES ('{"a": "é", "b": 1.5}'), ('[1]')""");
            sides.stopHere();
            sides.write("DELETE FROM parsed");

            Map<String, TableReport> reports = sides.verify(10);

            assertThat(reports.get("t").remedy()).startsWith("a copy would stop, because it has the UUID column id");
            InProcess.assertAllEqual(List.of(reports.get("parsed")));
        }
    }

    private static String[] statements(List<List<String>> changes, int side) {
        return Lists.transform(
                        changes,
                        change -> "CREATE "
                                + change.get(0).formatted("changed_" + changes.indexOf(change), change.get(side)))
                .toArray(String[]::new);
    }
}
