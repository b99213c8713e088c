package io.drainer.relay;

import static io.drainer.relay.RelayFolder.NO_CAP;
import static io.drainer.relay.RelayFolder.RULES;
import static io.drainer.relay.RelayFolder.after;
import static io.drainer.relay.RelayFolder.begin;
import static io.drainer.relay.RelayFolder.readAll;
import static io.drainer.relay.RelayFolder.receive;
import static io.drainer.relay.RelayFolder.rows;
import static io.drainer.relay.RelayFolder.transactions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import com.sun.management.ThreadMXBean;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class RelayFormatTest {
    @Provide
    Arbitrary<Entries.ChangeStream> streams() {
        return Entries.streams();
    }

    @Property(tries = 400, seed = "1", edgeCases = EdgeCasesMode.NONE)
    void everyStreamIsReadBackAsWrittenFromEveryBoundary(
            @ForAll("streams") Entries.ChangeStream stream, @ForAll boolean smallSegments) throws IOException {
        try (RelayFolder folder = new RelayFolder();
                RelayLog log = new RelayLog(folder.path, RULES, smallSegments ? 1 : NO_CAP, stream.start())) {
            receive(log, stream.entries());
            assertThat(readAll(log, stream.start())).isEqualTo(stream.entries());

            Progress progress = stream.start();
            for (Entry entry : stream.entries()) {
                progress = progress.after(entry);
                if (entry.endsUnit()) {
                    RelayScan scan = RelayScan.of(folder.path, RULES, progress);
                    assertThat(scan.end()).isEqualTo(log.end());
                    assertThat(scan.damage()).isEmpty();
                }
            }
            assertThat(log.end()).isEqualTo(progress);
        }
    }

    @Test
    void valuesLargerThanEveryBufferSurviveAndSavepointsTakeRowsBack() throws IOException {
        try (RelayFolder folder = new RelayFolder();
                RelayLog log = folder.open(0)) {
            RelayAppender appender = receive(log, List.of(begin(1), rows(3 << 20)));
            for (int undone : new int[] {10, 1 << 20}) {
                long mark = appender.mark();
                appender.write(rows(undone));
                appender.rewind(mark);
            }
            assertThat(readAll(log, after(0))).as("before the commit").isEmpty();
            appender.write(new Entry.Commit());
            appender.flush();

            assertThat(readAll(folder.open(0), after(0)).equals(List.of(begin(1), rows(3 << 20), new Entry.Commit())))
                    .isTrue();
        }
    }

    /** A log outlives an upgrade, so a change of these bytes needs a new version. */
    @Test
    void theFormatKeepsItsBytes() throws IOException {
        try (RelayFolder folder = new RelayFolder();
                RelayLog log = folder.open(0)) {
            receive(log, transactions(1, 1));
            assertThat(HexFormat.of()
                            .formatHex(Files.readAllBytes(folder.segments().get(0))))
                    .isEqualTo(
                            "00000019ffffffe6211ccf4f020572756c657308757073747265616d020001020000000000" // header
                                    + "000000054438873c4cf65fbd0002010100" // begin
                                    + "0000001879fa7ea9be2437b401100473686f700174010163100000003f00000100080100" // rows
                                    + "00000001a050abaa678c474d05" // commit
                            );
        }
    }

    @Test
    void theTypesOfColumnsKeepTheirNumbers() {
        assertThat(Arrays.toString(ColumnType.values()))
                .startsWith(
                        "[TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, BIT, YEAR, DATE, TIME, DATETIME, TIMESTAMP, CHAR, VARCHAR, BLOB, ENUM, SET, JSON, GEOMETRY");
    }

    @Test
    void aNewerVersionIsRefusedAndLeftAlone() throws IOException {
        try (RelayFolder folder = new RelayFolder()) {
            folder.writeRecords(List.of(new byte[] {SegmentFormat.VERSION + 1, 42}));

            assertThatThrownBy(() -> folder.open(0))
                    .isInstanceOf(DrainerException.class)
                    .hasMessageContainingAll("RELAY_UNUSABLE", "format version 3", "newer release");
            assertThat(folder.segments()).hasSize(1);
        }
    }

    /** The checksums are made to fit, or no mutation would get as far as the decoders. */
    @Property(tries = 300, seed = "1", edgeCases = EdgeCasesMode.NONE)
    void aMutatedRecordIsReadOrRefusedCleanly(@ForAll("streams") Entries.ChangeStream stream, @ForAll long seed)
            throws IOException {
        Random random = new Random(seed);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        List<byte[]> sound = payloads(stream);
        try (RelayFolder folder = new RelayFolder()) {
            for (int round = 0; round < 20; round++) {
                List<byte[]> payloads = new ArrayList<>(sound);
                int victim = random.nextInt(payloads.size());
                payloads.set(victim, mutate(payloads.get(victim), random));
                folder.writeRecords(payloads);
                long allocated = threads.getCurrentThreadAllocatedBytes();
                // A RelayDamagedException must not come: the applier would repair the log and retry, for ever.
                try (RelayLog log = new RelayLog(folder.path, RULES, NO_CAP, stream.start())) {
                    assertThat(readAll(log, stream.start()).size()).isLessThan(payloads.size());
                } catch (DrainerException e) {
                    assertThat(e.code()).isEqualTo(ErrorCode.RELAY_UNUSABLE);
                }
                assertThat(threads.getCurrentThreadAllocatedBytes() - allocated).isLessThan(32 << 20);
            }
        }
    }

    private static List<byte[]> payloads(Entries.ChangeStream stream) {
        Encoder header = new Encoder();
        SegmentFormat.writeHeader(header, new SegmentFormat.Header(RULES, stream.start()));
        List<byte[]> payloads = Lists.newArrayList(header.toArray());
        for (Entry entry : stream.entries()) {
            Encoder record = new Encoder();
            new EntryCodec().write(record, entry);
            payloads.add(record.toArray());
        }
        return payloads;
    }

    private static byte[] mutate(byte[] payload, Random random) {
        int at = random.nextInt(payload.length);
        byte[] replacement = switch (random.nextInt(4)) {
            case 0 -> new byte[] {(byte) random.nextInt(12)};
            case 1 -> new byte[] {(byte) random.nextInt()};
            case 2 -> new byte[] {-1, -1, -1, -1, 3}; // a length of a thousand million
            default -> new byte[0];
        };
        int resume = random.nextInt(8) == 0 ? payload.length : at + 1;
        return Bytes.concat(
                Arrays.copyOf(payload, at), replacement, Arrays.copyOfRange(payload, resume, payload.length));
    }
}
