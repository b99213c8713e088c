package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Column;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The units that the transactions of MySQL 5.7 and MariaDB become, by GTID and by file and offset. */
@Timeout(120)
@ParameterizedClass
@CsvSource({"MYSQL_5_7, true", "MYSQL_5_7, false", "MARIADB, true", "MARIADB, false"})
final class OlderTransactionsIT {
    private final MySqlServer server;
    private final boolean byGtid;
    private final String database = SharedServers.uniqueName("older");
    private final String xid = "'" + database + "', X'00FF', 2147483647";

    private Progress from;

    OlderTransactionsIT(ServerKind kind, boolean byGtid) {
        this.server = SharedServers.upstream(kind);
        this.byGtid = byGtid;
    }

    @BeforeEach
    void createTables() {
        server.execute("CREATE DATABASE " + database);
        write("CREATE TABLE t (id INT PRIMARY KEY, pad LONGBLOB)", "CREATE TABLE m (id INT) ENGINE = MyISAM");
        from = Collected.now(server, byGtid);
    }

    @AfterEach
    void dropDatabase() {
        server.execute("DROP DATABASE " + database);
    }

    @Test
    void everyTransactionIsOneUnitThatAStreamCanGoOnFrom() {
        List<Position> ends = new ArrayList<>();
        for (List<String> transaction : List.of(
                List.of("BEGIN", insert(1, 0), insert(2, 0), "COMMIT"),
                List.of("ALTER TABLE m ADD KEY (id)"),
                List.of("INSERT INTO m VALUES (3)"),
                // These outgrow the room in which a transaction waits for its end, by one row and by many.
                List.of(insert(4, 5 << 20)),
                List.of("BEGIN", insert(5, 2 << 20), insert(6, 900_000), insert(7, 2 << 20), insert(8, 0), "COMMIT"))) {
            write(transaction.toArray(String[]::new));
            ends.add(Collected.now(server, byGtid).position());
        }

        Collected read = Collected.read(server, from);

        assertThat(shape(read))
                .isEqualTo("Begin Rows Rows Commit Begin Sql Commit Begin Rows Commit Begin Rows Commit"
                        + " Begin Rows Rows Rows Rows Commit");
        assertThat(read.ids()).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
        Progress reached = from;
        for (Entry.Begin begin : read.all(Entry.Begin.class)) {
            TransactionId id = begin.id();
            if (id.position() instanceof BinlogOffset end) {
                assertThat(new BinlogOffset(end.file(), end.offset() - id.length()))
                        .isEqualTo(reached.position());
            }
            reached = reached.after(begin);
            assertThat(reached.position()).isEqualTo(ends.remove(0));
            assertThat(Duration.between(id.commitTime(), Instant.now()))
                    .isBetween(Duration.ZERO, Duration.ofMinutes(3));
        }
        server.execute("FLUSH BINARY LOGS");
        write(insert(9, 0));
        assertThat(Collected.read(server, read.progress()).ids()).containsExactly(9L);
    }

    @Test
    void rowsAreBareAndStayAsLogged() {
        write(
                "CREATE TABLE b (u TINYINT UNSIGNED, v VARCHAR(3) CHARSET utf8mb4, y YEAR, e ENUM('a'), d DATE)",
                "INSERT INTO b VALUES (255, 'é', 2024, 'a', '2024-02-29')");

        Collected read = Collected.read(server, from);

        assertThat(read.all(Entry.Rows.class).get(0).table().columns())
                .map(Column::bare)
                .containsExactly(true, true, false, false, false);
        assertThat(read.inserted())
                .containsExactly(new Row(
                        new Value.Signed(-1),
                        new Value.Bytes(new byte[] {(byte) 0xC3, (byte) 0xA9}),
                        new Value.Unsigned(2024),
                        new Value.Unsigned(1),
                        new Value.Temporal("2024-02-29")));
    }

