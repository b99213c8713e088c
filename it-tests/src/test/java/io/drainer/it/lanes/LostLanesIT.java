package io.drainer.it.lanes;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.QueryProxy;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A process, or one of its connections, ends while several lanes have open transactions. */
final class LostLanesIT extends BacklogTest {
    private Drainer checkpointIn(String backend, Drainer node) {
        node.set("syncer.to.checkpoint.type", backend);
        return backend.equals("file") ? node.set("syncer.to.checkpoint.dir", folder.resolve("checkpoints")) : node;
    }

    /** The server does not notice that the process has gone while its lanes wait for the gate. */
    @ParameterizedTest(name = "checkpoint in {0}")
    @ValueSource(strings = {"mysql", "file"})
    void theNextProcessEndsTheLanesOfAKilledOne(String backend) throws SQLException {
        checkpointIn(backend, drainer);
        try (Gate gate = backlog()) {
            DrainerProcess process = drainer.start("run");
            process.await("several lanes", gate::holdsSeveralLanes);
            process.kill();
            assertThat(furtherLanes()).isPositive();
            try (WiredNode.Running running = WiredNode.start(drainer.set("syncer.worker-count", 1))) {
                running.await("the end of the old lanes", () -> furtherLanes() == 0);
                gate.open();
                awaitComplete(running);
            }
        }
    }

    @Tag("long")
    @ParameterizedTest(name = "checkpoint in {0}")
    @ValueSource(strings = {"mysql", "file"})
    void aFrozenProcessIsReplacedAndCommitsNothingWhenItWakes(String backend) throws SQLException, IOException {
        checkpointIn(backend, drainer);
        String account = useAccount("WITH MAX_USER_CONNECTIONS 10");
        DrainerProcess frozen;
        try (Gate gate = backlog()) {
            frozen = drainer.start("run");
            frozen.await("several lanes", gate::holdsSeveralLanes);
            frozen.freeze();
        }
        assertThat(furtherLanes()).isPositive();
        drainer.run("status").expectExit(0);

        try (Drainer successor =
                checkpointIn(backend, Drainer.of(folder.resolve("successor"), nodeId, upstream, downstream))) {
            successor
                    .replicate(database)
                    .set("syncer.to.user", account)
                    .set("syncer.worker-count", 1)
                    .catchUp();
            successor.run("verify").expectExit(0);
        }
        ledger.assertComplete(downstream);
        assertThat(furtherLanes()).isZero();

        String committed = downstream.gtidExecuted();
        ledger.transfer(Gate.TRANSFERS);
        frozen.thaw();
        assertThat(frozen.awaitExit().expectExit(1).stderr()).contains("FENCED");
        assertThat(downstream.gtidExecuted()).isEqualTo(committed);
    }

    /** The proxy answers for connection ids as ProxySQL does. */
    @ParameterizedTest(name = "checkpoint in {0}: {1}")
    @CsvSource({"mysql, %s;KILL CONNECTION_ID()", "file, %s;KILL CONNECTION_ID()", "file, KILL CONNECTION_ID();%s"})
    void aFurtherLaneIsLostAtItsCommit(String backend, String inPlaceOfCommit) throws SQLException, IOException {
        checkpointIn(backend, drainer);
        AtomicBoolean armed = new AtomicBoolean();
        Supplier<Function<String, String>> rewriters = () -> {
            AtomicBoolean further = new AtomicBoolean();
            return query -> {
                further.compareAndSet(false, query.contains("GET_LOCK('drainer.lane"));
                return further.get() && query.startsWith("COMMIT") && armed.getAndSet(false)
                        ? inPlaceOfCommit.formatted(query)
                        : query.replaceFirst(
                                "^(KILL (CONNECTION )?\\d+|SELECT CONNECTION_ID\\(\\))$", "SELECT 4000000");
            };
        };
        try (QueryProxy proxy = new QueryProxy(rewriters, downstream);
                Gate gate = backlog();
                WiredNode.Running running = WiredNode.start(
                        drainer.set("syncer.to.port", proxy.endpoint().port()))) {
            running.await("several lanes", gate::holdsSeveralLanes);
            armed.set(true);
            gate.open();
            awaitComplete(running);
            assertThat(armed).isFalse();
        }
    }
}
