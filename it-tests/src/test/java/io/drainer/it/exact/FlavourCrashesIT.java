package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DDL runs once on MariaDB and on MySQL 5.7 too, wherever the node crashes. */
final class FlavourCrashesIT {
    private static final List<String> STEPS = List.of("before SchemaChange.run", "after SchemaChange.run");

    private final String database = SharedServers.uniqueName("exact");

    @ParameterizedTest
    @Tag("long")
    @CsvSource({"MARIADB, MARIADB", "MYSQL_5_7, MYSQL_5_7"})
    void statementsThatDoHarmWhenTheyRunTwice(ServerKind from, ServerKind to) {
        crashAround(
                from,
                to,
                "RENAME TABLE a TO c, b TO a, c TO b",
                "ALTER TABLE a ADD UNIQUE (n)",
                "ALTER TABLE b CHANGE n m INT, CHANGE m n INT",
                "ALTER TABLE parts EXCHANGE PARTITION p0 WITH TABLE plain");
    }

    @Test
    void replacementsThatTakeTwoStatements() {
        crashAround(
                ServerKind.MARIADB,
                ServerKind.MYSQL,
                "CREATE OR REPLACE TABLE plain SELECT * FROM a",
                "CREATE OR REPLACE PROCEDURE p() SELECT 1",
                "RENAME TABLE IF EXISTS x TO y, a TO c, b TO a, c TO b");
    }

    @Test
    void rowsThatMariaDbSelectsIntoMyIsamAreNotWrittenTwice() {
        MySqlServer upstream = SharedServers.upstream(ServerKind.MARIADB);
        upstream.execute("DROP DATABASE IF EXISTS " + database);
        MySqlServer downstream = SharedServers.downstream(ServerKind.MYSQL);
        try (LocalNode node = new LocalNode(upstream, downstream, database)) {
            createTables(upstream);
            node.catchUp();
            upstream.execute("USE " + database, "CREATE TABLE loose (PRIMARY KEY (n)) ENGINE = MyISAM SELECT * FROM a");

            assertThat(node.catchUpOrCrash(step -> step.equals("after Write.run")
                            && !downstream
                                    .column("SELECT n FROM %s.loose".formatted(database))
                                    .isEmpty()))
                    .isPresent();
            node.catchUp();

            assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
        }
    }

    @Test
    @Tag("long")
    void aReplacementSurvivesACrashAtEveryStep() {
        MySqlServer upstream = SharedServers.upstream(ServerKind.MARIADB);
        upstream.execute("DROP DATABASE IF EXISTS " + database);
        MySqlServer downstream = SharedServers.downstream(ServerKind.MYSQL);
        try (LocalNode node = new LocalNode(upstream, downstream, database)) {
            createTables(upstream);
            node.catchUp();
            for (String statement : List.of(
                    "CREATE OR REPLACE TABLE %1$s.b SELECT n, %2$d AS c%2$d FROM %1$s.a",
                    "CREATE OR REPLACE DATABASE %s CHARSET latin1")) {
                boolean crashed = true;
                for (int step = 0; crashed; step++) {
                    upstream.execute(statement.formatted(database, step));
                    crashed = node.catchUpOrCrash(Crashes.atStep(step)).isPresent();
                    node.catchUp();
                    assertThat(Comparison.differences(upstream, downstream, database))
                            .as("%s at step %d", statement, step)
                            .isEmpty();
                    upstream.execute(
                            "CREATE TABLE %s.t%d (n INT)".formatted(database, statement.length() * 100 + step));
                    node.catchUp();
                }
            }
        }
    }

    @Test
    @Tag("long")
    void aRenameThatACrashOfMySql57HasTornStopsTheNode() {
        MySqlServer upstream = SharedServers.upstream(ServerKind.MYSQL_5_7);
        MySqlServer downstream = SharedServers.downstream(ServerKind.MYSQL_5_7);
        try (LocalNode node = new LocalNode(upstream, downstream, database)) {
            createTables(upstream);
            node.catchUp();
            upstream.execute("USE " + database, "RENAME TABLE a TO old, b TO a");
            String markers = "SHOW TABLES FROM tidb_binlog LIKE 'rename_marker_%'";
            List<String> others = downstream.column(markers);
            assertThat(node.catchUpOrCrash("before SchemaChange.run"::equals)).isPresent();
            String marker = Iterables.getOnlyElement(
                    Sets.difference(Set.copyOf(downstream.column(markers)), Set.copyOf(others)));
            downstream.execute(
                    "USE " + database,
                    "RENAME TABLE tidb_binlog.%s TO tidb_binlog.%s, a TO old"
                            .formatted(marker, marker.replaceFirst("0$", "busy")));

            assertThatThrownBy(node::catchUp).hasMessageContainingAll("REPLAY_UNSAFE", "only some of its moves");
        }
    }

    /** Runs each statement upstream once for each step, with a crash of the node there. */
    private void crashAround(ServerKind from, ServerKind to, String... statements) {
        MySqlServer upstream = SharedServers.upstream(from);
        // An empty position would not say which kind of GTID it is.
        upstream.execute("DROP DATABASE IF EXISTS " + database);
        MySqlServer downstream = SharedServers.downstream(to);
        try (LocalNode node = new LocalNode(upstream, downstream, database)) {
            createTables(upstream);
            node.catchUp();
            for (String statement : statements) {
                for (String step : STEPS) {
                    // The first of a replacement's two statements is a DROP, which is safe to repeat.
                    Predicate<String> crash =
                            statement.contains("REPLACE TABLE") ? Crashes.atSecond(step) : step::equals;
                    upstream.execute("USE " + database, statement);
                    assertThat(node.catchUpOrCrash(crash)).as(statement).isPresent();
                    node.catchUp();
                    assertThat(Comparison.differences(upstream, downstream, database))
                            .as(statement)
                            .isEmpty();
                }
            }
        }
    }

    private void createTables(MySqlServer upstream) {
        upstream.execute(
                "CREATE DATABASE " + database + " CHARSET latin1",
                "USE " + database,
                "CREATE TABLE a (n INT, m INT)",
                "CREATE TABLE b LIKE a",
                "CREATE TABLE plain (n INT, doc JSON)",
                "CREATE TABLE parts (n INT, doc JSON) PARTITION BY HASH (n) PARTITIONS 1",
                "INSERT INTO a VALUES (1, 2)",
                "INSERT INTO b VALUES (3, 4)",
                "INSERT INTO plain VALUES (5, '[6]')");
    }
}
