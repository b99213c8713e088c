package io.drainer.checkpoint.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointStoreFactory;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.FiguresStoreContract;
import io.drainer.checkpoint.FixedStoreContext;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreContext;
import io.drainer.checkpoint.StoreException;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.TlsSettings;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlCheckpointStoreIT extends FiguresStoreContract {
    private static MySqlServer server;

    private interface Connector {
        Connection connect() throws SQLException;
    }

    private record Server(String address, boolean isDownstream, Connector connector) implements StoreContext.SqlServer {
        @Override
        public Connection connect() throws SQLException {
            return connector.connect();
        }
    }

    /** Its defaults are awkward, so that relying on any of them shows. */
    @BeforeAll
    static void startServer() {
        server = MySqlServer.builder()
                .options(
                        "--character-set-server=latin1",
                        "--default-time-zone=+09:30",
                        "--default-storage-engine=MyISAM",
                        "--transaction-isolation=READ-COMMITTED",
                        "--sql-mode=ANSI,NO_BACKSLASH_ESCAPES")
                .start();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @BeforeEach
    void emptyTheServer() {
        server.execute("DROP DATABASE IF EXISTS tidb_binlog", "DROP USER IF EXISTS limited");
    }

    @Override
    protected CheckpointStore openStore() {
        return open(true, server::connect);
    }

    @Override
    protected boolean storageIsUntouched() {
        return !server.column("SHOW DATABASES").contains("tidb_binlog");
    }

    private static CheckpointStore open(boolean isDownstream, Connector connector) {
        CheckpointStoreFactory factory = Iterables.find(
                ServiceLoader.load(CheckpointStoreFactory.class),
                each -> each.name().equals("mysql"));
        return factory.open(
                new FixedStoreContext(Map.of(), Path.of("unused"), new Server("test", isDownstream, connector)));
    }

    /** Logs in with the password "right" as an account that has these privileges on the store's schema. */
    private static CheckpointStore openWith(String privileges) {
        server.execute(
                "CREATE USER limited IDENTIFIED BY 'right'", "GRANT " + privileges + " ON tidb_binlog.* TO limited");
        return openAs("right", TlsSettings.NONE);
    }

    private static CheckpointStore openAs(String password, TlsSettings tls) {
        Endpoint endpoint = new Endpoint(server.host(), server.port(), "limited", new Secret(password), tls);
        return open(false, () -> Connections.open(endpoint));
    }

    /** A store that stands still, just before each statement that starts so, while {@code meanwhile} runs. */
    private static CheckpointStore openPausingBefore(String start, Runnable meanwhile) {
        return openWatched(sql -> {
            if (sql.startsWith(start)) {
                meanwhile.run();
            }
        });
    }

    /** A store that shows each statement before it sends it. */
    private static CheckpointStore openWatched(Consumer<String> watcher) {
        return open(false, () -> {
            Connection connection = server.connect();
            return Reflection.newProxy(Connection.class, (proxy, method, arguments) -> {
                Object result = invoke(connection, method, arguments);
                if (!method.getName().equals("createStatement")) {
                    return result;
                }
                return Reflection.newProxy(Statement.class, (statement, call, values) -> {
                    if (call.getName().startsWith("execute")) {
                        watcher.accept(values[0].toString());
                    }
                    return invoke(result, call, values);
                });
            });
        });
    }

    private static Object invoke(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private Lease nodeWithCheckpoint() {
        Lease lease = takeOver(ORDERS);
        store().save(lease, null, checkpointAt(5));
        return lease;
    }

    private static void assertUnusable(ThrowingCallable call, String message) {
        assertThatThrownBy(call).isInstanceOf(StoreException.Unusable.class).hasMessageContaining(message);
    }

    private static void assertUnavailable(ThrowingCallable call, String message) {
        assertThatThrownBy(call).isInstanceOf(StoreException.Unavailable.class).hasMessageContaining(message);
    }

    @Test
    void aPersonCanReadTheTables() {
        store().save(
                        takeOver(ORDERS),
                        null,
                        new Checkpoint("7", new CommitTimestamp(42), Map.of("ddl", new Checkpoint.Part(2, "é"))));
        assertThat(
                        server.rows(
                                "SELECT node_id, format_version, epoch, upstream_id, `position`, parts FROM tidb_binlog.drainer_nodes"))
                .containsExactly(List.of("orders", "1", "1", "7", "42", "{\"ddl\":{\"version\":2,\"value\":\"é\"}}"));
    }

    @Test
    void aJoinedSaveCommitsAndRollsBackWithItsTransaction() throws SQLException {
        NodeId node = new NodeId("it's 表");
        Lease lease = takeOver(node);
        Checkpoint next = new Checkpoint(AWKWARD, position(1), Map.of("ddl", new Checkpoint.Part(1, AWKWARD)));
        try (Session data = Session.open("store", server.endpoint(), Purpose.BYTES)) {
            CheckpointWriter writer = store().join(data.jdbc());
            data.execute("BEGIN");
            writer.save(lease, null, next);
            assertThat(store().checkpoint(node)).isEmpty();
            data.execute("ROLLBACK; BEGIN");
            writer.save(lease, null, next);
            data.execute("COMMIT");
            assertThat(store().checkpoint(node)).contains(next);

            assertFenced(() -> writer.save(lease, position(2), checkpointAt(3)));
            takeOver(node);
            assertFenced(() -> writer.save(lease, position(1), checkpointAt(3)));
        }
    }

    @Test
    void aJoinedRevisionCommitsAndRollsBackWithItsLargeParts() throws SQLException {
        Lease lease = nodeWithCheckpoint();
        Revision first = store().revision(ORDERS).orElseThrow();
        Checkpoint next = checkpointAt(5, Map.of("copy", LARGE));

        try (Connection data = server.connect()) {
            CheckpointWriter writer = store().join(data);
            data.setAutoCommit(false);
            writer.revise(lease, first, next);
            data.rollback();
            assertThat(store().revision(ORDERS)).contains(first);
            Revision second = writer.revise(lease, first, next);
            data.commit();

            assertThat(store().revision(ORDERS)).contains(second);
            assertFenced(() -> writer.revise(lease, first, checkpointAt(6)));
        }
    }

    @Test
    void eachRevisionIsOneStatementWithoutTheLargePartsThatStayAsTheyAre() {
        Lease lease = nodeWithCheckpoint();
        List<String> sent = new ArrayList<>();
        try (CheckpointStore watched = openWatched(sql -> {
            // A new connection sets its session up first.
            if (!sql.startsWith("SET ")) {
                sent.add(sql);
            }
        })) {
            Revision first = watched.revise(
                    lease, store().revision(ORDERS).orElseThrow(), checkpointAt(5, Map.of("copy", LARGE)));
            watched.revise(lease, first, checkpointAt(6, Map.of("copy", LARGE, "ddl", "small")));
        }

        assertThat(sent).hasSize(2);
        assertThat(sent.get(0)).hasSizeGreaterThan(LARGE.length());
        assertThat(sent.get(1)).hasSizeLessThan(1000).doesNotContain("drainer_parts");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE tidb_binlog.drainer_parts SET large_parts = REPLACE(large_parts, '50', '51')",
                "DELETE FROM tidb_binlog.drainer_parts",
                "DROP TABLE tidb_binlog.drainer_parts"
            })
    void aCheckpointWithoutItsOwnLargePartsIsUnusableButTheNodeCanBeRemoved(String loss) {
        store().revise(nodeWithCheckpoint(), new Revision(0, checkpointAt(5)), checkpointAt(5, Map.of("copy", LARGE)));
        server.execute(loss);

        assertUnusable(() -> store().checkpoint(ORDERS), "drainer_parts is missing");

        store().remove(takeOver(ORDERS));
        assertThat(server.number("SELECT COUNT(large_parts) FROM tidb_binlog.drainer_parts"))
                .isZero();
    }

    /** A call that waited would fail, since the transaction ends only after all of them. */
    @Test
    void onlyATakeoverWaitsForAnUncommittedSave() throws SQLException {
        Lease lease = nodeWithCheckpoint();
        try (Session data = Session.open("store", server.endpoint(), Purpose.BYTES)) {
            data.execute("SET SESSION transaction_isolation = 'REPEATABLE-READ'; BEGIN");
            store().join(data.jdbc()).save(lease, position(5), checkpointAt(6));

            store().renew(lease, Report.of(NodeState.COPYING));
            store().claim(lease, Set.of(CARTS, ITEMS));
            store().release(lease, Set.of(ITEMS));
            store().requireWritable();
            store().save(takeOver(USERS), null, checkpointAt(1));
            assertUnavailable(() -> takeOver(ORDERS), "error 1205");
            data.execute("COMMIT");
        }
        assertThat(record(ORDERS).epoch()).isEqualTo(lease.epoch());
        assertThat(store().checkpoint(ORDERS)).contains(checkpointAt(6));
        assertThat(store().claims()).isEqualTo(Map.of(CARTS, ORDERS));
    }

    @Test
    void onlyAStoreInTheDownstreamJoins() throws SQLException {
        assertThat(store().joinsTransactions()).isTrue();
        try (CheckpointStore elsewhere = open(false, server::connect);
                Connection data = server.connect()) {
            assertThat(elsewhere.joinsTransactions()).isFalse();
            assertThatThrownBy(() -> elsewhere.join(data)).isInstanceOf(UnsupportedOperationException.class);
        }
    }

    @Test
    void aClaimThatFreezesBeforeItsWriteIsReplacedAndFenced() {
        Lease lease = takeOver(ORDERS);
        try (CheckpointStore frozen = openPausingBefore("INSERT", () -> takeOver(ORDERS))) {
            assertFenced(() -> frozen.claim(lease, Set.of(CARTS, ITEMS)));
        }
        assertThat(store().claims()).isEmpty();
    }

    @Test
    void aRemovalThatFreezesHalfwayLeavesANodeThatCanGoOn() {
        Lease lease = nodeWithCheckpoint();
        store().claim(lease, Set.of(CARTS));
        try (CheckpointStore frozen =
                openPausingBefore("UPDATE", () -> store().claim(takeOver(ORDERS), Set.of(CARTS)))) {
            assertFenced(() -> frozen.remove(lease));
        }
        assertThat(store().checkpoint(ORDERS)).contains(checkpointAt(5));
        assertThat(store().claims()).isEqualTo(Map.of(CARTS, ORDERS));
    }

    @Test
    void aNewerNodeIsListedButNeitherReadNorTakenOver() {
        nodeWithCheckpoint();
        server.execute(
                "UPDATE tidb_binlog.drainer_nodes SET format_version = 2",
                "UPDATE tidb_binlog.drainer_leases SET state = 'dreaming'");
        store().save(takeOver(USERS), null, checkpointAt(1));

        assertUnusable(() -> store().checkpoint(ORDERS), "format version 2");
        assertUnusable(() -> takeOver(ORDERS), "format version 2");
        assertThat(store().nodes()).extracting(NodeRecord::node).containsExactly(ORDERS, USERS);
        assertThat(store().checkpoint(USERS)).contains(checkpointAt(1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "`position` = 'x'",
                "`position` = NULL",
                "`position` = UPPER(`position`)",
                "parts = ''",
                "parts = 'null'",
                "parts = '{\"ddl\": {}}'"
            })
    void anEditedCheckpointIsUnusableButTheNodeCanBeRemoved(String edit) {
        nodeWithCheckpoint();
        server.execute("UPDATE tidb_binlog.drainer_nodes SET " + edit);

        assertUnusable(() -> store().checkpoint(ORDERS), "is damaged");
        store().remove(takeOver(ORDERS));
        assertThat(store().checkpoint(ORDERS)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE", "DELETE FROM"})
    void lostLeasesAreWrittenAnewAndLostCheckpointsAreUnusable(String loss) {
        Lease old = nodeWithCheckpoint();
        server.execute(loss + " tidb_binlog.drainer_leases");
        assertThat(record(ORDERS).epoch()).isEqualTo(old.epoch());
        assertFenced(() -> store().acquire(ORDERS, 0, "first start"));
        assertThat(takeOver(ORDERS).epoch()).isGreaterThan(old.epoch());
        assertThat(store().checkpoint(ORDERS)).contains(checkpointAt(5));

        server.execute(loss + " tidb_binlog.drainer_nodes");
        assertUnusable(() -> store().checkpoint(ORDERS), "is missing, although the node has run");
        assertUnusable(() -> takeOver(ORDERS), "is missing, although the node has run");
    }

    @Test
    void selectIsEnoughToRead() {
        try (CheckpointStore reader = openWith("SELECT")) {
            assertThat(reader.checkpoint(ORDERS)).isEmpty();
            store().claim(nodeWithCheckpoint(), Set.of(CARTS));

            assertThat(reader.checkpoint(ORDERS)).contains(checkpointAt(5));
            assertThat(reader.nodes()).hasSize(1);
            assertThat(reader.claims()).isEqualTo(Map.of(CARTS, ORDERS));
            assertUnusable(() -> reader.acquire(USERS, 0, "owner"), "GRANT");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void createIsNeededOnlyWhileTheTablesAreAbsent(boolean absent) {
        if (!absent) {
            takeOver(USERS);
        }
        try (CheckpointStore limited = openWith("SELECT, INSERT, UPDATE, DELETE" + (absent ? ", CREATE" : ""))) {
            Lease lease = limited.acquire(ORDERS, 0, "owner");
            limited.requireWritable();
            limited.claim(lease, Set.of(CARTS));
            limited.save(lease, null, checkpointAt(1));
            limited.renew(lease, Report.of(NodeState.STOPPED));
            limited.publishFigures(lease, Map.of("lanes", 0L));
            assertThat(limited.figures(ORDERS, lease.epoch())).isEqualTo(Map.of("lanes", 0L));
            limited.remove(lease);
            assertThat(limited.node(ORDERS)).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAccountWithoutTheTableOfFiguresLacksNothingElse(boolean grantedByTable) {
        nodeWithCheckpoint();
        server.execute("DROP TABLE tidb_binlog.drainer_figures");
        String rows = "SELECT, INSERT, UPDATE, DELETE";
        try (CheckpointStore limited = openWith(grantedByTable ? "USAGE" : rows)) {
            if (grantedByTable) {
                for (String table : List.of(Tables.NODES, Tables.PARTS, Tables.LEASES, Tables.CLAIMS)) {
                    server.execute("GRANT " + rows + " ON " + table + " TO limited");
                }
            }
            Lease lease = limited.acquire(ORDERS, record(ORDERS).epoch(), "owner");

            assertUnusable(() -> limited.publishFigures(lease, Map.of("lanes", 1L)), "drainer_figures");
            assertThat(limited.figures(ORDERS, lease.epoch())).isEmpty();
            limited.save(lease, position(5), checkpointAt(6));
        }

        Lease next = takeOver(ORDERS);
        store().publishFigures(next, Map.of("lanes", 1L));
        assertThat(store().figures(ORDERS, next.epoch())).isEqualTo(Map.of("lanes", 1L));
        server.execute("UPDATE tidb_binlog.drainer_figures SET figures = '{'");
        assertThat(store().figures(ORDERS, next.epoch())).isEmpty();
    }

    @Test
    void refusalsAreNeverAnEmptyStore() {
        try (CheckpointStore blind = openWith("USAGE");
                CheckpointStore stranger = openAs("wrong", TlsSettings.NONE);
                CheckpointStore distrustful = openAs("right", new TlsSettings(server.caFile(), null, null))) {
            assertUnusable(() -> blind.checkpoint(ORDERS), "GRANT");
            nodeWithCheckpoint();
            assertUnusable(() -> blind.checkpoint(ORDERS), "GRANT");
            assertUnusable(blind::nodes, "GRANT");
            assertUnusable(blind::claims, "GRANT");
            assertUnusable(() -> stranger.checkpoint(ORDERS), "user and password");
            assertUnusable(() -> distrustful.checkpoint(ORDERS), "its TLS certificate fails the check");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SET GLOBAL read_only = ON, 1290",
        "SET GLOBAL super_read_only = ON, 1290",
        "FLUSH TABLES WITH READ LOCK, 1205"
    })
    void aStoreThatCannotBeWrittenIsUnavailable(String lock, int error) throws SQLException {
        nodeWithCheckpoint();
        try (CheckpointStore limited = openWith("SELECT, INSERT, UPDATE, DELETE");
                Connection administrator = server.connect()) {
            Jdbc.update(administrator, lock);
            try {
                assertUnavailable(limited::requireWritable, "error " + error);
                assertThat(limited.checkpoint(ORDERS)).contains(checkpointAt(5));
            } finally {
                Jdbc.update(administrator, "UNLOCK TABLES");
                Jdbc.update(administrator, "SET GLOBAL read_only = OFF");
            }
            limited.requireWritable();
        }
    }

    @Test
    void anOutageIsReportedWithItsCauseAndPassesByItself() {
        Lease lease = nodeWithCheckpoint();
        server.kill();
        try {
            assertUnavailable(() -> store().renew(lease, Report.of(NodeState.RUNNING)), "is unavailable");
            assertUnavailable(() -> process(1).checkpoint(ORDERS), "Connection refused");
        } finally {
            server.start();
        }
        store().save(lease, position(5), checkpointAt(6));
        assertThat(process(1).checkpoint(ORDERS)).contains(checkpointAt(6));
    }

    @Test
    void aConnectionIsKeptBetweenCallsAndNeverOutlivesAFailureOrTheStore() throws SQLException {
        Lease lease = nodeWithCheckpoint();
        List<Connection> opened = new ArrayList<>();
        try (CheckpointStore counted = open(false, () -> {
            opened.add(server.connect());
            return Iterables.getLast(opened);
        })) {
            counted.renew(lease, Report.of(NodeState.RUNNING));
            assertFenced(() -> counted.save(lease, position(4), checkpointAt(6)));
            assertThat(opened).hasSize(1);

            server.execute("RENAME TABLE tidb_binlog.drainer_leases TO tidb_binlog.gone");
            assertUnusable(() -> counted.renew(lease, Report.of(NodeState.RUNNING)), "error 1146");
            assertThat(opened.get(0).isClosed()).isTrue();

            assertThat(counted.checkpoint(ORDERS)).contains(checkpointAt(5));
        }
        assertThat(opened).hasSize(2);
        assertThat(opened.get(1).isClosed()).isTrue();
    }
}
