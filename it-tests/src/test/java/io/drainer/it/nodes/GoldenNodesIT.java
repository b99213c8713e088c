package io.drainer.it.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.Golden;
import io.drainer.it.fixture.SharedServers;
import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes that the first release left in the middle of their work are finished by this one, on both backends. */
class GoldenNodesIT extends NodesTest {
    @BeforeAll
    static void playHistory() throws IOException {
        Golden.playHistory(SharedServers.upstream());
    }

    /** A second run of this ALTER would add a second index, with no error. */
    @ParameterizedTest
    @CsvSource({"mysql, false", "mysql, true", "file, false", "file, true"})
    void anInterruptedDdlRunsOnceAndTheRelayLogGivesTheRest(String store, boolean hadRun) throws IOException {
        Drainer node = install("mid-ddl", store);
        if (hadRun) {
            downstream.execute("ALTER TABLE golden.journal ADD INDEX (account)");
        }

        assertWholeHistory(WiredNode.recover(node));
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "file"})
    void aRowInTheReplayWindowMayBeThereAlready(String store) throws IOException {
        Drainer node = install("mid-window", store);
        downstream.execute("INSERT INTO golden.counter VALUES ('transfers', 1)");

        assertWholeHistory(WiredNode.recover(node));
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "file"})
    void aCopyIsFinishedAndJoinsTheStream(String store) throws IOException {
        assertWholeHistory(WiredNode.run(install("mid-copy", store).startAt("snapshot")));
    }

    private Drainer install(String moment, String store) throws IOException {
        Drainer node = node(Golden.NODE, upstream)
                .set("syncer.replicate-do-db", Golden.DATABASES)
                .set("syncer.to.checkpoint.type", store);
        new Golden(moment + "-" + store).install(node, downstream);
        return node;
    }

    private void assertWholeHistory(Outcome outcome) {
        assertThat(outcome).isInstanceOf(Outcome.Done.class);
        assertThat(outcome.checkpoint().position()).hasToString(Golden.UPSTREAM + ":1-20");
        assertThat(outcome.checkpoint().prepared()).isEmpty();
        assertThat(Comparison.differences(upstream, downstream, Golden.DATABASES))
                .isEmpty();
    }
}
