package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.GtidSet;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.DrainerException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.BeforeContainer;

/**
 * A real server's events, cut short or changed, either decode or stop with a fault. Each gets a fitting length and
 * checksum again, or the damage would never reach the decoders.
 */
final class DamagedBinlogIT {

    private static final List<byte[]> EVENTS = new ArrayList<>();

    @BeforeContainer
    static void recordEvents() throws IOException {
        MySqlServer server = SharedServers.upstream();
        String database = SharedServers.uniqueName("damaged");
        boolean tags = server.isAtLeast(8, 3);
        String insert = """
                INSERT INTO t VALUES (%d, -1.5, 2.5, b'101', 2024, '2024-02-29', '-01:02:03.45', NOW(6), NOW(3), 'c',
                    'v', 'b', 'x', 'p,q', JSON_OBJECT('a', 1, 'b', REPEAT('x', 60)), POINT(1, 2))
                """;
        server.execute("CREATE DATABASE " + database, "FLUSH BINARY LOGS");
        server.execute(
                "USE " + database,
                """
                CREATE TABLE t (id INT UNSIGNED PRIMARY KEY, a DECIMAL(20,4), b DOUBLE, c BIT(10), d YEAR, e DATE,
                    f TIME(2), g DATETIME(6) DEFAULT NOW(6), h TIMESTAMP(3) DEFAULT '2020-01-01', i CHAR(70),
                    j VARCHAR(9) CHARSET latin1, k BLOB, l ENUM('x'), m SET('p', 'q'), n JSON, o POINT)
                """,
                tags ? "SET gtid_next = 'AUTOMATIC:damaged'" : "DO 0",
                insert.formatted(1),
                "SET binlog_row_value_options = PARTIAL_JSON",
                "UPDATE t SET n = JSON_SET(n, '$.a', 2)",
                "XA START 'damaged'",
                "DELETE FROM t",
                "SAVEPOINT s",
                "XA END 'damaged'",
                "XA PREPARE 'damaged'",
                "XA COMMIT 'damaged'",
                "SET binlog_transaction_compression = ON",
                insert.formatted(2) + ", " + insert.formatted(3).substring(insert.indexOf('(')));
        EVENTS.addAll(RecordedBinlog.of(server));
        server.execute("DROP DATABASE " + database);
    }

    @Example
    void theUndamagedEventsDecode() {
        assertThat(RecordedBinlog.decode(EVENTS, GtidSet.EMPTY).changes()).hasSize(5);
    }

    @Property(tries = 1000, seed = "1")
    void anEventThatIsCutShortStops(@ForAll @IntRange(max = 1 << 20) int choice) {
        List<byte[]> events = new ArrayList<>(EVENTS);
        int victim = 2 + choice % (events.size() - 2); // past the file's own two events, whose content we do not use
        byte[] event = events.get(victim);
        events.set(victim, RecordedBinlog.sealed(Arrays.copyOf(event, choice / events.size() % event.length)));

        assertThatThrownBy(() -> RecordedBinlog.decode(events, GtidSet.EMPTY)).isInstanceOf(DrainerException.class);
    }

    @Property(tries = 10_000, seed = "1")
    void changedBytesGiveAFaultOrAStream(
            @ForAll @IntRange(max = 1 << 20) int choice, @ForAll @Size(min = 1, max = 9) byte[] noise) {
        RecordedBinlog.assertSurvivesNoise(EVENTS, GtidSet.EMPTY, choice, noise);
    }
}
