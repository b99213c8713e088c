package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.ServerKind;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.binlog.MySqlSourceSettings.Start;
import io.drainer.mysql.checks.backlog.StatementSearch;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.DomainState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The primary has the server_id 1, and the replica 2. */
final class MariaDbHistoryIT extends PrimaryAndReplicaTest {
    private static final String IN_DOMAIN_5 = "SET gtid_domain_id = 5";

    MariaDbHistoryIT() {
        super(ServerKind.MARIADB);
    }

    @Override
    String byGtid() {
        return "MASTER_USE_GTID = current_pos, MASTER_SSL = 0";
    }

    @Override
    void reset(MySqlServer server) {
        server.execute("STOP SLAVE", "RESET SLAVE ALL", "SET GLOBAL gtid_slave_pos = ''");
        // A reset waits until InnoDB has flushed its log, which on these servers it does by itself only once a second.
        server.execute("FLUSH ENGINE LOGS", "RESET MASTER");
    }

    @BeforeEach
    void numberServers() {
        primary.execute("SET GLOBAL server_id = 1");
        replica.execute("SET GLOBAL server_id = 2");
    }

    /** The server_id that a restart goes back to. */
    @Test
    @Override
    @Tag("long")
    void aRestartKeepsTheIdAndChangesTheIncarnation() {
        primary.execute("SET GLOBAL server_id = " + primary.port());
        super.aRestartKeepsTheIdAndChangesTheIncarnation();
    }

    @Test
    void eachDomainGoesOnFromItsOwnPlace() {
        assertThat(now(primary).position()).isEqualTo(DomainGtids.EMPTY);
        List<Long> ids =
                List.of(write(primary), write(primary, IN_DOMAIN_5), write(primary), write(primary, IN_DOMAIN_5));

        assertThat(Collected.read(primary, typed("0-0-0")).ids()).isEqualTo(ids);
        assertThat(Collected.read(primary, typed("0-1-2, 5-1-1")).ids()).containsExactly(ids.get(3));
        assertThat(Collected.read(primary, typed("5-1-2")).ids()).containsExactly(ids.get(0), ids.get(2));
    }

    @Test
    void aFailoverGoesOnInEveryDomain() {
        Progress from = now(primary);
        write(primary);
        write(primary, IN_DOMAIN_5);
        Progress held = Collected.read(primary, from).progress();
        List<Long> unread = List.of(write(primary), write(primary, "SET gtid_domain_id = 9"));
        replicate(replica, primary);

        Collected read = Collected.read(replica, held);
        assertThat(read.ids()).isEqualTo(unread);
        assertThat(read.progress().position()).hasToString("0-1-2,5-1-1,9-1-1");
    }

    @Test
    void anUnknownDomainAndAPurgedOneAreNamed() {
        write(primary, IN_DOMAIN_5);
        write(primary);
        assertRefused(
                primary,
                typed("0-1-1,5-1-1,7-1-3"),
                ErrorCode.WRONG_UPSTREAM,
                "nothing of domain 7",
                "set 0-1-1,5-1-1`");

        primary.purgeBinlogs();
        long kept = write(primary);
        assertRefused(primary, typed("0-1-1"), ErrorCode.POSITION_PURGED, "does not name: up to 5-1-1", "0-1-1,5-1-1");
        assertThat(Collected.read(primary, typed("0-1-1,5-1-1")).ids()).containsExactly(kept);
    }

    @Test
    void aReplicaThatWasPromotedTooEarlyHasDiverged() {
        Progress from = now(primary);
        write(primary);
        replicate(replica, primary);
        write(primary);
        Progress held = Collected.read(primary, from).progress();
        write(replica);
        assertRefused(replica, held, ErrorCode.WRONG_UPSTREAM, "has diverged", "0-2-2 without 0-1-2");

        // Now the server would take the position, and pass over its own transaction on the way to the next of server 1.
        write(replica, "SET server_id = 1");
        assertRefused(replica, held, ErrorCode.WRONG_UPSTREAM, "another history");
        assertRefused(replica, typed("0-1-2"), ErrorCode.WRONG_UPSTREAM, "has diverged");
    }

