package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Progress;
import io.drainer.model.Value;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Events of several packets, whether they are read or passed over. */
final class LongEventsIT {
    private final MySqlServer server = SharedServers.upstream();
    private final String database = SharedServers.uniqueName("long");
    private final String use = "USE " + database;

    @Test
    void anEventMayEndJustBeforeAtOrAfterTheEndOfAPacket() {
        server.execute(
                "CREATE DATABASE " + database,
                use,
                "CREATE TABLE t (id INT)",
                "CREATE TABLE big (pad LONGBLOB) ENGINE = BLACKHOLE",
                "FLUSH BINARY LOGS");
        server.execute(use, "INSERT INTO big VALUES ('')");
        BinlogOffset end = (BinlogOffset) Position.parse(server.binlogOffset());
        List<String> empty = server.rows("SHOW BINLOG EVENTS IN '" + end.file() + "'").stream()
                .filter(event -> event.get(2).equals("Write_rows"))
                .findFirst()
                .orElseThrow();
        // A packet holds 2^24 - 1 bytes, of which the first is not the event's.
        int filling = (1 << 24) - 2 - (Integer.parseInt(empty.get(4)) - Integer.parseInt(empty.get(1)));
        Progress from = Collected.now(server, false);
        List<Integer> sizes = List.of(filling - 1, filling, filling + 1);
        sizes.forEach(size -> server.execute(use, "INSERT INTO big VALUES (REPEAT('x', %d))".formatted(size)));
        server.execute(use, "INSERT INTO t VALUES (1)", "FLUSH BINARY LOGS");

        assertThat(Collected.read(server, from).inserted().subList(0, 3))
                .extracting(row -> ((Value.Bytes) row.get(0)).bytes().length)
                .isEqualTo(sizes);
        assertThat(Collected.read(
                                Collected.source(server.endpoint()),
                                from,
                                table -> table.table().equals("t"))
                        .ids())
                .containsExactly(1L);
    }
}
