package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Entry;
import io.drainer.model.RowChange;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Real events of MySQL 5.7 and MariaDB, whose transactions have no length to check them by, cut short or changed. */
final class DamagedOlderBinlogIT {
    private static final int TYPE_AT = 4;
    private static final int FIRST_COMPRESSED_ROWS = 166;
    private static final int LAST_COMPRESSED_ROWS = 168;

    /** @param changes what the undamaged events decode to */
    record Recording(String name, List<byte[]> events, Position start, List<RowChange> changes) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final List<Recording> RECORDINGS = new ArrayList<>();

    @BeforeContainer
    static void recordEvents() throws IOException {
        record(SharedServers.upstream(ServerKind.MYSQL_5_7), GtidSet.EMPTY, "JSON", "DO 0");
        MySqlServer mariaDb = SharedServers.upstream(ServerKind.MARIADB);
        try {
            record(
                    mariaDb,
                    DomainGtids.EMPTY,
                    "TEXT COMPRESSED",
                    "SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10, GLOBAL binlog_row_metadata = FULL");
        } finally {
            mariaDb.execute("SET GLOBAL log_bin_compress = OFF, GLOBAL log_bin_compress_min_len = DEFAULT,"
                    + " GLOBAL binlog_row_metadata = NO_LOG");
        }
    }

    private static void record(MySqlServer server, Position noGtids, String ownType, String halfway)
            throws IOException {
        String database = SharedServers.uniqueName("damaged");
        String insert = """
                INSERT INTO t VALUES (%d, -1.5, 2.5, b'101', 2024, '-01:02:03.45', '2020-01-01', 'c', 'v', 'x',
                    JSON_OBJECT('a', REPEAT('x', 200)), POINT(1, 2))
                """;
        server.execute("CREATE DATABASE " + database, "FLUSH BINARY LOGS");
        server.execute(
                "USE " + database,
                """
                CREATE TABLE t (id INT UNSIGNED PRIMARY KEY, a DECIMAL(20,4), b DOUBLE, c BIT(10), d YEAR, e TIME(2),
                    f TIMESTAMP(3) NULL, g CHAR(70), h VARCHAR(9) CHARSET latin1, i ENUM('x'), j %s, k POINT)
                """.formatted(ownType),
                insert.formatted(1),
                halfway,
                "CREATE TABLE m (id INT) ENGINE = MyISAM",
                "INSERT INTO m VALUES (1)",
                "BEGIN",
                insert.formatted(2),
                "SAVEPOINT s",
                "UPDATE t SET a = 3 WHERE id = 1",
                "COMMIT",
                "XA START 'damaged'",
                "DELETE FROM t",
                "XA END 'damaged'",
                "XA PREPARE 'damaged'",
                "XA COMMIT 'damaged'");
        BinlogOffset first = new BinlogOffset(((BinlogOffset) Position.parse(server.binlogOffset())).file(), 4);
        List<byte[]> events = new ArrayList<>(List.of(rotationTo(first)));
        events.addAll(RecordedBinlog.of(server));
        server.execute("DROP DATABASE " + database);
        for (Position start : List.of(noGtids, first)) {
            List<RowChange> changes = RecordedBinlog.decode(events, start).changes();
            assertThat(changes).hasSize(6);
            RECORDINGS.add(new Recording(server.kind() + " from " + start, events, start, changes));
        }
    }

