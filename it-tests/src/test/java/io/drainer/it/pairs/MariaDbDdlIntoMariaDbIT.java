package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class MariaDbDdlIntoMariaDbIT extends MariaDbDdlTest {
    MariaDbDdlIntoMariaDbIT() {
        super(Pair.MARIADB_TO_MARIADB);
    }

    @Test
    void aReplacementAndASequenceFollowTheirRoutes() {
        String route =
                "[[syncer.table-migrate-rule]]\nsource = { schema = '%s', table = '%s' }\ntarget = { table = '%s' }\n";
        drainer.append(route.formatted(database, "s", "numbers") + route.formatted(database, "t", "target"));
        write(
                "CREATE SEQUENCE s",
                "CREATE TABLE t (old INT)",
                "CREATE OR REPLACE TABLE t (id INT DEFAULT NEXTVAL(s))",
                "CREATE VIEW v AS SELECT NEXT VALUE FOR s AS id",
                "INSERT INTO t VALUES ()");

        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("id", "target")).containsExactly("1");
        assertThat(downstreamDefinition("target")).contains("`numbers`)");
        assertThat(downstreamDefinition("v")).contains("`numbers`)");
    }

    @Test
    @Tag("long")
    void objectsOfItsOwn() {
        write(
                "CREATE SEQUENCE s",
                "CREATE OR REPLACE SEQUENCE s START WITH 5",
                "CREATE TABLE t (id INT DEFAULT NEXT VALUE FOR s PRIMARY KEY, a DATE, b DATE, PERIOD FOR p (a, b))",
                "INSERT INTO t (a, b) VALUES ('2020-01-01', '2021-01-01')",
                "ALTER SEQUENCE s RESTART 2000",
                "CREATE TABLE parts (n INT) PARTITION BY LIST (n) (PARTITION a VALUES IN (1), PARTITION b VALUES IN (2))",
                "INSERT INTO parts VALUES (1), (2)",
                "ALTER TABLE parts CONVERT PARTITION a TO TABLE one",
                "INSERT INTO one VALUES (3)",
                "ALTER TABLE parts CONVERT TABLE one TO PARTITION c VALUES IN (1, 3)",
                "SET NAMES utf8mb4 COLLATE utf8mb4_uca1400_as_cs",
                "CREATE VIEW v AS SELECT 'a' = 'A' AS same",
                "SET check_constraint_checks = OFF",
                "ALTER TABLE parts ADD CHECK (n > 5)",
                "SET sql_mode = ORACLE",
                "CREATE TABLE o (d DATE, n NUMBER)",
                "CREATE PACKAGE k AS PROCEDURE a; END",
                "CREATE OR REPLACE PACKAGE BODY k AS PROCEDURE a AS BEGIN NULL; END; END",
                "CREATE PACKAGE gone AS PROCEDURE a; END",
                "DROP PACKAGE gone");

        assertEndsEqual();
        assertThat(downstreamColumn("same", "v")).containsExactly("0");

        write("DROP DATABASE " + database, "CREATE DATABASE " + database);
        assertEndsEqual();
    }
}
