package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.StoreException;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.lanes.Ledger;
import io.drainer.model.error.OutageException;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A crash, or the loss of one lane, before and after each write and commit of batches that overlap. */
final class LaneCrashesIT {
    /** The steps of the first two batches, which run alone, and of the first round of those that overlap. */
    private static final int STEPS = 52;

    /** {@code -Ddrainer.lanes.stride=1} tries every step. */
    private static final int STRIDE = Integer.getInteger("drainer.lanes.stride", 5);

    private final MySqlServer upstream = SharedServers.upstream();
    private final MySqlServer downstream = SharedServers.downstream();
    private final String database = SharedServers.uniqueName("ledger");

    private interface Fault {
        void strike(LocalNode node, int step);
    }

    @ParameterizedTest(name = "checkpoint in {0}")
    @ValueSource(strings = {"mysql", "file"})
    void aCrashLosesAndDoublesNothing(String backend) {
        atEachStep(backend, (node, step) -> node.catchUpOrCrash(Crashes.atStep(step)));
    }

    @ParameterizedTest(name = "checkpoint in {0}")
    @ValueSource(strings = {"mysql", "file"})
    void norDoesALaneThatIsKilled(String backend) {
        atEachStep(backend, (node, step) -> {
            Predicate<String> due = Crashes.atStep(step);
            try {
                node.catchUpOrCrash(each -> {
                    if (due.test(each)) {
                        killLane(node, step);
                    }
                    return false;
                });
            } catch (OutageException | StoreException.Unavailable e) {
                // No other batch was running, and a node waits that out as any other outage.
            }
        });
    }

    /** Picks one of the open lanes by the number. */
    private void killLane(LocalNode node, int number) {
        int slot = number % Math.max(1, node.lanes().open());
        String lock = "drainer." + (slot == 0 ? "node" : "lane" + slot) + "."
                + node.id().digest();
        downstream.execute("KILL IS_USED_LOCK('" + lock + "')");
    }

    private void atEachStep(String backend, Fault fault) {
        try (LocalNode node = new LocalNode(backend, upstream, downstream, database)) {
            upstream.execute("CREATE DATABASE " + database);
            Ledger ledger = new Ledger(upstream, database);
            node.catchUp();
            node.batchRows(20);
            node.overlapBatches();
            int mostLanes = 0;
            for (int step = 0; step < STEPS; step += STRIDE) {
                ledger.transfer(30);
                fault.strike(node, step);
                mostLanes = Math.max(mostLanes, node.lanes().most());
                ledger.audit(downstream);
                node.catchUp();
                ledger.assertComplete(downstream);
            }
            assertThat(mostLanes).isGreaterThan(1);
        }
    }
}