    @Test
    void aRollbackTakesBackOnlyTheRowsOfTablesThatCanRollBack() {
        // With GTIDs, MySQL 5.7 lets a transaction write to MyISAM only before it writes to InnoDB, and use no
        // temporary table.
        boolean mariaDb = server.kind() == ServerKind.MARIADB;
        write(
                "BEGIN",
                "INSERT INTO m VALUES (1)",
                insert(2, 0),
                "SAVEPOINT a",
                insert(-1, 0),
                mariaDb ? "UPDATE m SET id = id" : "DO 0",
                "ROLLBACK TO a",
                insert(3, 0),
                "COMMIT",
                "BEGIN",
                "INSERT INTO m VALUES (4)",
                insert(-2, 0),
                mariaDb ? "CREATE TEMPORARY TABLE scratch (id INT)" : "DO 0",
                "ROLLBACK",
                "BEGIN",
                "SAVEPOINT first",
                "INSERT INTO m VALUES (5)",
                insert(-3, 0),
                "ROLLBACK TO first",
                insert(6, 0),
                "COMMIT");

        assertThat(Collected.read(server, from).ids()).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
    }

    @Test
    void xaRowsComeWithTheirCommitAlsoAfterARestartOrALateStart() {
        write("XA START " + xid, insert(-1, 0), "XA END " + xid, "XA PREPARE " + xid, "XA ROLLBACK " + xid);
        write("XA START " + xid, insert(1, 2 << 20), "XA END " + xid, "XA PREPARE " + xid);
        write(insert(2, 0));
        Collected beforeRestart = Collected.read(server, from);
        Progress late = Collected.now(server, byGtid);
        Polling.until(this::isDetached, () -> "the prepared transaction stays with its closed connection");
        write("XA COMMIT " + xid);
        write("XA START " + xid, insert(3, 0), "XA END " + xid, "XA COMMIT " + xid + " ONE PHASE");
        write("XA START " + xid, insert(4, 0), "XA END " + xid, "XA PREPARE " + xid, "XA COMMIT " + xid);

        String outcomes =
                "Begin Rows Resolved Commit Begin Rows Commit Begin Prepared Commit Begin Rows Resolved Commit";
        Collected unbroken = Collected.read(server, from);
        assertThat(shape(unbroken))
                .isEqualTo("Begin Prepared Commit Begin Resolved Commit Begin Prepared Commit Begin Rows Commit "
                        + outcomes);
        assertThat(unbroken.ids()).containsExactly(2L, 1L, 3L, 4L);
        assertThat(unbroken.progress().prepared()).isEmpty();
        assertThat(beforeRestart.progress().prepared()).hasSize(1);
        for (Progress start : List.of(beforeRestart.progress(), late)) {
            Collected resumed = Collected.read(server, start);
            assertThat(shape(resumed)).isEqualTo(outcomes);
            assertThat(resumed.ids()).containsExactly(1L, 3L, 4L);
        }
    }

    @Test
    void anIncidentStopsWithAWayPastIt() {
        write(
                "ALTER TABLE m ADD pad TEXT",
                "SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096");
        try {
            assertThatThrownBy(() -> write("INSERT INTO m VALUES (1, REPEAT('x', 20000)), (2, REPEAT('x', 20000))"))
                    .hasMessageContaining("max_binlog_stmt_cache_size");
        } finally {
            write("SET GLOBAL max_binlog_stmt_cache_size = DEFAULT, GLOBAL binlog_stmt_cache_size = DEFAULT");
        }
        write(insert(3, 0));

        assertThatThrownBy(() -> Collected.read(server, from))
                .hasMessageContainingAll(
                        "logged an incident",
                        server.kind() == ServerKind.MARIADB ? "drainer checkpoint set binlog" : "drainer skip ");
    }

    /** Another connection can end an XA transaction only once the server has let go of the one that prepared it. */
    private boolean isDetached() {
        return server.number("SELECT COUNT(*) FROM information_schema.processlist WHERE db = ?", database) == 0;
    }

    /** MariaDB logs a checkpoint when it likes, over which a position by file and offset advances. */
    private static String shape(Collected read) {
        return read.shape().replace("Advance ", "").replace(" Advance", "");
    }

    private void write(String... statements) {
        server.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }

    private static String insert(int id, int size) {
        return "INSERT INTO t VALUES (%d, REPEAT('x', %d))".formatted(id, size);
    }
}
