package io.drainer.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The test makes the timer's rounds itself. */
final class LinkWatchdogIT {
    private final MySqlServer server = SharedServers.downstream();
    private final TcpProxy probes = TcpProxy.to(server);
    private final Session user = Session.open("downstream", server.endpoint());
    private final LinkWatchdog watchdog = new LinkWatchdog(probes.endpoint(), user.server());
    private final String gate = SharedServers.uniqueName("gate");
    private final List<Session> lanes = new ArrayList<>();
    private final List<LinkWatchdog.WatchedLink> links = new ArrayList<>();

    @AfterEach
    void closeAll() {
        links.forEach(LinkWatchdog.WatchedLink::close);
        lanes.forEach(Session::abort);
        user.close();
        probes.close();
    }

    private LinkWatchdog.WatchedLink watchLane() {
        Session lane = Session.open("downstream", server.endpoint());
        String lock = gate + lanes.size();
        lane.execute("DO GET_LOCK(?, 0)", lock);
        lanes.add(lane);
        links.add(watchdog.watch(lane.jdbc(), lane.id(), lock));
        return links.get(links.size() - 1);
    }

    /** Opens a lane whose statement waits on the server until the user has gone. */
    private void holdUpALane() {
        LinkWatchdog.WatchedLink link = watchLane();
        Session lane = lanes.get(lanes.size() - 1);
        String waiting = "DO GET_LOCK('" + gate + "', 600)";
        String query = "SELECT info FROM information_schema.processlist WHERE id = " + lane.id();
        var unused = CompletableFuture.runAsync(
                () -> {
                    try {
                        link.await(() -> lane.execute(waiting));
                    } catch (SQLException e) {
                        throw new IllegalStateException(e);
                    }
                },
                task -> new Thread(task).start());
        Polling.until(() -> user.texts(query).contains(waiting), () -> "the lane does not wait");
    }

    @Test
    void oneLoginTellsLanesThatAreHeldUpFromOneWhoseStatementWasLost() throws SQLException {
        user.execute("DO GET_LOCK(?, 0)", gate);
        holdUpALane();
        holdUpALane();
        holdUpALane();
        int rounds = 4;

        int logins = watchLane().await(() -> {
            for (int round = 0; round < rounds; round++) {
                watchdog.inspect();
            }
            return probes.connectionsAccepted();
        });

        // The first round only notes who waits. On a slow machine the timer adds one of its own.
        assertThat(logins).isBetween(rounds - 1, rounds + 1);
        assertThat(lanes).extracting(Session::isClosed).containsExactly(false, false, false, true);
    }
}
