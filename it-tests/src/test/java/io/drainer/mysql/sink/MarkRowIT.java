package io.drainer.mysql.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MarkRowIT {
    private static final String LARGE = "é'".repeat(10_000);

    private final MySqlServer server = SharedServers.downstream();
    private final NodeId node = new NodeId(SharedServers.uniqueName("node"));
    private final Session session = Session.open("downstream", server.endpoint(), Purpose.BYTES);
    private final MarkRow row = new MarkRow(session, node);

    @AfterEach
    void closeSession() {
        row.delete();
        session.close();
    }

    private static Checkpoint at(long position, String copy) {
        return new Checkpoint("up", new CommitTimestamp(position), Map.of("copy", new Checkpoint.Part(1, copy)));
    }

    private long bytesSent() {
        return session.first("SHOW SESSION STATUS LIKE 'Bytes_received'", status -> status.getLong(2))
                .orElseThrow();
    }

    @Test
    void aLargePartIsWrittenOnlyWhenItChanges() {
        row.put("a", at(1, LARGE));
        long before = bytesSent();

        row.replace("a", "b", at(2, LARGE));

        assertThat(bytesSent() - before).isLessThan(1000);
        assertThat(row.read()).contains(at(2, LARGE));
        row.replace("b", "c", at(2, LARGE + "more"));
        assertThat(row.read()).contains(at(2, LARGE + "more"));
        row.replace("c", "d", at(3, "small"));
        assertThat(row.read()).contains(at(3, "small"));
        row.delete();
        assertThat(server.rows("SELECT stamp FROM tidb_binlog.drainer_marks")).isEmpty();
    }

    @Test
    void aLateMarkLosesWithItsLargeParts() {
        row.put("a", at(1, LARGE));
        new MarkRow(session, node).put("b", at(1, LARGE + "newer"));

        assertThatThrownBy(() -> row.replace("a", "c", at(2, LARGE))).isInstanceOf(OutageException.class);
        assertThatThrownBy(() -> row.replace("a", "c", at(1, LARGE + "late"))).isInstanceOf(OutageException.class);

        assertThat(row.read()).contains(at(1, LARGE + "newer"));
    }

    @Test
    void aMarkWithoutItsLargePartsIsRefused() {
        row.put("a", at(1, LARGE));

        server.execute("DELETE FROM tidb_binlog.drainer_marks WHERE ASCII(node_id) = 0");

        assertThatThrownBy(row::read).hasMessageContaining("is damaged");
    }
}