    /** What a dump begins with. */
    private static byte[] rotationTo(BinlogOffset start) {
        byte[] name = start.file().getBytes(StandardCharsets.UTF_8);
        int length = 27 + name.length;
        return ByteBuffer.allocate(length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(TYPE_AT, (byte) 4)
                .putInt(9, length)
                .putLong(19, start.offset())
                .put(27, name)
                .array();
    }

    @Provide
    Arbitrary<Recording> recordings() {
        return Arbitraries.of(RECORDINGS);
    }

    /** The server's own rule: all before a GTID event is whole, and a transaction ends with the last event before the next. */
    @Property(seed = "1")
    void aStreamThatBreaksOffCommitsOnlyWholeTransactions(@ForAll("recordings") Recording recording) {
        List<byte[]> events = recording.events();
        int whole = 0;
        boolean inside = false;
        for (int count = 1; count <= events.size(); count++) {
            inside |= isGtid(events.get(count - 1));
            if (inside && (count == events.size() || isGtid(events.get(count)) || isCheckpoint(events.get(count)))) {
                whole++;
                inside = false;
            }

            Collected read = RecordedBinlog.decode(events.subList(0, count), recording.start());

            assertThat(read.all(Entry.Commit.class)).hasSize(whole);
        }
        assertThat(whole).isEqualTo(7);
    }

    @Property(seed = "1")
    void aTransactionThatLacksItsLastEventStopsTheStream(@ForAll("recordings") Recording recording) {
        List<byte[]> recorded = recording.events();
        for (int next = 4; next < recorded.size(); next++) {
            List<byte[]> events = new ArrayList<>(recorded);
            byte[] lost = events.remove(next - 1);
            if (isGtid(recorded.get(next))
                    && Iterables.any(events.subList(0, next - 1), DamagedOlderBinlogIT::isGtid)
                    && !isCheckpoint(lost)) {
                assertThatThrownBy(() -> RecordedBinlog.decode(events, recording.start()))
                        .hasMessageContaining("UNDECODABLE_EVENT");
            }
        }
    }

    @Property(tries = 1000, seed = "1")
    void anEventThatIsCutShortGivesAFaultOrNoOtherRows(
            @ForAll("recordings") Recording recording, @ForAll @IntRange(max = 1 << 20) int choice) {
        List<byte[]> events = new ArrayList<>(recording.events());
        int victim = 2 + choice % (events.size() - 2);
        byte[] event = events.get(victim);
        events.set(victim, RecordedBinlog.sealed(Arrays.copyOf(event, choice / events.size() % event.length)));

        try {
            List<RowChange> changes =
                    RecordedBinlog.decode(events, recording.start()).changes();
            // Only the checksum would show a cut between two rows, or before the optional fields of a table map.
            assertThat(withoutSigns(changes)).isSubsetOf(withoutSigns(recording.changes()));
        } catch (DrainerException fault) {
            assertThat(fault.code()).isIn(ErrorCode.UNDECODABLE_EVENT, ErrorCode.UNSUPPORTED_CHANGE);
        }
    }

    @Property(seed = "1")
    void everyChangedByteOfCompressedRowsGivesAFaultOrTheSameRows(@ForAll("recordings") Recording recording) {
        List<byte[]> recorded = recording.events();
        for (int victim = 0; victim < recorded.size(); victim++) {
            int type = recorded.get(victim)[TYPE_AT] & 0xFF;
            // What is packed begins behind the header, the table's id and width, and at most two bitmaps.
            for (int at = 32;
                    type >= FIRST_COMPRESSED_ROWS && type <= LAST_COMPRESSED_ROWS && at < recorded.get(victim).length;
                    at++) {
                List<byte[]> events = new ArrayList<>(recorded);
                byte[] event = recorded.get(victim).clone();
                event[at] ^= (byte) (1 << at % 8);
                events.set(victim, RecordedBinlog.sealed(event));
                try {
                    assertThat(RecordedBinlog.decode(events, recording.start()).changes())
                            .isEqualTo(recording.changes());
                } catch (DrainerException fault) {
                    assertThat(fault).hasMessageContainingAll("UNDECODABLE_EVENT", "compressed");
                }
            }
        }
    }

    @Property(tries = 5000, seed = "1")
    void changedBytesGiveAFaultOrAStream(
            @ForAll("recordings") Recording recording,
            @ForAll @IntRange(max = 1 << 20) int choice,
            @ForAll @Size(min = 1, max = 9) byte[] noise) {
        RecordedBinlog.assertSurvivesNoise(recording.events(), recording.start(), choice, noise);
    }

    private static List<String> withoutSigns(List<RowChange> changes) {
        return changes.stream()
                .map(change -> change.toString().replace("Unsigned[bits", "Signed[value"))
                .toList();
    }

    private static boolean isGtid(byte[] event) {
        return event[TYPE_AT] == 33 || event[TYPE_AT] == (byte) 162;
    }

    /** MariaDB logs one some time after each rotation. */
    private static boolean isCheckpoint(byte[] event) {
        return event[TYPE_AT] == (byte) 161;
    }
}
