package io.drainer.mysql.binlog;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import io.drainer.spi.SourceStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Binlogs of MariaDB that take servers of their own. These reach into the servers' files, so they cannot run on Docker. */
@Tag("long")
@Timeout(300)
final class MariaDbFilesIT {
    private static final int XID_EVENT_LENGTH = 31;

    @ParameterizedTest
    @ValueSource(ints = {1, 6 << 20})
    void aTransactionThatACrashCutShortIsPassedOver(int size) throws IOException {
        try (MySqlServer server = start("--max-allowed-packet=64M")) {
            Progress byGtid = Collected.now(server, true);
            Progress byOffset = Collected.now(server, false);
            server.execute(
                    "INSERT INTO d.t VALUES (1, '')", "INSERT INTO d.t VALUES (-1, REPEAT('x', %d))".formatted(size));
            BinlogOffset end = end(server);
            server.kill();
            cutOff(server, end, XID_EVENT_LENGTH);
            server.start();
            server.execute("INSERT INTO d.t VALUES (2, '')");

            assertThat(Collected.read(server, byOffset).ids()).containsExactly(1L, 2L);
            assertReadByTwoConnections(server, byGtid, "cut short by a crash");
        }
    }

    /** The server itself cannot read past such a place, so by file and offset the user has to name the next file. */
    @Test
    void aFileThatACrashEndedInsideAnEventIsLeftForTheNext() throws IOException {
        try (MySqlServer server = start()) {
            Progress byGtid = Collected.now(server, true);
            Progress byOffset = Collected.now(server, false);
            server.execute("INSERT INTO d.t VALUES (1, '')", "INSERT INTO d.t VALUES (-1, REPEAT('x', 9000))");
            BinlogOffset end = end(server);
            server.kill();
            cutOff(server, end, 4000);
            server.start();
            server.execute("INSERT INTO d.t VALUES (2, '')");

            assertReadByTwoConnections(server, byGtid, "ends inside an event");
            assertThatThrownBy(() -> Collected.read(server, byOffset))
                    .hasMessageContainingAll("WRONG_UPSTREAM", "the start of the next file");
            Progress nextFile = Progress.at(
                    byOffset.upstreamId(), new BinlogOffset(end(server).file(), 4));
            assertThat(Collected.read(server, nextFile).ids()).containsExactly(2L);
        }
    }

    @Test
    void aWriteToMyIsamThatACrashCutShortStopsEvenANodeThatWasUpToDate() throws IOException {
        try (MySqlServer server = start()) {
            server.execute("ALTER TABLE d.t ENGINE = MyISAM");
            Progress from = Collected.now(server, true);
            server.execute("INSERT INTO d.t VALUES (1, REPEAT('x', 9000))");
            BinlogOffset end = end(server);
            server.kill();
            cutOff(server, end, 4000);
            server.start();
            server.execute("CREATE DATABASE later");

            assertThat(server.number("SELECT COUNT(*) FROM d.t")).isOne();
            assertThatThrownBy(() -> Collected.read(server, from))
                    .hasMessageContainingAll(
                            "cannot roll back", "checkpoint set " + end(server).file() + ":4");
        }
    }

    @Test
    void anXaTransactionIsFoundInAFileThatACrashEndedInsideAnEvent() throws IOException {
        try (MySqlServer server = start()) {
            server.execute("XA START 'x'", "INSERT INTO d.t VALUES (1, '')", "XA END 'x'", "XA PREPARE 'x'");
            server.execute("INSERT INTO d.t VALUES (-1, REPEAT('x', 9000))");
            BinlogOffset end = end(server);
            server.kill();
            cutOff(server, end, 4000);
            server.start();

            assertThat(Collected.after(server, "XA COMMIT 'x'").ids()).containsExactly(1L);
        }
    }

    /** The index of MariaDB 11.4 and later lets a dump begin behind a long transaction, and behind the incident with it. */
    @Test
    void anIncidentThatWasLoggedWithATransactionStopsANodeThatHoldsIt() {
        try (MySqlServer server = start("--binlog-cache-size=4096", "--max-binlog-cache-size=2M")) {
            server.execute(
                    "CREATE TABLE d.m (id INT) ENGINE = MyISAM",
                    "CREATE TRIGGER d.count BEFORE INSERT ON d.t FOR EACH ROW INSERT INTO d.m VALUES (1)",
                    """
                    BEGIN NOT ATOMIC
                        DECLARE CONTINUE HANDLER FOR SQLEXCEPTION DO 0;
                        START TRANSACTION;
                        INSERT INTO d.t VALUES (1, REPEAT('x', 1000000));
                        INSERT INTO d.t SELECT seq, REPEAT('x', 900000) FROM d.seq_1_to_9;
                        COMMIT;
                    END
                    """);
            Progress from = Collected.now(server, true);
            server.execute("CREATE DATABASE later");

            assertThatThrownBy(() -> Collected.read(server, from)).hasMessageContaining("logged an incident");
        }
    }

