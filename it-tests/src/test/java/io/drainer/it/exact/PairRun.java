package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.util.List;

/** An in-process node between two kinds of server, with a database of its own, for a test that takes the kinds as arguments. */
final class PairRun implements AutoCloseable {
    final MySqlServer upstream;
    final MySqlServer downstream;
    final String database = SharedServers.uniqueName("unlike");
    final LocalNode node;

    PairRun(ServerKind from, ServerKind to) {
        upstream = SharedServers.upstream(from);
        downstream = SharedServers.downstream(to);
        node = new LocalNode(upstream, downstream, database);
        upstream.execute("CREATE DATABASE " + database + " COLLATE utf8mb4_general_ci");
    }

    void write(String... statements) {
        execute(upstream, statements);
    }

    void tamper(String... statements) {
        execute(downstream, statements);
    }

    private void execute(MySqlServer server, String... statements) {
        server.execute(Lists.asList("USE " + database, "SET sql_mode = 'ALLOW_INVALID_DATES'", statements)
                .toArray(String[]::new));
    }

    /** No write may fail. The node would repeat it row by row, which hides a fault in a statement on many rows. */
    void catchUp() {
        Multiset<String> steps = ConcurrentHashMultiset.create();
        node.catchUpOrCrash(step -> {
            steps.add(step);
            return false;
        });
        assertThat(steps.count("after Write.run"))
                .as("writes that succeeded")
                .isEqualTo(steps.count("before Write.run"));
    }

    void assertEndsEqual() {
        catchUp();
        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
    }

    /** Both sides give the same text for a query, in which {@code %s} stands for the database. */
    void assertSameAnswer(String query) {
        List<List<String>> expected = upstream.rows(query.formatted(database));
        assertThat(downstream.rows(query.formatted(database)))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    void assertStops(ErrorCode code, String... words) {
        assertThatThrownBy(node::catchUp)
                .isInstanceOf(DrainerException.class)
                .hasMessageStartingWith(code.name())
                .hasMessageContainingAll(words);
    }

    /** How much a status variable of the downstream grows while the node catches up. */
    long growthOf(String variable) {
        long before = status(variable);
        catchUp();
        long growth = status(variable) - before;
        assertEndsEqual();
        return growth;
    }

    private long status(String variable) {
        return Long.parseLong(downstream
                .rows("SHOW GLOBAL STATUS LIKE '" + variable + "'")
                .get(0)
                .get(1));
    }

    @Override
    public void close() {
        node.close();
    }
}
