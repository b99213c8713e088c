package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.binlog.MySqlSourceSettings.Start;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.spi.SourceStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Positions on a server that logs neither the commit time nor the length of a transaction, and on its replica. */
@Timeout(120)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PrimaryAndReplicaTest {
    final ServerKind kind;
    MySqlServer primary;
    MySqlServer replica;

    private int lastId;

    /** Transactions get times of their own, since these servers tell two apart only by the second. */
    private long clock = 1_700_000_000;

    PrimaryAndReplicaTest(ServerKind kind) {
        this.kind = kind;
    }

    /** How a replica is told to go by GTID, as an option of CHANGE MASTER. */
    abstract String byGtid();

    /** Leaves a server without a binlog, GTIDs or a source. */
    void reset(MySqlServer server) {
        server.execute("STOP SLAVE", "RESET SLAVE ALL", "RESET MASTER");
    }

    @BeforeAll
    void startServers() {
        CompletableFuture<MySqlServer> starting = CompletableFuture.supplyAsync(() -> start("--log-slave-updates"));
        primary = start("--log-slave-updates");
        replica = starting.join();
    }

    MySqlServer start(String... options) {
        MySqlServer server = MySqlServer.builder(kind)
                .withoutTls()
                .throwaway()
                .options("--skip-slave-start")
                .options(options)
                .start();
        server.execute("CREATE DATABASE d", "CREATE TABLE d.t (id INT PRIMARY KEY)");
        reset(server);
        return server;
    }

    @AfterAll
    void stopServers() {
        primary.close();
        replica.close();
    }

    @BeforeEach
    void forgetHistory() {
        reset(replica);
        reset(primary);
    }

    @Test
    void theConfiguredStartIsByGtid() {
        write(primary);
        primary.purgeBinlogs();
        long kept = write(primary);

        assertThat(now(primary).position()).isEqualTo(Position.parse(primary.gtidExecuted()));
        assertThat(Collected.read(primary, start(primary, new Start.Earliest())).ids())
                .containsExactly(kept);
    }

    @Test
    void aFailoverGoesOnAfterATransactionThatTookSeconds() {
        Progress from = now(primary);
        // The replica logs the time of the last INSERT where the primary has logged that of the COMMIT.
        primary.execute(tick(), "BEGIN", insert(), tick(), insert(), tick(), "COMMIT");
        Progress held = Collected.read(primary, from).progress();
        long unread = write(primary);
        replicate(replica, primary);
        long own = write(replica);

        Collected read = Collected.read(replica, held);
        assertThat(read.shape()).isEqualTo("Bind Begin Rows Commit Begin Rows Commit");
        assertThat(read.ids()).containsExactly(unread, own);
        assertThat(read.progress().upstreamId()).isEqualTo(now(replica).upstreamId());

        replicate(primary, replica);
        long back = write(primary);
        assertThat(Collected.read(primary, read.progress()).ids()).containsExactly(back);
    }

    /** The table has no key, so that a row which is applied twice shows. */
    @Test
    @Tag("long")
    void aRunningNodeWithTheLeastPrivilegesFollowsAFailoverUnderWrites(@TempDir Path folder) {
        String name = SharedServers.uniqueName("shop");
        MySqlServer downstream = SharedServers.downstream();
        primary.execute(
                "CREATE DATABASE " + name + " COLLATE utf8mb4_general_ci",
                "CREATE TABLE " + name + ".t (n INT)",
                "CREATE USER " + name,
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT%s ON *.* TO %s"
                        .formatted(kind == ServerKind.MARIADB ? ", SLAVE MONITOR" : "", name),
                "GRANT SELECT ON %1$s.* TO %1$s".formatted(name));
        follow(replica, primary, "");
        try (TcpProxy address = TcpProxy.to(primary)) {
            Drainer drainer = Drainer.of(folder, name, primary, downstream)
                    .replicate(name)
                    .startFromNow()
                    .set("source.user", name)
                    .upstreamVia(address);
            downstream.execute(
                    "CREATE DATABASE " + name + " COLLATE utf8mb4_general_ci", "CREATE TABLE " + name + ".t (n INT)");
            try (WiredNode.Running node = WiredNode.start(drainer)) {
                Consumer<Integer> awaitRows = count -> node.await(
                        count + " rows", () -> downstream.number("SELECT COUNT(*) FROM " + name + ".t") >= count);
                writeConcurrently(primary, name, 0);
                awaitRows.accept(200);
                address.refuse();
                writeConcurrently(primary, name, 200);
                promote(replica, primary);
                address.redirect(replica);
                address.accept();
                writeConcurrently(replica, name, 400);
                awaitRows.accept(600);
            }
            WiredNode.catchUp(drainer);
        }
        assertThat(downstream.rows("SELECT COUNT(*), COUNT(DISTINCT n) FROM " + name + ".t"))
                .containsExactly(List.of("600", "600"));
    }

    /** Two hundred rows by two sessions, which on MariaDB have a domain each. */
    private void writeConcurrently(MySqlServer server, String database, int first) {
        IntStream.range(0, 2).parallel().forEach(session -> {
            String domain = kind == ServerKind.MARIADB ? "SET gtid_domain_id = " + session : "DO 0";
            Stream<String> inserts = IntStream.range(0, 100)
                    .mapToObj(row -> "INSERT INTO %s.t VALUES (%d)".formatted(database, first + session * 100 + row));
            server.execute(Stream.concat(Stream.of(domain), inserts).toArray(String[]::new));
        });
    }

    @Test
    void aPreparedXaTransactionIsFetchedFromTheReplica() {
        Progress from = now(primary);
        primary.execute(tick(), "XA START 'x'", tick(), insert(), tick(), "XA END 'x'", "XA PREPARE 'x'");
        long prepared = lastId;
        Progress held = Collected.read(primary, from).progress();
        commitXa();
        replicate(replica, primary);

        assertThat(Collected.read(replica, held).ids()).containsExactly(prepared);
    }

    @Test
    @Tag("long")
    void aLaggingReplicaIsRefusedAndOneThatIsApplyingIsAwaited() {
        Progress from = now(primary);
        write(primary);
        replicate(replica, primary);
        write(primary);
        Progress held = Collected.read(primary, from).progress();
        assertRefused(replica, held, ErrorCode.WRONG_UPSTREAM, "lacks transactions that this node already holds");

        follow(replica, primary, "IO_THREAD");
        Polling.until(() -> awaits(replica, held), () -> "the replica is not awaited");
    }

    static boolean awaits(MySqlServer server, Progress held) {
        try {
            Collected.source(server.endpoint()).requireContinues(held);
            return false;
        } catch (DrainerException refused) {
            return false;
        } catch (OutageException waiting) {
            return waiting.getMessage().contains("has yet to apply");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResetIsNoticedBeforeAndAfterTheServerGrowsPastUs(boolean byGtid) {
        Progress from = byGtid ? now(primary) : nowByOffset(primary);
        write(primary);
        write(primary);
        Progress held = Collected.read(primary, from).progress();
        reset(primary);
        write(primary);
        assertRefused(primary, held, ErrorCode.WRONG_UPSTREAM, "lacks");

        write(primary);
        write(primary);
        assertRefused(primary, held, ErrorCode.WRONG_UPSTREAM, "another history");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("long")
    void onlyAPurgeOfWhatIsNeededIsRefused(boolean byGtid) {
        write(primary);
        Progress from = byGtid ? now(primary) : nowByOffset(primary);
        write(primary);
        primary.execute("FLUSH BINARY LOGS");
        Progress held = Collected.read(primary, from).progress();
        String newest = ((BinlogOffset) nowByOffset(primary).position()).file();
        Polling.until(
                () -> {
                    primary.execute("PURGE BINARY LOGS TO '" + newest + "'");
                    return primary.rows("SHOW BINARY LOGS").size() == 1;
                },
                () -> "the old binlog stays");
        long next = write(primary);

        assertThat(Collected.read(primary, held).ids()).containsExactly(next);
        assertRefused(primary, from, ErrorCode.POSITION_PURGED, "has purged");
    }

    @Test
    @Tag("long")
    void aPurgedXaPrepareIsRefused() {
        Progress from = now(primary);
        primary.execute("XA START 'x'", insert(), "XA END 'x'", "XA PREPARE 'x'");
        Progress held = Collected.read(primary, from).progress();
        primary.purgeBinlogs();
        commitXa();

        assertRefused(primary, held, ErrorCode.POSITION_PURGED, "X'78',X'',1");
    }

    /** The XID is free only once the server has noticed that the connection which prepared it has closed. */
    private void commitXa() {
        Polling.until(
                () -> primary.number(
                                "SELECT COUNT(*) FROM information_schema.innodb_trx WHERE trx_mysql_thread_id <> 0")
                        == 0,
                () -> "the preparing connection stays");
        primary.execute("XA COMMIT 'x'");
    }

    @Test
    @Tag("long")
    void anOffsetMustLieBetweenTransactionsOfItsOwnServer() {
        write(primary);
        for (List<String> event : primary.rows("SHOW BINLOG EVENTS")) {
            long start = Long.parseLong(event.get(1));
            Progress atEvent = Progress.at("", new BinlogOffset(event.get(0), start));
            if (Set.of("Format_desc", "Previous_gtids", "Gtid_list", "Binlog_checkpoint", "Gtid")
                    .contains(event.get(2))) {
                assertThat(Collected.read(primary, atEvent).changes()).hasSize(1);
            } else {
                assertRefused(primary, atEvent, ErrorCode.WRONG_UPSTREAM, "transaction boundary");
            }
            Progress inEvent = Progress.at("", new BinlogOffset(event.get(0), start + 1));
            assertRefused(primary, inEvent, ErrorCode.WRONG_UPSTREAM, "transaction boundary");
        }
        assertRefused(replica, nowByOffset(primary), ErrorCode.WRONG_UPSTREAM, "promoted replica");
    }

    @Test
    void aPositionOfTheOtherFamilyIsNamed() {
        boolean isMariaDb = kind == ServerKind.MARIADB;
        Position foreign = Position.parse(isMariaDb ? "3e11fa47-71ca-11e1-9e33-c80aa9429562:1" : "0-1-1");
        assertRefused(
                primary,
                Progress.at("", foreign),
                ErrorCode.WRONG_UPSTREAM,
                isMariaDb ? "a MySQL GTID set, but the upstream is a MariaDB" : "a MariaDB GTID position, but");
    }

    @Test
    @Tag("long")
    void aRestartKeepsTheIdAndChangesTheIncarnation() {
        Progress from = now(primary);
        Progress byOffset = nowByOffset(primary);
        String first = incarnation();
        long before = write(primary);
        Progress held = Collected.read(primary, from).progress();
        assertThat(incarnation()).isEqualTo(first);
        primary.kill();
        primary.start();
        long after = write(primary);

        assertThat(Collected.read(primary, held).shape()).isEqualTo("Begin Rows Commit");
        assertThat(Collected.read(primary, byOffset).ids()).containsExactly(before, after);
        String second = incarnation();
        primary.execute("RESET MASTER");
        assertThat(List.of(first, second, incarnation())).doesNotHaveDuplicates();
    }

    @Test
    @Tag("long")
    void aShutdownIsAnOutageToTheStream() {
        Progress from = now(primary);
        write(primary);
        MySqlSource source = Collected.source(primary.endpoint());
        try (SourceStream stream = source.open(from, table -> true)) {
            Collected read = new Collected(from);
            read.pollUntil(stream, source.head(from.position()));
            primary.stop();
            assertThatThrownBy(() -> pollForSeconds(stream, read)).isInstanceOf(OutageException.class);
        } finally {
            primary.start();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    @Tag("long")
    void aResetEndsAStreamThatIsOpen(int rotations) {
        Collections.nCopies(rotations, "FLUSH BINARY LOGS").forEach(primary::execute);
        Progress from = now(primary);
        write(primary);
        write(primary);
        MySqlSource source = Collected.source(primary.endpoint());
        try (SourceStream stream = source.open(from, table -> true)) {
            Collected read = new Collected(from);
            read.pollUntil(stream, source.head(from.position()));
            primary.execute("RESET MASTER");
            write(primary);

            assertThatThrownBy(() -> pollForSeconds(stream, read))
                    .isInstanceOfAny(OutageException.class, DrainerException.class);
            assertThat(read.ids()).hasSize(2);
        }
    }

    /** An idle server sends a heartbeat every second. */
    private static void pollForSeconds(SourceStream stream, Collected read) {
        for (int polls = 0; polls < 20; polls++) {
            stream.poll(read);
        }
    }

    private String incarnation() {
        try (Session session = Session.open("upstream", primary.endpoint())) {
            return new BinlogState(session).incarnation();
        }
    }

    @Test
    @Tag("long")
    void aPromotedReplicaThatDidNotLogWhatItAppliedIsRefused() {
        try (MySqlServer silent = start()) {
            Progress from = now(primary);
            write(primary);
            Progress held = Collected.read(primary, from).progress();
            write(primary);
            replicate(silent, primary);
            write(silent);

            boolean isMariaDb = kind == ServerKind.MARIADB;
            assertRefused(
                    silent,
                    held,
                    isMariaDb ? ErrorCode.WRONG_UPSTREAM : ErrorCode.POSITION_PURGED,
                    isMariaDb ? "log_slave_updates" : "has not received");
        }
    }

    /** Has one server apply all that the other has, and then promotes it. */
    void replicate(MySqlServer target, MySqlServer source) {
        follow(target, source, "");
        promote(target, source);
    }

    private void promote(MySqlServer target, MySqlServer source) {
        String wait = kind == ServerKind.MARIADB ? "MASTER_GTID_WAIT" : "WAIT_FOR_EXECUTED_GTID_SET";
        assertThat(target.number("SELECT " + wait + "(?, 60)", source.gtidExecuted()))
                .isZero();
        target.execute("STOP SLAVE", "RESET SLAVE ALL");
    }

    void follow(MySqlServer target, MySqlServer source, String thread) {
        target.execute(
                "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'root', %s"
                        .formatted(source.host(), source.port(), byGtid()),
                "START SLAVE " + thread);
    }

    static Progress now(MySqlServer server) {
        return start(server, new Start.Latest());
    }

    static Progress nowByOffset(MySqlServer server) {
        return start(server, new Start.At(Position.parse(server.binlogOffset())));
    }

    static Progress start(MySqlServer server, Start start) {
        return new MySqlSource(new MySqlSourceSettings(server.endpoint(), start)).configuredStart();
    }

    static void assertRefused(MySqlServer server, Progress from, ErrorCode code, String... words) {
        assertThatThrownBy(() -> Collected.source(server.endpoint()).requireContinues(from))
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        DrainerException.class,
                        fault -> assertThat(fault.code()).as(fault.getMessage()).isEqualTo(code));
    }

    /** Inserts a row after the statements, and returns its id. */
    @CanIgnoreReturnValue
    long write(MySqlServer server, String... before) {
        server.execute(ObjectArrays.concat(before, new String[] {tick(), insert()}, String.class));
        return lastId;
    }

    private String tick() {
        return "SET timestamp = " + ++clock;
    }

    private String insert() {
        return "INSERT INTO d.t VALUES (" + ++lastId + ")";
    }
}