    private static void assertReadByTwoConnections(MySqlServer server, Progress from, String outage) {
        MySqlSource source = Collected.source(server.endpoint());
        Collected first = new Collected(from);
        try (SourceStream stream = source.open(from, table -> true)) {
            assertThatThrownBy(() -> first.pollUntil(stream, source.head(from.position())))
                    .isInstanceOf(OutageException.class)
                    .hasMessageContaining(outage);
        }
        assertThat(first.all(Entry.Commit.class)).hasSize(1);
        assertThat(Collected.read(server, first.progress()).ids()).containsExactly(2L);
    }

    @Test
    void aCommittedTransactionThatHasLostItsEndStops() throws IOException {
        try (MySqlServer server = start()) {
            List<Progress> starts = List.of(Collected.now(server, true), Collected.now(server, false));
            server.execute("INSERT INTO d.t VALUES (1, '')");
            BinlogOffset end = end(server);
            server.execute("FLUSH BINARY LOGS", "INSERT INTO d.t VALUES (2, '')");
            cutOff(server, end, XID_EVENT_LENGTH);

            for (Progress from : starts) {
                assertThatThrownBy(() -> Collected.read(server, from))
                        .hasMessageContainingAll(
                                "although the upstream committed it",
                                end(server).file() + ":4");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"CRC32", "NONE"})
    void anEncryptedBinlogIsReadFromEveryPositionThatAStreamReaches(String checksum, @TempDir Path folder)
            throws IOException {
        Path keys = Files.writeString(folder.resolve("keys"), "1;" + "a1".repeat(32) + "\n");
        try (MySqlServer server = start(
                "--plugin-load-add=file_key_management",
                "--file-key-management-filename=" + keys,
                "--encrypt-binlog",
                "--binlog-checksum=" + checksum)) {
            Progress byGtid = Collected.now(server, true);
            Progress byOffset = Collected.now(server, false);
            server.execute("FLUSH BINARY LOGS", "INSERT INTO d.t VALUES (1, '')");
            BinlogOffset end = end(server);

            assertThat(Collected.read(server, byGtid).ids()).containsExactly(1L);
            List<Entry.Advance> advances = Collected.read(server, byOffset).all(Entry.Advance.class).stream()
                    .filter(advance -> !advance.position().covers(end))
                    .toList();
            assertThat(advances)
                    .hasSizeGreaterThan(2)
                    .allSatisfy(advance -> assertThat(Collected.read(server, byOffset.after(advance))
                                    .ids())
                            .containsExactly(1L));
        }
    }

    @Test
    void aReplicasRollbackOverRowsThatCannotRollBackStops() {
        try (MySqlServer primary = start();
                MySqlServer replica = MySqlServer.builder(ServerKind.MARIADB)
                        .withoutTls()
                        .options("--log-slave-updates")
                        .start()) {
            primary.execute("CREATE TABLE d.m (id INT) ENGINE = MyISAM");
            replica.execute(
                    "CHANGE MASTER TO master_host = '%s', master_port = %d, master_user = 'root', master_ssl = 0, master_use_gtid = slave_pos"
                            .formatted(primary.host(), primary.port()),
                    "START SLAVE");
            catchUp(replica, primary);
            Progress from = Collected.now(replica, true);
            for (String format : List.of("ROW", "STATEMENT")) {
                primary.execute(
                        "SET binlog_format = " + format,
                        "BEGIN",
                        "INSERT INTO d.t VALUES (1, '')",
                        "SAVEPOINT a",
                        "INSERT INTO d.t VALUES (-1, '')",
                        "INSERT INTO d.m VALUES (2)",
                        "ROLLBACK TO a",
                        "COMMIT");
                catchUp(replica, primary);
                if (format.equals("ROW")) {
                    assertThat(Collected.read(replica, from).ids()).containsExactly(2L, 1L);
                }
            }

            assertThatThrownBy(() -> Collected.read(replica, from))
                    .hasMessageContainingAll(
                            "MyISAM table d.m", "binlog_format=ROW", "drainer skip " + primary.gtidExecuted());
        }
    }

    private static void catchUp(MySqlServer replica, MySqlServer primary) {
        assertThat(replica.number("SELECT MASTER_GTID_WAIT(?, 60)", primary.gtidExecuted()))
                .isZero();
    }

    private static MySqlServer start(String... options) {
        MySqlServer server = MySqlServer.builder(ServerKind.MARIADB)
                .withoutTls()
                .options(options)
                .start();
        server.execute("CREATE DATABASE d", "CREATE TABLE d.t (id INT, pad LONGBLOB)");
        return server;
    }

    private static BinlogOffset end(MySqlServer server) {
        return (BinlogOffset) Position.parse(server.binlogOffset());
    }

    private static void cutOff(MySqlServer server, BinlogOffset end, int bytes) throws IOException {
        try (FileChannel file = FileChannel.open(server.dataFile(end.file()), WRITE)) {
            file.truncate(end.offset() - bytes);
        }
    }
}
