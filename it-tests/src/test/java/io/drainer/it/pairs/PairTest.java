package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.model.error.DrainerException;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;

/** A test of a node in this process between two kinds of server, whose downstream account has rights on its databases alone. */
abstract class PairTest extends ReplicationTest {
    PairTest(Pair pair) {
        super(pair.from, pair.to);
    }

    @BeforeEach
    final void useALimitedAccount() {
        downstream.execute(
                "CREATE USER %s IDENTIFIED BY 'secret'".formatted(database),
                "GRANT ALL ON `%s%%`.* TO %1$s".formatted(database),
                "GRANT ALL ON tidb_binlog.* TO " + database);
        drainer.set("syncer.to.user", database).set("syncer.to.password", "secret");
        write("ALTER DATABASE CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");
    }

    final void assertEndsEqual() {
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    /** Returns the transaction that the node stops at. */
    @CanIgnoreReturnValue
    final Position assertStops(String... words) {
        Outcome outcome = WiredNode.run(drainer);
        assertThat(outcome).isInstanceOf(Outcome.Stopped.class);
        DrainerException reason = ((Outcome.Stopped) outcome).reason();
        assertThat(reason).hasMessageContainingAll(words);
        return reason.transaction().orElseThrow();
    }

    final void assertStopsAndSkip(String... words) {
        Position transaction = assertStops(words);
        var unused = WiredNode.with(drainer, node -> new CheckpointEditor(node).skip(transaction));
    }

    final void failUpstream(String statement) {
        assertThatThrownBy(() -> write(statement)).hasRootCauseInstanceOf(SQLException.class);
    }

    final String downstreamDefinition(String table) {
        return downstream
                .rows("SHOW CREATE TABLE %s.%s".formatted(database, table))
                .get(0)
                .get(1);
    }
}
