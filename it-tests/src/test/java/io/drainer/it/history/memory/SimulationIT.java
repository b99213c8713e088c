package io.drainer.it.history.memory;

import io.drainer.it.history.History;
import io.drainer.it.history.HistorySuite;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The product's takeover, pipeline, copy, applier and relay log, between servers that exist only in memory. */
class SimulationIT extends HistorySuite {
    @Property(tries = 1800, seed = "1")
    void everyHistoryKeepsThePromises(
            @ForAll("histories") History history, @ForAll("spareConnections") int spareConnections) {
        history.play(
                new FakeUpstream(history.setup().copies()),
                new FakeDownstream(history.setup().joined(), spareConnections, tally),
                tally);
    }

    @Provide
    Arbitrary<History> histories() {
        return Arbitraries.oneOf(History.upTo(12), History.withFirstCopy(10), History.withBacklogs(5));
    }

    @Provide
    Arbitrary<Integer> spareConnections() {
        return Arbitraries.of(100, 100, 100, 2, 1, 0);
    }

    @Override
    protected void requireCoverage(String title) {
        tally.reportAndRequireAllOfASimulation(title);
    }
}
