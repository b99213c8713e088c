package io.drainer.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.GtidSets;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.SharedServers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Our GTID arithmetic against the server's own. */
class GtidArithmeticIT {
    private static Connection connection;

    @BeforeContainer
    static void connect() throws SQLException {
        connection = SharedServers.upstream().connect();
    }

    @AfterContainer
    static void disconnect() throws SQLException {
        connection.close();
    }

    @Provide
    Arbitrary<String> sets() throws SQLException {
        int major = connection.getMetaData().getDatabaseMajorVersion();
        boolean hasTags = major > 8 || (major == 8 && connection.getMetaData().getDatabaseMinorVersion() >= 3);
        return GtidSets.runs(hasTags).map(GtidSets::text);
    }

    @Property(tries = 500, seed = "1")
    void agreesWithTheServer(@ForAll("sets") String left, @ForAll("sets") String right) throws SQLException {
        GtidSet one = GtidSet.parse(left);
        GtidSet other = GtidSet.parse(right);

        assertSameSet(one, subtract(left, ""));
        assertSameSet(one.minus(other), subtract(left, right));
        assertSameSet(one.plus(other), subtract(left + "," + right, ""));
        for (GtidSet inner : List.of(other, one.minus(other))) {
            assertThat(one.covers(inner))
                    .isEqualTo(
                            select("GTID_SUBSET(?, ?)", inner.toString(), left).equals("1"));
        }
    }

    private static void assertSameSet(GtidSet ours, String printed) {
        assertThat(ours).hasToString(printed.replace("\n", "")).isEqualTo(GtidSet.parse(printed));
    }

    private static String subtract(String left, String right) throws SQLException {
        return select("GTID_SUBTRACT(?, ?)", left, right);
    }

    private static String select(String function, String left, String right) throws SQLException {
        return Queries.list(connection, "SELECT " + function, row -> row.getString(1), left, right)
                .get(0);
    }
}
