package io.drainer.it.lanes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.it.check.DocumentedGrants;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.mysql.sink.MySqlSink;
import io.drainer.mysql.sink.MySqlSinkSettings;
import io.drainer.spi.Lane;
import io.drainer.spi.Lanes;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.WriteMode;
import io.drainer.state.JournalConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** How many lanes each kind of server grants an account with the documented privileges, and how a successor ends them. */
@ParameterizedClass
@EnumSource(ServerKind.class)
final class LaneConnectionsIT {
    private final MySqlServer server;
    private final String account = SharedServers.uniqueName("applier");
    private final NodeId node = new NodeId(SharedServers.uniqueName("node"));
    private final Endpoint endpoint;
    private final MySqlSink sink;
    private final List<AutoCloseable> opened = new ArrayList<>();

    LaneConnectionsIT(ServerKind kind) throws IOException {
        server = SharedServers.downstream(kind);
        server.execute("CREATE USER " + account);
        server.execute(DocumentedGrants.under("On the downstream", "shop", account));
        endpoint = new Endpoint(server.host(), server.port(), account, new Secret(""), TlsSettings.NONE);
        sink = new MySqlSink(
                new MySqlSinkSettings(endpoint, Map.of(), false, Optional.empty(), Map.of()),
                new Filter(
                        new FilterSettings(List.of(), List.of(), List.of(), List.of(), List.of(), false, true),
                        new MySqlDialect()));
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
        Polling.until(
                () -> !server.column("SELECT user FROM information_schema.processlist")
                        .contains(account),
                () -> "connections of " + account + " are left");
    }

    private <T extends AutoCloseable> T keep(T connection) {
        opened.add(connection);
        return connection;
    }

    private Lanes lanes() {
        return keep(sink.connect(node)).lanes().orElseThrow();
    }

    private static Checkpoint at(long position, String copy) {
        return new Checkpoint("up", new CommitTimestamp(position), Map.of("copy", new Checkpoint.Part(1, copy)));
    }

    /** Begins a transaction, and marks it. */
    private static void mark(Lanes lanes, Lane lane, String replaced, String stamp, Checkpoint next) {
        lanes.prepare(List.of(), WriteMode.EXACT, List.of()).runAhead(lane);
        lane.mark(replaced, stamp, next);
    }

    @Test
    void aSuccessorEndsEveryLaneAndCopyWorkerAndNoMoreCanBeOpened() {
        Lanes old = lanes();
        Lane low = keep(old.open(1));
        Lane high = keep(old.open(TableSink.MAX_LANES - 1));
        TableConnection worker = keep(sink.connectForCopy(node, TableSink.COPY_SLOTS - 1));
        old.first().mark(null, "a", at(1, ""));
        mark(old, high, "a", "b", at(2, ""));

        Lanes successor = lanes();

        for (JournalConnection ended : List.of(old.first(), low, high, worker)) {
            assertThatThrownBy(ended::commit).isInstanceOf(OutageException.class);
        }
        assertThat(sink.lastMark(node)).contains(at(1, ""));
        assertThatThrownBy(() -> old.open(2)).hasMessageContaining("has ended the first connection");
        keep(successor.open(2)).ping("a");
    }

    @Test
    void lanesTakeTurnsAtAMarkWithLargeParts() {
        Lanes lanes = lanes();
        List<Lane> both = List.of(lanes.first(), keep(lanes.open(1)));
        lanes.first().mark(null, "0", at(1, ""));
        List<String> parts = List.of("a", "a", "b", "a", "a", "", "a");
        for (int turn = 1; turn <= parts.size(); turn++) {
            Lane lane = both.get(turn % 2);
            Checkpoint next = at(turn, parts.get(turn - 1).repeat(5000));
            mark(lanes, lane, "" + (turn - 1), "" + turn, next);
            lane.commit();
            assertThat(sink.lastMark(node)).contains(next);
        }
    }

    /** Opens lanes until one is refused, and then has a successor take over with a connection for its store and a command. */
    private void assertLeavesRoom(String refusal) {
        Lanes lanes = lanes();
        keep(lanes.open(1));
        assertThatThrownBy(() -> IntStream.range(2, 20).forEach(slot -> keep(lanes.open(slot))))
                .isInstanceOf(OutageException.class)
                .hasMessageContaining(refusal);
        keep(Session.open("downstream", endpoint));
        keep(Session.open("downstream", endpoint));
        keep(sink.connect(node)).ping(null);
    }

    @Test
    void lanesLeaveSomeOfTheAccountsConnections() {
        server.execute("ALTER USER " + account + " WITH MAX_USER_CONNECTIONS 9");
        assertLeavesRoom("near its max_user_connections of 9");
    }

    @Test
    void lanesLeaveSomeOfTheServersConnections() {
        long usual = server.number("SELECT @@max_connections");
        server.execute("SET GLOBAL max_connections = 14");
        try {
            assertLeavesRoom("near its max_connections of 14");
        } finally {
            server.execute("SET GLOBAL max_connections = " + usual);
        }
    }

    @Test
    void anAccountWithAnHourlyLimitSpendsNoLoginOnLanes() {
        server.execute("ALTER USER " + account + " WITH MAX_CONNECTIONS_PER_HOUR 100");
        assertThat(keep(sink.connect(node)).lanes()).isEmpty();
    }
}
