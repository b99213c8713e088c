package io.drainer.it.tidb;

import io.drainer.it.fixture.SharedServers;
import io.drainer.it.history.History;
import io.drainer.it.history.HistorySuite;
import io.drainer.it.history.mysql.ProxiedDownstream;
import java.sql.SQLException;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The histories of several nodes, with the real TiDB source on a fake cluster and real MySQL downstream. */
class TidbHistoriesIT extends HistorySuite {
    @Property(tries = 4, seed = "1")
    void everyHistoryKeepsThePromises(@ForAll("histories") History history, @ForAll("kindsOfOutage") int firstOutage)
            throws SQLException {
        String database = SharedServers.uniqueName("history");
        try (HistoryCluster upstream = new HistoryCluster(database, firstOutage);
                ProxiedDownstream downstream = new ProxiedDownstream(
                        SharedServers.downstream(), database, history.setup().joined())) {
            history.play(upstream, downstream, tally);
        }
    }

    /** The seed fixes the steps, but a slow socket adds outages, and those decide whether a rare fault strikes. */
    @Override
    protected void requireCoverage(String title) {
        tally.reportAndRequireUpstreamFaults(title);
    }

    @Provide
    Arbitrary<History> histories() {
        return History.withEveryFault();
    }

    @Provide
    Arbitrary<Integer> kindsOfOutage() {
        return Arbitraries.of(0, 1, 2);
    }
}
