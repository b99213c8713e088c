package io.drainer.it.history.mysql;

import io.drainer.it.fixture.SharedServers;
import io.drainer.it.history.History;
import io.drainer.it.history.HistorySuite;
import java.sql.SQLException;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The same histories as in the simulation, with the real source, sink and store on real servers. */
class MySqlHistoriesIT extends HistorySuite {
    @Property(tries = 10, seed = "1")
    void everyHistoryKeepsThePromises(@ForAll("histories") History history) throws SQLException {
        String database = SharedServers.uniqueName("history");
        try (ProxiedUpstream upstream = new ProxiedUpstream(SharedServers.upstream(), database);
                ProxiedDownstream downstream = new ProxiedDownstream(
                        SharedServers.downstream(), database, history.setup().joined())) {
            history.play(upstream, downstream, tally);
        }
    }

    @Provide
    Arbitrary<History> histories() {
        return History.withEveryFault();
    }
}