    @Test
    @Tag("long")
    void aStrangerWithTheSameServerIdAndNumbersIsRefused() {
        replica.execute("SET GLOBAL server_id = 1");
        Progress empty = now(primary);
        write(primary);
        write(replica);
        Progress justStarted = now(primary);
        Progress held = Collected.read(primary, empty).progress();
        assertThat(now(replica).position()).isEqualTo(held.position());

        assertRefused(replica, held, ErrorCode.WRONG_UPSTREAM, "another history");
        assertRefused(replica, justStarted, ErrorCode.WRONG_UPSTREAM, "another history");
        replica.purgeBinlogs();
        assertRefused(replica, held, ErrorCode.WRONG_UPSTREAM, "same server_id");
        replica.execute("SET GLOBAL server_id = 2", "RESET MASTER");
        assertRefused(replica, empty, ErrorCode.WRONG_UPSTREAM, "shares no transaction");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aServerThatHasMovedIsKnownByItsLastTransaction(boolean byGtid) {
        Progress from = byGtid ? now(primary) : nowByOffset(primary);
        write(primary);
        Progress held = Collected.read(primary, from).progress().after(new Entry.Bind("mariadb-1-000000000000"));
        long next = write(primary);

        Collected read = Collected.read(primary, held);
        assertThat(read.ids()).containsExactly(next);
        assertThat(read.progress().upstreamId()).isEqualTo(from.upstreamId());
        assertRefused(
                primary, Progress.at(held.upstreamId(), held.position()), ErrorCode.WRONG_UPSTREAM, "same server_id");

        replica.execute("SET GLOBAL server_id = 1");
        write(replica);
        write(replica);
        assertRefused(replica, held, ErrorCode.WRONG_UPSTREAM, "another history");
    }

    /** Each of the two has written before it applied the other's transactions, as at a switchover between two primaries. */
    @Test
    void whatTheNewServerLoggedAfterOurPlaceIsNotAppliedTwice() throws SQLException {
        Progress from = now(primary);
        write(primary);
        write(replica);
        write(replica);
        exchange(primary, replica);
        Progress held = Collected.read(primary, from).progress();
        assertThat(held.position()).hasToString("0-2-2");

        try (Connection holder = replica.connect();
                Statement statement = holder.createStatement()) {
            statement.execute("LOCK TABLES d.t READ");
            followAll(replica, primary);
            Polling.until(() -> awaits(replica, held), () -> "the replica is not awaited");
        }
        catchUp(replica, primary);
        assertRefused(replica, held, ErrorCode.WRONG_UPSTREAM, "another order", "0-1-1 after 0-2-2");

        write(primary);
        exchange(replica, primary);
        long next = write(replica);
        Progress later = Collected.read(primary, held).progress();
        assertThat(Collected.read(replica, later).ids()).containsExactly(next);
    }

    /** Has one server apply those transactions that the other has written itself and that it lacks. */
    private void exchange(MySqlServer target, MySqlServer source) {
        followAll(target, source);
        catchUp(target, source);
    }

    private static void catchUp(MySqlServer target, MySqlServer source) {
        String own = source.value("SELECT REGEXP_SUBSTR(@@gtid_binlog_state, CONCAT('0-', @@server_id, '-[0-9]+'))");
        Polling.until(
                () -> target.number("SELECT FIND_IN_SET(?, @@gtid_binlog_state)", own) > 0,
                () -> own + " does not arrive");
        target.execute("STOP SLAVE");
    }

    /** From what the target has applied, whatever it has written itself. */
    private static void followAll(MySqlServer target, MySqlServer source) {
        target.execute(
                "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_USE_GTID = slave_pos, MASTER_SSL = 0"
                        .formatted(source.host(), source.port()),
                "START SLAVE");
    }

    @Test
    void aFailoverGoesOnBeforeTheFirstWriteOfThePrimaryThatItLeaves() {
        Progress from = now(primary);
        write(primary, "SET server_id = 3");
        Progress held = Collected.read(primary, from).progress();
        long unread = write(primary);
        replicate(replica, primary);

        assertThat(Collected.read(replica, held).ids()).containsExactly(unread);
    }

    @Test
    @Tag("long")
    void aReplicaFromABackupLacksWhatCameBeforeIt() {
        Progress from = now(primary);
        write(primary);
        Progress early = Collected.read(primary, from).progress();
        write(primary, IN_DOMAIN_5);
        write(primary);
        replica.execute("SET GLOBAL gtid_slave_pos = '0-1-2,5-1-1'");
        write(primary);
        replicate(replica, primary);
        Progress bare = Progress.at(from.upstreamId(), Position.parse("0-1-3"));
        assertRefused(replica, bare, ErrorCode.POSITION_PURGED, "up to 5-1-1", "without logging");

        write(primary, IN_DOMAIN_5);
        replicate(replica, primary);
        assertRefused(replica, bare, ErrorCode.POSITION_PURGED, "the start of domain 5", "begins at 5-1-2");
        assertRefused(replica, early, ErrorCode.WRONG_UPSTREAM, "another history");
        assertRefused(replica, typed("0-1-1,5-1-2"), ErrorCode.WRONG_UPSTREAM, "its binlog begins later");
    }

    @Test
    void sequenceNumbersThatFallAreFollowedFromEveryPlace() {
        List<Long> ids = new ArrayList<>();
        List<Position> offsets = new ArrayList<>();
        Progress from = now(primary);
        for (String gtid : List.of("1-1", "2-2", "2-3", "1-2", "1-3", "3-2", "1-4", "2-9")) {
            String[] fields = gtid.split("-", 2);
            ids.add(write(primary, "SET server_id = %s, gtid_seq_no = %s".formatted(fields[0], fields[1])));
            offsets.add(Position.parse(primary.binlogOffset()));
        }
        List<Entry.Begin> transactions = Collected.read(primary, from).all(Entry.Begin.class);
        assertThat(transactions.get(3).id().position()).hasToString("0-2-3,0-1-2");

        Progress held = from;
        try (Session session = Session.open("upstream", primary.endpoint())) {
            for (int done = 0; done < ids.size(); done++) {
                held = held.after(transactions.get(done));
                assertThat(Collected.read(primary, held).ids()).isEqualTo(ids.subList(done + 1, ids.size()));

                Position snapshot = new DomainState(session).at((BinlogOffset) offsets.get(done));
                assertThat(transactions)
                        .filteredOn(each -> snapshot.covers(each.id().position()))
                        .as("what a snapshot at %s holds", snapshot)
                        .isEqualTo(transactions.subList(0, done + 1));
                assertThat(held.position().covers(snapshot)).isTrue();
            }
        }
    }

    @Test
    void aNamedStartLearnsOfTheHigherNumbersBeforeIt() {
        write(primary, "SET server_id = 2, gtid_seq_no = 500");
        write(primary, "SET gtid_seq_no = 101");
        write(primary, "SET gtid_seq_no = 102");
        Position snapshot = now(primary).position();
        write(primary, "SET server_id = 3, gtid_seq_no = 103");

        Collected read = Collected.read(primary, typed("0-1-101"));

        assertThat(read.all(Entry.Begin.class))
                .extracting(begin -> snapshot.covers(begin.id().position()))
                .containsExactly(true, false);
        assertThat(read.progress().position().covers(snapshot)).isTrue();
    }

    @Test
    void aServerThatUsesANumberAgainIsFollowedByFileAndOffset() {
        Progress from = now(primary);
        write(primary);
        write(primary);
        Progress before = nowByOffset(primary);
        long again = write(primary, "SET gtid_seq_no = 1");
        long next = write(primary);

        assertThatThrownBy(() -> Collected.read(primary, from))
                .hasMessageContainingAll("used that sequence number before", "checkpoint set " + before.position());
        assertThat(Collected.read(primary, before).ids()).containsExactly(again, next);
    }

    @Test
    void whatTheNewServerLoggedBeforeOurPlaceIsNotLostInSilence() {
        Progress from = now(primary);
        write(primary);
        replicate(replica, primary);
        write(primary);
        Progress held = Collected.read(primary, from).progress();
        write(replica);
        write(replica, "SET server_id = 1, gtid_seq_no = 2");

        assertRefused(
                replica,
                Progress.at(held.upstreamId(), held.position()),
                ErrorCode.WRONG_UPSTREAM,
                "has diverged: before 0-1-2",
                "has logged 0-2-2");
    }

    @Test
    @Tag("long")
    void aGapThatLogSlaveUpdatesLeftIsRefused() {
        try (MySqlServer silent = start()) {
            Progress from = now(silent);
            write(silent);
            Progress held = Collected.read(silent, from).progress();
            replicate(primary, silent);
            write(primary);
            replicate(silent, primary);
            write(silent);

            assertRefused(silent, held, ErrorCode.POSITION_PURGED, "up to 0-1-2", "log_slave_updates");
            assertThat(Collected.read(silent, now(silent)).ids()).isEmpty();
        }
    }

    @Test
    @Tag("long")
    void aJumpOnAReplicaCountsOnlyWhereItMayHaveRestarted() {
        Progress from = now(replica);
        long first = write(primary);
        long second = write(primary, "SET gtid_seq_no = 5");
        replicate(replica, primary);
        Collected read = Collected.read(replica, from);
        assertThat(read.ids()).containsExactly(first, second);

        replica.execute("FLUSH BINARY LOGS");
        write(primary, "SET gtid_seq_no = 9");
        replicate(replica, primary);
        assertThatThrownBy(() -> Collected.read(replica, read.progress()))
                .isInstanceOf(DrainerException.class)
                .hasMessageContainingAll("goes from 0-1-5 to 0-1-9", "checkpoint set binlog.");
    }

    @Test
    @Tag("long")
    void aResetIsNoticedByANodeThatHasReceivedNothingYet() {
        assertThat(start(primary, new Start.At(Position.parse(""))).position()).isEqualTo(DomainGtids.EMPTY);
        write(primary);
        Progress justStarted = now(primary);
        reset(primary);
        write(primary);

        assertRefused(primary, justStarted, ErrorCode.WRONG_UPSTREAM, "another history");
    }

    @Test
    @Tag("long")
    void theStreamAndTheSearchForDdlCrossHalfAnEventThatACrashHasLeft() throws IOException {
        primary.execute("SET GLOBAL server_id = " + primary.port());
        Progress from = now(primary);
        write(primary);
        write(primary);
        BinlogOffset end = (BinlogOffset) nowByOffset(primary).position();
        primary.kill();
        Path file = primary.dataFile(end.file());
        Files.write(file, Arrays.copyOfRange(Files.readAllBytes(file), 4, 40), StandardOpenOption.APPEND);
        primary.start();
        primary.execute("CREATE DATABASE IF NOT EXISTS d");

        List<Position> statements = new ArrayList<>();
        try (StatementSearch search = new StatementSearch(
                Collected.source(primary.endpoint()), from, (transaction, sql) -> statements.add(transaction))) {
            search.readAll();
        }
        assertThat(statements).containsExactly(now(primary).position());
    }

    private static Progress typed(String position) {
        return Progress.at("", Position.parse(position));
    }
}
