package io.drainer.it.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.SqlScript;
import io.drainer.it.fixture.Transfers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code start = "snapshot"}, on servers of its own, through an account that cannot lock globally. */
class FirstCopyIT {
    private static MySqlServer upstream;
    private static MySqlServer downstream;

    private final String database = SharedServers.uniqueName("shop");
    private Drainer drainer;

    @BeforeAll
    static void startServers() {
        upstream = MySqlServer.upstreamBuilder()
                .withoutTls()
                .throwaway()
                .options("--federated")
                .start();
        downstream = MySqlServer.builder()
                .withoutTls()
                .throwaway()
                .options("--federated", "--character-set-server=latin1", "--default-time-zone=+09:30")
                .start();
        upstream.execute(
                "CREATE USER hosted",
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT, SELECT, LOCK TABLES, SHOW VIEW, EVENT ON *.* TO hosted",
                "CREATE USER lodger WITH MAX_USER_CONNECTIONS 5",
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT, SELECT, LOCK TABLES, SHOW VIEW, EVENT ON *.* TO lodger");
        downstream.execute("CREATE USER lodger WITH MAX_USER_CONNECTIONS 6", "GRANT ALL ON *.* TO lodger");
    }

    @AfterAll
    static void stopServers() {
        upstream.close();
        downstream.close();
    }

    @BeforeEach
    void createNode(@TempDir Path folder) {
        upstream.execute("CREATE DATABASE " + database);
        drainer = Drainer.of(folder, database, upstream, downstream)
                .set("source.user", "hosted")
                .replicate(database);
    }

    @AfterEach
    void stopNode() {
        drainer.close();
    }

    private void write(String... statements) {
        upstream.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }

    private void assertEqualSides() {
        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
    }

    private String checkpointParts() {
        return downstream
                        .column("SELECT 1 FROM information_schema.tables WHERE table_name = 'drainer_parts'")
                        .isEmpty()
                ? ""
                : String.join(
                        "",
                        downstream.column(
                                "SELECT CONCAT_WS('', parts, large_parts) FROM tidb_binlog.drainer_nodes JOIN tidb_binlog.drainer_parts USING (node_id) WHERE node_id = ?",
                                database));
    }

    @Test
    void copiesWhatTheHardCasesLeaveBehind() {
        List<SqlScript> cases = SqlScript.cases();
        cases.forEach(script -> script.run(upstream));
        List<String> databases =
                cases.stream().flatMap(script -> script.databases().stream()).toList();

        WiredNode.catchUp(drainer.replicate(databases.toArray(String[]::new)));

        assertThat(Comparison.differences(upstream, downstream, databases)).isEmpty();
    }

    @Test
    void joinsTheStreamExactlyWhileTheUpstreamTakesWrites() {
        Transfers.createTables(upstream, database, false);
        write(
                "CREATE TABLE orders (id INT PRIMARY KEY)",
                "CREATE TABLE line (id INT AUTO_INCREMENT PRIMARY KEY, o INT, FOREIGN KEY (o) REFERENCES orders (id) ON DELETE CASCADE)",
                "CREATE TABLE cut (id INT PRIMARY KEY, long_text VARCHAR(9), short_text VARCHAR(2) AS (long_text) STORED)",
                "INSERT IGNORE INTO cut (id, long_text) VALUES (1, 'a'), (2, 'too long')",
                "CREATE TABLE documents (j JSON)",
                """
                INSERT INTO documents VALUES (JSON_ARRAY(JSON_OBJECT('a', JSON_ARRAY(1.50, 2E0, JSON_OBJECT('deep', DATE'2020-01-02')), 'bb', '2020-01-02'),
                  CAST(7 AS UNSIGNED), 7, JSON_OBJECT('c', TIME'-01:02:03.5', 'dd', JSON_OBJECT('e', x'00ff', 'ff', NULL)), -0.001, TIMESTAMP'2020-01-02 03:04:05'))""");
        AtomicBoolean running = new AtomicBoolean(true);
        CompletableFuture<Void> cascades =
                CompletableFuture.runAsync(() -> churn(running), task -> new Thread(task).start());
        try (Transfers unused = new Transfers(upstream, database, 1)) {

            WiredNode.catchUp(drainer);
        } finally {
            running.set(false);
        }
        cascades.join();

        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    /** The same parents come and go, so that a cascade that is repeated or lost leaves a trace. */
    private void churn(AtomicBoolean running) {
        try (Connection connection = upstream.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("USE " + database);
            connection.setAutoCommit(false);
            for (int turn = 0; running.get(); turn++) {
                statement.execute("DELETE FROM orders WHERE id = " + turn % 50);
                statement.execute("INSERT INTO orders VALUES (%d)".formatted(turn % 50));
                statement.execute("INSERT INTO line (o) VALUES (%1$d), (%1$d)".formatted(turn % 50));
                connection.commit();
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void resumesAfterAKillThroughDdlAndAPurge() throws SQLException {
        for (String table : List.of("done", "altered", "swapped", "held", "dropped", "parent")) {
            write(
                    "CREATE TABLE %s (id INT PRIMARY KEY)".formatted(table),
                    "INSERT INTO %s VALUES (1), (2)".formatted(table));
        }
        write(
                "CREATE VIEW z AS SELECT id FROM held",
                "CREATE VIEW a AS SELECT id FROM z",
                "CREATE PROCEDURE p() SELECT 'é'");
        DrainerProcess process;
        try (Connection busy = upstream.connect();
                Statement statement = busy.createStatement()) {
            statement.execute("LOCK TABLES %1$s.held WRITE, %1$s.dropped WRITE".formatted(database));
            process = drainer.start("run");
            process.awaitLog("will start again");
            process.await(
                    "the free tables",
                    () -> Pattern.compile("pending")
                                    .matcher(checkpointParts())
                                    .results()
                                    .count()
                            == 4);
            assertThat(drainer.run("status").stdout()).contains("copying");

            statement.execute("INSERT INTO " + database + ".held VALUES (3)");
            write("INSERT INTO done VALUES (3)");
            Position written = Position.parse(upstream.gtidExecuted());
            process.await(
                    "the binlog to be received",
                    () -> downstream
                            .column(
                                    "SELECT received FROM tidb_binlog.drainer_leases WHERE node_id = ? AND received IS NOT NULL",
                                    database)
                            .stream()
                            .anyMatch(received -> Position.parse(received).covers(written)));
            process.kill();
        }
        upstream.purgeBinlogs();
        downstream.execute("ALTER TABLE " + database + ".done COMMENT 'first copy'");
        write(
                "ALTER TABLE altered ADD n INT DEFAULT 5",
                "INSERT INTO altered VALUES (3, 6)",
                "CREATE TABLE twin LIKE held",
                "INSERT INTO twin VALUES (9)",
                "RENAME TABLE held TO passing, swapped TO held, passing TO swapped",
                "INSERT INTO held VALUES (4)",
                "INSERT INTO dropped VALUES (3)",
                "DROP TABLE dropped",
                "SET foreign_key_checks = 0",
                "ALTER TABLE held ADD FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE",
                "SET foreign_key_checks = 1",
                "DELETE FROM parent WHERE id = 1",
                "CREATE TABLE made AS SELECT * FROM done",
                "CREATE OR REPLACE VIEW a AS SELECT z.id, n FROM z, altered",
                "DROP PROCEDURE p",
                "CREATE PROCEDURE p() SELECT 2");

        WiredNode.catchUp(drainer);

        assertThat(downstream.value("SHOW TABLE STATUS FROM " + database + " WHERE Comment = 'first copy'"))
                .isEqualTo("done");
        downstream.execute("ALTER TABLE " + database + ".done COMMENT ''");
        assertEqualSides();
        assertThat(checkpointParts()).doesNotContain("\"copy\"");
    }

    @Test
    void givesWayToDdlAndFillsATableThatWasCreatedEmpty() throws SQLException {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "INSERT INTO t VALUES (1)",
                "CREATE TABLE own (id INT PRIMARY KEY)",
                "INSERT INTO own VALUES (1)");
        downstream.execute(
                "CREATE DATABASE " + database + " CHARACTER SET utf8mb4",
                "USE " + database,
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "CREATE TABLE own (id INT PRIMARY KEY) COMMENT 'mine'");
        DrainerProcess process;
        try (Connection reader = downstream.connect()) {
            // An open transaction holds up the copy, which by then has its snapshot.
            reader.setAutoCommit(false);
            Queries.text(reader, "SELECT id FROM " + database + ".t");
            process = drainer.start("run", "--until-caught-up");
            process.await(
                    "the copy to wait",
                    () -> !downstream
                            .column(
                                    "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'TRUNCATE%`t`' AND state LIKE 'Waiting%'")
                            .isEmpty());
            write("SET lock_wait_timeout = 8", "ALTER TABLE t ADD KEY added (id)", "INSERT INTO t VALUES (2)");
        }

        assertThat(process.awaitExit().expectExit(0).stderr()).contains("a statement upstream was waiting for it");
        WiredNode.catchUp(drainer);
        assertThat(downstream.value("SHOW TABLE STATUS FROM " + database + " WHERE Comment = 'mine'"))
                .isEqualTo("own");
        downstream.execute("ALTER TABLE " + database + ".own COMMENT ''");
        assertEqualSides();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void harmsNoWriterOfLinkedTablesThatAreNeverFree(boolean byGtid) throws SQLException {
        write("CREATE TABLE parent (id INT PRIMARY KEY)", "INSERT INTO parent VALUES (1)");
        for (String child : List.of("a", "b", "c", "d", "e", "z")) {
            write("CREATE TABLE %s (n INT, FOREIGN KEY (n) REFERENCES parent (id))".formatted(child));
        }
        useFewestConnections();
        setGtidMode(byGtid);
        try (Connection idle = upstream.connect();
                Connection busy = upstream.connect()) {
            idle.setAutoCommit(false);
            busy.setAutoCommit(false);
            execute(idle, "INSERT INTO %s.z VALUES (NULL)");

            // A write lock would deadlock with a read before a write, and several read locks with this order.
            copyWhileRepeating(
                    busy,
                    "SELECT 1 FROM %s.z LIMIT 1",
                    "DO SLEEP(0.002)",
                    "INSERT INTO %s.z VALUES (1)",
                    "INSERT INTO %s.a VALUES (1)",
                    "COMMIT");
            idle.commit();
            WiredNode.catchUp(drainer);
        } finally {
            setGtidMode(true);
        }
        assertEqualSides();
    }

    @Test
    void takesInAnXaTransactionThatWasPreparedBeforeItAndCommitsAfterIt() {
        write("CREATE TABLE t (n INT)", "XA START 'x'", "INSERT INTO t VALUES (1)", "XA END 'x'", "XA PREPARE 'x'");
        try {
            WiredNode.catchUp(drainer);
        } finally {
            write("XA COMMIT 'x'");
        }
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    private void copyWhileRepeating(Connection writer, String... statements) throws SQLException {
        CompletableFuture<Void> copy = CompletableFuture.runAsync(
                        () -> WiredNode.catchUp(drainer), task -> new Thread(task).start())
                .orTimeout(2, TimeUnit.MINUTES);
        try {
            while (!copy.isDone()) {
                execute(writer, statements);
            }
        } finally {
            copy.join();
        }
    }

    private void execute(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql.replace("%s", database));
            }
        }
    }

    /** As few as {@code check} accepts. */
    private void useFewestConnections() {
        drainer.set("source.user", "lodger").set("syncer.to.user", "lodger");
    }

    private static void setGtidMode(boolean on) {
        List<String> steps = List.of("ON", "ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF");
        if (on != "ON".equals(upstream.value("SELECT @@gtid_mode"))) {
            (on ? Lists.reverse(steps) : steps).forEach(mode -> upstream.execute("SET GLOBAL gtid_mode = " + mode));
        }
    }

    @Test
    void copiesNoRowsThroughTablesThatShowThoseOfOthers() throws SQLException {
        String depot = database + "_depot";
        upstream.execute(
                "CREATE DATABASE " + depot,
                "CREATE TABLE " + depot + ".t (n INT)",
                "INSERT INTO " + depot + ".t VALUES (1)");
        String remote = "mysql://%s@%s:%d/%s".formatted(MySqlServer.USER, upstream.host(), upstream.port(), depot);
        for (String member : List.of("m1", "m2", "m3")) {
            write(
                    "CREATE TABLE %s (n INT NOT NULL) ENGINE = MyISAM".formatted(member),
                    "INSERT INTO %s VALUES (1), (1)".formatted(member));
        }
        String archive = " (id INT AUTO_INCREMENT PRIMARY KEY) ENGINE = ARCHIVE";
        write(
                "CREATE TABLE total (n INT NOT NULL) ENGINE = MERGE UNION = (m1, m2, m3) INSERT_METHOD = LAST",
                "CREATE TABLE far (n INT) ENGINE = FEDERATED CONNECTION = '" + remote + "/t'",
                "CREATE TABLE far_and_gone (n FLOAT DEFAULT 1, t TEXT) ENGINE = FEDERATED CONNECTION = '" + remote
                        + "/gone'",
                "CREATE TABLE drain (n INT) ENGINE = BLACKHOLE",
                "CREATE TABLE heap (n INT) ENGINE = MEMORY",
                "INSERT INTO heap VALUES (1)",
                "CREATE TABLE sheet (n INT NOT NULL) ENGINE = CSV",
                "INSERT INTO sheet VALUES (1)",
                "CREATE TABLE log" + archive,
                "CREATE TABLE own_log" + archive,
                "INSERT INTO log VALUES (NULL), (7), (NULL)",
                "INSERT INTO own_log VALUES (3), (4)");
        downstream.execute(
                "CREATE DATABASE " + database + " CHARACTER SET utf8mb4",
                "CREATE TABLE " + database + ".own_log" + archive + " AUTO_INCREMENT = 5");
        useFewestConnections();

        // The account's limit leaves no connection to hold every member's lock.
        try (Connection writer = upstream.connect()) {
            copyWhileRepeating(writer, "INSERT INTO %s.m3 VALUES (3)", "DO SLEEP(0.002)");
        }
        write("INSERT INTO total VALUES (2)", "INSERT INTO log VALUES (NULL)", "DROP TABLE far_and_gone");
        WiredNode.catchUp(drainer);

        assertThat(upstream.column("SELECT n FROM " + depot + ".t")).containsExactly("1");
        assertEqualSides();
    }

    @Test
    void neverOverwritesRows() {
        write("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        downstream.execute("CREATE DATABASE " + database, "CREATE TABLE " + database + ".t AS SELECT 7 AS id");

        assertThat(WiredNode.run(drainer))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.reason())
                                .hasMessageContainingAll(database + ".t", "checkpoint set"));

        assertThat(downstream.column("SELECT id FROM " + database + ".t")).containsExactly("7");
        assertThat(checkpointParts()).isEmpty();
    }

    @Test
    void copiesByFileAndOffsetThroughRoutes() {
        write(
                "CREATE TABLE shard_1 (id INT PRIMARY KEY)",
                "CREATE TABLE shard_2 LIKE shard_1",
                "INSERT INTO shard_1 VALUES (1)",
                "INSERT INTO shard_2 VALUES (2)");
        drainer.set("syncer.to.checkpoint.type", "file").append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "shard_*" }
                target = { schema = "%1$s", table = "whole" }
                """.formatted(database));
        setGtidMode(false);
        try {
            WiredNode.catchUp(drainer);
            write("INSERT INTO shard_2 VALUES (3)");
            WiredNode.catchUp(drainer);
            assertThat(drainer.run("checkpoint", "show").stdout())
                    .contains("binlog.")
                    .doesNotContain("copied");
        } finally {
            setGtidMode(true);
        }
        assertThat(downstream.column("SELECT id FROM " + database + ".whole ORDER BY id"))
                .containsExactly("1", "2", "3");
    }
}
