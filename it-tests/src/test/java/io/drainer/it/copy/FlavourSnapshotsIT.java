package io.drainer.it.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.Transfers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Copies from MySQL 5.7 and MariaDB while they take writes, through an account with the documented privileges. */
class FlavourSnapshotsIT {
    private final String database = SharedServers.uniqueName("busy");
    private final MySqlServer downstream = SharedServers.downstream();

    @TempDir
    Path folder;

    private MySqlServer upstream;
    private Drainer drainer;

    private void from(MySqlServer server, boolean mayLock) {
        upstream = server;
        upstream.execute(
                "CREATE DATABASE %s CHARSET utf8mb4 COLLATE utf8mb4_general_ci".formatted(database),
                "CREATE USER " + database,
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT%s ON *.* TO %s"
                        .formatted(server.kind() == ServerKind.MARIADB ? ", SLAVE MONITOR" : "", database),
                "GRANT SELECT ON mysql.proc TO " + database,
                "GRANT SELECT, SHOW VIEW, EVENT%2$s ON %1$s.* TO %1$s"
                        .formatted(database, mayLock ? ", LOCK TABLES" : ""));
        drainer = Drainer.of(folder, database, upstream, downstream)
                .set("source.user", database)
                .replicate(database);
    }

    @AfterEach
    void stopNode() {
        drainer.close();
    }

    private void write(String... statements) {
        upstream.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }

    private void catchUpAndCompare() {
        WiredNode.catchUp(drainer);
        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
    }

    /** The MyISAM table has columns that cost the copy further queries, while writers wait for its lock. */
    private void whileWritten(Runnable work) {
        Transfers.createTables(upstream, database, false);
        write(
                "CREATE TABLE orders (id INT PRIMARY KEY)",
                "CREATE TABLE line (o INT, FOREIGN KEY (o) REFERENCES orders (id) ON DELETE CASCADE)",
                "CREATE TABLE visits (n INT, f FLOAT DEFAULT 1.5, note TEXT%s) ENGINE = MyISAM"
                        .formatted(upstream.kind() == ServerKind.MARIADB ? ", mood ENUM('a', '?') DEFAULT '?'" : ""));
        AtomicBoolean running = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> {
                    for (int turn = 0; running.get(); turn++) {
                        write(
                                "INSERT INTO visits (n) VALUES (1)",
                                "DELETE FROM orders WHERE id = " + turn % 20,
                                "INSERT INTO orders VALUES (%d)".formatted(turn % 20),
                                "INSERT INTO line VALUES (%d)".formatted(turn % 20),
                                "DO SLEEP(0.002)");
                    }
                },
                task -> new Thread(task).start());
        try (Transfers unused = new Transfers(upstream, database, 1)) {
            work.run();
        } finally {
            running.set(false);
            writer.join();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MARIADB"})
    void joinsTheStreamExactly(ServerKind kind) {
        from(SharedServers.upstream(kind), true);
        whileWritten(() -> WiredNode.catchUp(drainer));
        catchUpAndCompare();
    }

    @Test
    void mariaDbNeedsNoLockAndWaitsForNoWriter() throws SQLException {
        from(SharedServers.upstream(ServerKind.MARIADB), false);
        write("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)");
        try (Connection open = upstream.connect();
                Statement statement = open.createStatement()) {
            open.setAutoCommit(false);
            statement.execute("INSERT INTO " + database + ".t VALUES (2)");
            WiredNode.catchUp(drainer);
            open.commit();
        }
        catchUpAndCompare();
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MARIADB"})
    void takesInAnXaTransactionThatWasPreparedBeforeItAndCommitsAfterIt(ServerKind kind) {
        from(SharedServers.upstream(kind), true);
        write("CREATE TABLE t (n INT)", "CREATE TABLE other (n INT)", "INSERT INTO other VALUES (1)");
        write("XA START 'x'", "INSERT INTO t VALUES (1)", "XA END 'x'", "XA PREPARE 'x'", "XA COMMIT 'x'");
        write("XA START 'x'", "INSERT INTO t VALUES (2)", "XA END 'x'", "XA PREPARE 'x'");
        try {
            WiredNode.catchUp(drainer);
        } finally {
            write("XA COMMIT 'x'");
        }
        catchUpAndCompare();
    }

    @Tag("long")
    @Test
    void copiesMySql57WithoutGtidsAndWithATableThatIsNeverFree() throws SQLException {
        try (MySqlServer server = MySqlServer.builder(ServerKind.MYSQL_5_7)
                        .withoutGtids()
                        .throwaway()
                        .start();
                Connection open = server.connect();
                Statement statement = open.createStatement()) {
            from(server, true);
            write("CREATE TABLE t (n INT)");
            open.setAutoCommit(false);
            statement.execute("INSERT INTO " + database + ".t VALUES (1)");
            whileWritten(() -> WiredNode.catchUp(drainer));
            open.commit();
            catchUpAndCompare();
        }
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MARIADB"})
    void resumesAfterAKill(ServerKind kind) {
        from(SharedServers.upstream(kind), true);
        write("CREATE TABLE held (id INT PRIMARY KEY)", "INSERT INTO held VALUES (1)");
        whileWritten(() -> {
            try (Connection busy = upstream.connect();
                    Statement statement = busy.createStatement()) {
                statement.execute("LOCK TABLES %s.held WRITE".formatted(database));
                DrainerProcess process = drainer.start("run");
                process.awaitLog("will start again");
                process.kill();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
            write("ALTER TABLE held ADD n INT UNSIGNED DEFAULT 4000000000", "INSERT INTO held VALUES (2, 3000000000)");
            WiredNode.catchUp(drainer);
        });
        catchUpAndCompare();
    }
}
