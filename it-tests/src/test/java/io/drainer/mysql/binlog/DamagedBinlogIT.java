package io.drainer.mysql.binlog;

import static java.io.InputStream.nullInputStream;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.management.ThreadMXBean;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.mysql.binlog.event.Assembler;
import io.drainer.mysql.binlog.event.BinlogCursor;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.UpstreamLookups;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.TableFacts;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.Consumer;
import java.util.zip.CRC32;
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
    private static final int HEADER_LENGTH = 19;
    private static final int LENGTH_AT = 9;
    private static final int CHECKSUM_LENGTH = 4;
    private static final long MAX_ALLOCATION = 8 << 20;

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
        BinlogOffset end = (BinlogOffset) Position.parse(server.binlogOffset());
        ByteBuffer file = littleEndian(Files.readAllBytes(server.dataFile(end.file())));
        server.execute("DROP DATABASE " + database);

        file.position((int) BinlogOffset.FIRST_EVENT);
        while (file.position() < end.offset()) {
            byte[] event = new byte[file.getInt(file.position() + LENGTH_AT)];
            file.get(event);
            EVENTS.add(sealed(event));
        }
    }

    @Example
    void theUndamagedEventsDecode() {
        assertThat(decode(EVENTS).changes()).hasSize(5);
    }

    @Property(tries = 1000, seed = "1")
    void anEventThatIsCutShortStops(@ForAll @IntRange(max = 1 << 20) int choice) {
        List<byte[]> events = new ArrayList<>(EVENTS);
        int victim = 2 + choice % (events.size() - 2); // past the file's own two events, whose content we do not use
        byte[] event = events.get(victim);
        events.set(victim, sealed(Arrays.copyOf(event, choice / events.size() % event.length)));

        assertThatThrownBy(() -> decode(events)).isInstanceOf(DrainerException.class);
    }

    @Property(tries = 10_000, seed = "1")
    void changedBytesGiveAFaultOrAStream(
            @ForAll @IntRange(max = 1 << 20) int choice, @ForAll @Size(min = 1, max = 9) byte[] noise) {
        List<byte[]> events = new ArrayList<>(EVENTS);
        Random random = new Random(31L * choice + Arrays.hashCode(noise));
        int victim = random.nextInt(events.size());
        byte[] event = events.get(victim).clone();
        int at = random.nextInt(event.length);
        System.arraycopy(noise, 0, event, at, Math.min(noise.length, event.length - at));
        events.set(victim, sealed(event));

        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        try {
            decode(events);
        } catch (DrainerException fault) {
            assertThat(fault.code())
                    .isIn(ErrorCode.UNDECODABLE_EVENT, ErrorCode.UNSUPPORTED_CHANGE, ErrorCode.WRONG_UPSTREAM);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MAX_ALLOCATION);
    }

    @CanIgnoreReturnValue
    private static Collected decode(List<byte[]> events) {
        Progress from = Progress.at("", GtidSet.EMPTY);
        BinlogCursor cursor = new BinlogCursor(false);
        Assembler assembler = new Assembler(from, table -> true, new UpstreamLookups() {
            @Override
            public Optional<Collation> collation(int id) {
                return Optional.empty();
            }

            @Override
            public boolean hasEngine(Engine engine) {
                return true;
            }

            @Override
            public Map<String, String> globals() {
                return Map.of();
            }

            @Override
            public Optional<String> systemZoneName() {
                return Optional.empty();
            }

            @Override
            public Optional<TableFacts.Storage> table(TableName name) {
                return Optional.empty();
            }

            @Override
            public Optional<String> definition(TableName name) {
                return Optional.empty();
            }

            @Override
            public Optional<TransactionId> findPrepared(String xid, Position at) {
                return Optional.empty();
            }

            @Override
            public String systemZoneAt(long seconds) {
                return "+00:00";
            }

            @Override
            public OptionalLong lengthAt(BinlogOffset start) {
                throw new AssertionError("a transaction this small waits in memory");
            }

            @Override
            public void fetchAgain(TransactionId transaction, Consumer<Event> body) {
                throw new AssertionError("a transaction this small waits in memory");
            }
        });
        Collected output = new Collected(from);
        events.forEach(event -> assembler.accept(cursor.next(event, nullInputStream()), output));
        return output;
    }

    private static byte[] sealed(byte[] event) {
        if (event.length >= HEADER_LENGTH) {
            littleEndian(event).putInt(LENGTH_AT, event.length);
            CRC32 crc = new CRC32();
            crc.update(event, 0, event.length - CHECKSUM_LENGTH);
            littleEndian(event).putInt(event.length - CHECKSUM_LENGTH, (int) crc.getValue());
        }
        return event;
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
