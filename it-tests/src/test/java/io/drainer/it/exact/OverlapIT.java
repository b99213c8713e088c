package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.Position;
import io.drainer.engine.node.Pipeline;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.error.OutageException;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** A transaction is written downstream while the upstream is still sending it. */
final class OverlapIT extends LocalNodeTest {
    @Test
    void rowsAreWrittenBeforeTheirCommitArrivesAndACutLinkRollsThemBack() throws SQLException {
        write("CREATE TABLE t (id INT PRIMARY KEY, pad LONGBLOB)");
        node.batchRows(2);
        node.catchUp();
        Position before = Position.parse(upstream.gtidExecuted());
        // 25 MB, which is more than the sockets hold when the link is cut.
        write("""
                INSERT INTO t WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 250)
                SELECT id, REPEAT('x', 100000) FROM ids
                """);

        try (TcpProxy proxy = TcpProxy.to(upstream);
                Connection dirty = downstream.connect()) {
            dirty.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            node.run(proxy.endpoint(), pipeline -> {
                while (rowsSeenBy(dirty) == 0) {
                    receiveAndApply(pipeline);
                }
                assertThat(pipeline.relay().end().position()).isEqualTo(before);
                assertThat(downstream.column("SELECT id FROM " + database + ".t"))
                        .isEmpty();

                proxy.cut();
                assertThatThrownBy(() -> {
                            while (pipeline.relay().end().position().equals(before)) {
                                receiveAndApply(pipeline);
                            }
                        })
                        .isInstanceOf(OutageException.class);
                while (pipeline.applier().step()) {}
                Polling.until(() -> rowsSeenBy(dirty) == 0, () -> "the rows are still not rolled back");

                while (pipeline.relay().end().position().equals(before)) {
                    assertThat(rowsSeenBy(dirty)).isZero();
                    receiveAndApply(pipeline);
                }
            });
        }

        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
    }

    private static void receiveAndApply(Pipeline pipeline) {
        var unused = pipeline.intake().orElseThrow().step();
        while (pipeline.applier().step()) {}
    }

    private int rowsSeenBy(Connection reader) {
        try {
            return Integer.parseInt(Queries.text(reader, "SELECT COUNT(*) FROM " + database + ".t")
                    .orElseThrow());
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }
}
