package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test of an in-process node on the shared servers, with a database of its own. */
abstract class LocalNodeTest {
    final MySqlServer upstream;
    final MySqlServer downstream;
    final String database = SharedServers.uniqueName("exact");
    final LocalNode node;

    LocalNodeTest() {
        this(ServerKind.MYSQL, ServerKind.MYSQL);
    }

    LocalNodeTest(ServerKind from, ServerKind to) {
        upstream = SharedServers.upstream(from);
        downstream = SharedServers.downstream(to);
        node = new LocalNode(upstream, downstream, database);
    }

    @BeforeEach
    final void createDatabase() {
        upstream.execute("CREATE DATABASE " + database);
    }

    @AfterEach
    final void removeNode() {
        node.close();
    }

    /** Runs statements upstream, in the test's database. */
    final void write(String... statements) {
        upstream.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }

    /** Runs statements downstream, in the test's database. */
    final void tamper(String... statements) {
        downstream.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }

    final void assertEndsEqual() {
        node.catchUp();
        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
    }

    final void assertStops(ErrorCode code, String... words) {
        assertThatThrownBy(node::catchUp)
                .isInstanceOf(DrainerException.class)
                .hasMessageStartingWith(code.name())
                .hasMessageContainingAll(words);
    }
}
