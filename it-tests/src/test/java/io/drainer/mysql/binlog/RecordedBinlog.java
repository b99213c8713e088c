package io.drainer.mysql.binlog;

import static java.io.InputStream.nullInputStream;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.management.ThreadMXBean;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.MySqlServer;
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
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/** The events of a real server's file, to be decoded without that server after a test has done them harm. */
final class RecordedBinlog {
    private static final int HEADER_LENGTH = 19;
    private static final int LENGTH_AT = 9;
    private static final int CHECKSUM_LENGTH = 4;
    private static final long MAX_ALLOCATION = 8 << 20;

    private RecordedBinlog() {}

    /** Those of the newest file. */
    static List<byte[]> of(MySqlServer server) throws IOException {
        BinlogOffset end = (BinlogOffset) Position.parse(server.binlogOffset());
        ByteBuffer file = littleEndian(Files.readAllBytes(server.dataFile(end.file())));
        List<byte[]> events = new ArrayList<>();
        file.position((int) BinlogOffset.FIRST_EVENT);
        while (file.position() < end.offset()) {
            byte[] event = new byte[file.getInt(file.position() + LENGTH_AT)];
            file.get(event);
            events.add(sealed(event));
        }
        return events;
    }

    /** Overwrites a part of one event and seals it again. The decoder may stop, but not crash or take much memory. */
    static void assertSurvivesNoise(List<byte[]> recorded, Position start, int choice, byte[] noise) {
        List<byte[]> events = new ArrayList<>(recorded);
        Random random = new Random(31L * choice + Arrays.hashCode(noise));
        int victim = random.nextInt(events.size());
        byte[] event = events.get(victim).clone();
        int at = random.nextInt(event.length);
        System.arraycopy(noise, 0, event, at, Math.min(noise.length, event.length - at));
        events.set(victim, sealed(event));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();

        try {
            decode(events, start);
        } catch (DrainerException fault) {
            assertThat(fault.code())
                    .isIn(ErrorCode.UNDECODABLE_EVENT, ErrorCode.UNSUPPORTED_CHANGE, ErrorCode.WRONG_UPSTREAM);
        }

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MAX_ALLOCATION);
    }

    @CanIgnoreReturnValue
    static Collected decode(List<byte[]> events, Position start) {
        Progress from = Progress.at("", start);
        BinlogCursor cursor = new BinlogCursor(start instanceof BinlogOffset);
        Assembler assembler = new Assembler(from, table -> true, new UpstreamLookups() {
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
            public Optional<Long> createdAt(TableName name) {
                return Optional.empty();
            }

            @Override
            public Optional<String> definition(TableName name) {
                return Optional.empty();
            }

            @Override
            public Map<String, TransactionId> findPrepared(String xid, Position at) {
                return Map.of();
            }

            @Override
            public String systemZoneAt(long seconds) {
                return "+00:00";
            }

            @Override
            public Optional<Collation> collation(int id) {
                return Optional.of(new Collation(id, "utf8mb4_general_ci", "utf8mb4", false));
            }

            @Override
            public boolean hasEngine(Engine engine) {
                return true;
            }

            @Override
            public OptionalLong lengthAt(BinlogOffset start) {
                throw new AssertionError("a transaction this small waits in memory");
            }

            @Override
            public void fetchAgain(TransactionId transaction, Consumer<Event> body) {
                throw new AssertionError("a transaction this small waits in memory");
            }

            @Override
            public void fetchTogether(Collection<TransactionId> transactions, Keeper keeper) {
                throw new AssertionError("a transaction this small waits in memory");
            }
        });
        Collected output = new Collected(from);
        events.forEach(event -> assembler.accept(cursor.next(event, nullInputStream()), output));
        return output;
    }

    /** Gives the event a fitting length and checksum. */
    static byte[] sealed(byte[] event) {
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
