package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.binlog.MySqlSourceSettings.Start;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Positions on a server whose binlog is rotated, purged and reset, and whose global settings change. */
@Timeout(120)
final class HistoryIT {
    private static MySqlServer server;
    private static int lastId;

    private final MySqlSource source = Collected.source(server.endpoint());

    @BeforeAll
    static void startServer() {
        server = MySqlServer.upstreamBuilder().withoutTls().start();
        server.execute("CREATE DATABASE d", "CREATE TABLE d.t (id INT PRIMARY KEY, `naïve` CHAR(40))");
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @BeforeEach
    void forgetHistory() {
        boolean renamed = server.isAtLeast(8, 2);
        server.execute(renamed ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER");
    }

    @Test
    void theConfiguredStartFollowsTheGtidMode() {
        write();
        server.purgeBinlogs();
        long kept = write();
        String uuid = server.value("SELECT @@server_uuid");
        Position given = GtidSet.parse(uuid + ":2");

        assertThat(start(new Start.Latest())).isEqualTo(Progress.at(uuid, GtidSet.parse(uuid + ":1-2")));
        assertThat(start(new Start.At(given))).isEqualTo(Progress.at(uuid, given));
        assertThat(Collected.read(server, start(new Start.Earliest())).ids()).containsExactly(kept);
        withoutGtids(() -> {
            server.purgeBinlogs();
            long anonymous = write();
            assertThat(start(new Start.Latest())).isEqualTo(Collected.now(server, false));
            assertThat(Collected.read(server, start(new Start.Earliest())).ids())
                    .containsExactly(anonymous);
            assertRefused(Progress.at(uuid, given), ErrorCode.WRONG_UPSTREAM).hasMessageContaining("gtid_mode=OFF");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPurgeOfWhatWasReadDoesNoHarm(boolean byGtid) {
        Progress from = Collected.now(server, byGtid);
        write();
        server.execute("FLUSH BINARY LOGS", "FLUSH BINARY LOGS");
        Progress quiet = Collected.read(server, from).progress();
        String newest = ((BinlogOffset) Position.parse(server.binlogOffset())).file();
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            server.execute("PURGE BINARY LOGS TO '" + newest + "'");
            return server.rows("SHOW BINARY LOGS").size() == 1;
        });
        long next = write();

        assertThat(Collected.read(server, quiet).ids()).containsExactly(next);
    }

    @Test
    void aPurgeOfWhatIsNeededIsListed() {
        write();
        Progress byGtid = Collected.now(server, true);
        Progress byOffset = Collected.now(server, false);
        write();
        write();
        server.purgeBinlogs();

        assertRefused(byGtid, ErrorCode.POSITION_PURGED)
                .hasMessageContainingAll("purged", byGtid.upstreamId() + ":2-3.", "drainer checkpoint set");
        assertRefused(byOffset, ErrorCode.POSITION_PURGED)
                .hasMessageContainingAll(
                        "purged",
                        byOffset.position() + " up to "
                                + server.column("SHOW BINARY LOGS").get(0) + ":4");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPurgedXaPrepareIsRefused(boolean byGtid) {
        Progress from = Collected.now(server, byGtid);
        server.execute("XA START 'x'", insert(), "XA END 'x'", "XA PREPARE 'x'");
        Progress read = Collected.read(server, from).progress();
        server.purgeBinlogs();
        Progress pending =
                new Progress(read.upstreamId(), source.head(read.position()), read.last(), read.prepared(), null);
        server.execute("XA ROLLBACK 'x'");

        assertRefused(pending, ErrorCode.POSITION_PURGED).hasMessageContaining("X'78',X'',1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResetIsNoticedBeforeAndAfterTheServerGrowsPastUs(boolean byGtid) {
        Progress from = Collected.now(server, byGtid);
        write();
        write();
        Progress held = Collected.read(server, from).progress();

        forgetHistory();
        write();
        assertRefused(held, ErrorCode.WRONG_UPSTREAM)
                .hasMessageContainingAll(
                        "lacks",
                        byGtid ? held.upstreamId() + ":2." : held.position().toString());
        write();
        write();
        assertRefused(held, ErrorCode.WRONG_UPSTREAM).hasMessageContaining("another history");
    }

    @Test
    void aPromotedReplicaContinuesOnlyByGtid() {
        String old = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
        GtidSet gtid = GtidSet.parse(old + ":1");
        server.execute("SET gtid_next = '" + gtid + "'", "SET original_commit_timestamp = 1600000000000001", insert());
        Position offset = Position.parse(server.binlogOffset());
        long own = write();

        Collected read = Collected.read(
                server, new Progress(old, gtid, new TransactionId(gtid, 1600000000000001L, 0), Map.of(), null));

        assertThat(read.shape()).isEqualTo("Bind Begin Rows Commit");
        assertThat(read.ids()).containsExactly(own);
        assertThat(read.progress().upstreamId()).isEqualTo(server.value("SELECT @@server_uuid"));
        assertRefused(Progress.at(old, offset), ErrorCode.WRONG_UPSTREAM).hasMessageContaining("promoted replica");
        assertRefused(Progress.at(old, GtidSet.parse(old + ":1-3")), ErrorCode.WRONG_UPSTREAM)
                .hasMessageContaining("already holds: " + old + ":2-3");
    }

    @Test
    void aGtidMayHaveATagWhereTheServerKnowsTags() {
        boolean tags = server.isAtLeast(8, 3);
        String gtid = "3e11fa47-71ca-11e1-9e33-c80aa9429562" + (tags ? ":a_tag" : "") + ":70000";
        write();

        Collected read = Collected.after(
                server, "SET gtid_next = '" + gtid + "'", "SET original_commit_timestamp = 1600000000000001", insert());

        assertThat(read.all(Entry.Begin.class))
                .containsExactly(new Entry.Begin(new TransactionId(GtidSet.parse(gtid), 1600000000000001L, 0)));
        long next = write();
        assertThat(Collected.read(server, read.progress()).ids()).containsExactly(next);
    }

    @Test
    void anUnrelatedServerIsRefusedUnlessTheNodeIsNotBoundYet() {
        String other = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
        write();

        assertRefused(Progress.at(other, GtidSet.parse(other + ":1")), ErrorCode.WRONG_UPSTREAM)
                .hasMessageContaining("shares no transaction");
        assertRefused(Progress.at(other, GtidSet.EMPTY), ErrorCode.WRONG_UPSTREAM);
        assertRefused(Progress.at("", Position.parse("445566")), ErrorCode.WRONG_UPSTREAM)
                .hasMessageContaining("TiDB");
        assertThat(Collected.read(server, Progress.at("", GtidSet.EMPTY)).shape())
                .isEqualTo("Bind Begin Rows Commit");
    }

    @Test
    void anOffsetMustLieBetweenTransactions() {
        write();
        for (List<String> event : server.rows("SHOW BINLOG EVENTS")) {
            long start = Long.parseLong(event.get(1));
            Progress atEvent = Progress.at("", new BinlogOffset(event.get(0), start));
            if (Set.of("Format_desc", "Previous_gtids", "Gtid").contains(event.get(2))) {
                assertThat(Collected.read(server, atEvent).changes()).hasSize(1);
            } else {
                assertRefused(atEvent, ErrorCode.WRONG_UPSTREAM).hasMessageContaining("transaction boundary");
            }
            assertRefused(Progress.at("", new BinlogOffset(event.get(0), start + 1)), ErrorCode.WRONG_UPSTREAM)
                    .hasMessageContaining("transaction boundary");
        }
        assertRefused(Progress.at("", Position.parse("binlog.999999:4")), ErrorCode.WRONG_UPSTREAM);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void checksumsAndColumnNamesMayComeAndGo(boolean byGtid) {
        Progress from = Collected.now(server, byGtid);
        long first = write();
        server.execute("SET GLOBAL binlog_checksum = NONE", "SET GLOBAL binlog_row_metadata = FULL");
        long second = write();
        Progress unchecked = Collected.read(server, from).progress();
        server.execute("SET GLOBAL binlog_checksum = CRC32", "SET GLOBAL binlog_row_metadata = MINIMAL");
        long third = write();

        Collected read = Collected.read(server, from);

        assertThat(read.ids()).containsExactly(first, second, third);
        assertThat(read.all(Entry.Rows.class))
                .extracting(rows -> rows.table().columns().get(1).name())
                .containsExactly(null, "naïve", null);
        assertThat(Collected.read(server, unchecked).ids()).containsExactly(third);
    }

    @Test
    void anOffsetCrossesACrashAndAShutdown() {
        Progress from = Collected.now(server, false);
        long first = write();
        server.kill();
        assertThatThrownBy(() -> source.requireContinues(from)).isInstanceOf(OutageException.class);
        server.start();
        long second = write();
        server.stop();
        server.start();

        Collected read = Collected.read(server, from);

        assertThat(read.ids()).containsExactly(first, second);
        assertThat(read.progress().position()).isEqualTo(Position.parse(server.binlogOffset()));
    }

    @Test
    void whatCannotRollBackSurvivesARollback() {
        withoutGtids(() -> {
            server.execute("CREATE TABLE d.m (id INT) ENGINE = MyISAM");
            Progress from = Collected.now(server, false);
            server.execute("BEGIN", insert(), "INSERT INTO d.m VALUES (-1)", "ROLLBACK");
            // In statement format, a temporary table keeps the server from cutting a rollback out of its binlog.
            server.execute(
                    "SET binlog_format = STATEMENT",
                    "BEGIN",
                    "CREATE TEMPORARY TABLE d.scratch (id INT)",
                    "SAVEPOINT `é`",
                    "DROP TEMPORARY TABLE d.scratch",
                    "SET sql_mode = ANSI_QUOTES",
                    "ROLLBACK TO E",
                    "ROLLBACK");

            assertThat(server.rows("SHOW BINLOG EVENTS IN '" + ((BinlogOffset) from.position()).file() + "'"))
                    .extracting(event -> event.get(5))
                    .contains("ROLLBACK TO \"E\"");
            Collected read = Collected.read(server, from);
            assertThat(read.shape()).isEqualTo("Begin Rows Commit Begin Commit");
            assertThat(read.ids()).containsExactly(-1L);
        });
    }

    @Test
    void theSystemZoneBecomesTheUpstreamsOffset() {
        Collected read = Collected.after(
                server,
                "SET time_zone = 'SYSTEM', timestamp = 1700000000",
                "CREATE TABLE d.zoned (made TIMESTAMP DEFAULT '2020-01-01 00:00:00')");

        String zone = read.all(Entry.Sql.class).get(0).session().get("time_zone");
        assertThat(zone).matches("'[+-][0-9]{2}:[0-9]{2}'");
        assertThat(server.value("SELECT CONVERT_TZ('2023-11-14 22:13:20', '+00:00', " + zone + ")"))
                .isEqualTo(server.value("SELECT CONVERT_TZ('2023-11-14 22:13:20', '+00:00', 'SYSTEM')"));
    }

    private static void withoutGtids(Runnable test) {
        setGtidModes("ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF");
        server.execute("SET GLOBAL enforce_gtid_consistency = OFF");
        try {
            test.run();
        } finally {
            server.execute("SET GLOBAL enforce_gtid_consistency = ON");
            setGtidModes("OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");
        }
    }

    private static void setGtidModes(String... steps) {
        Stream.of(steps).forEach(mode -> server.execute("SET GLOBAL gtid_mode = " + mode));
    }

    private static Progress start(Start start) {
        return new MySqlSource(new MySqlSourceSettings(server.endpoint(), start)).configuredStart();
    }

    @CanIgnoreReturnValue
    private AbstractThrowableAssert<?, ?> assertRefused(Progress from, ErrorCode code) {
        return assertThatThrownBy(() -> source.requireContinues(from))
                .isInstanceOfSatisfying(
                        DrainerException.class,
                        fault -> assertThat(fault.code()).as(fault.getMessage()).isEqualTo(code));
    }

    private static String insert() {
        return "INSERT INTO d.t (id) VALUES (" + ++lastId + ")";
    }

    @CanIgnoreReturnValue
    private static long write() {
        server.execute(insert());
        return lastId;
    }
}
