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

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.OutageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever befalls the files, only a beginning of the true stream is read, and the rest can be received again. */
class RelayFaultsTest {
    private final RelayFolder folder = new RelayFolder(1 << 16);

    @AfterEach
    void discardDisk() throws IOException {
        folder.close();
    }

    /** Transactions 1 to 6, two in each segment. */
    private List<Path> writeThreeSegments() throws IOException {
        try (RelayLog log = folder.open(0)) {
            IntStream.of(1, 3, 5).forEach(first -> receive(log, transactions(first, first + 1)));
        }
        return folder.segments();
    }

    /** Returns how many transactions the log had kept. */
    private int assertMendsItself(RelayLog log) {
        int kept = (int) ((CommitTimestamp) log.end().position()).value();
        assertThat(readAll(log, after(0))).isEqualTo(transactions(1, kept));
        receive(log, transactions(kept + 1, 7));
        assertThat(readAll(log, after(0))).isEqualTo(transactions(1, 7));
        log.close();
        RelayLog reopened = folder.open(0);
        assertThat(readAll(reopened, after(0))).isEqualTo(transactions(1, 7));
        assertThat(reopened.damage()).isEmpty();
        return kept;
    }

    private Map<Path, byte[]> content() throws IOException {
        Map<Path, byte[]> files = new TreeMap<>();
        for (Path file : folder.segments()) {
            files.put(file, Files.readAllBytes(file));
        }
        return files;
    }

    private void restore(Map<Path, byte[]> files) throws IOException {
        for (Path file : folder.segments()) {
            Files.delete(file);
        }
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }
    }

    @Test
    void aTailTornAtAnyByteLosesOnlyItsTransactionAndIsNoDamage() throws IOException {
        Path last = writeThreeSegments().get(2);
        Map<Path, byte[]> sound = content();
        List<Integer> kept = new ArrayList<>();
        for (int length = 0; length <= sound.get(last).length; length++) {
            restore(sound);
            Files.write(last, Arrays.copyOf(sound.get(last), length));
            RelayLog log = folder.open(0);
            assertThat(log.damage()).isEmpty();
            kept.add(assertMendsItself(log));
        }
        assertThat(kept).isSorted().containsOnly(4, 5, 6).endsWith(5, 6);
    }

    @Test
    void aFlippedBitAnywhereIsReportedAndNothingAfterItIsRead() throws IOException {
        List<Path> segments = writeThreeSegments();
        Map<Path, byte[]> sound = content();
        for (int index = 0; index < segments.size(); index++) {
            Path file = segments.get(index);
            for (int at = 0; at < sound.get(file).length; at++) {
                restore(sound);
                byte[] damaged = sound.get(file).clone();
                damaged[at] = (byte) (damaged[at] ^ (1 << (at % 8)));
                Files.write(file, damaged);
                RelayLog log = folder.open(0);
                assertThat(log.damage().orElseThrow()).contains(file.toString());
                assertThat(assertMendsItself(log)).isBetween(2 * index, 2 * index + 1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aMissingSegmentIsReportedAndMayBePutBack(int index) throws IOException {
        List<Path> segments = writeThreeSegments();
        byte[] missing = Files.readAllBytes(segments.get(index));
        Files.delete(segments.get(index));
        assertThat(folder.open(0).damage().orElseThrow()).contains("before " + segments.get(index + 1), "missing");

        Files.write(segments.get(index), missing);
        assertThat(folder.open(0).end()).isEqualTo(after(6));

        Files.delete(segments.get(index));
        assertThat(assertMendsItself(folder.open(0))).isEqualTo(2 * index);
    }

    @Test
    void damageUnderARunningNodeEndsReaderAndAppenderUntilTheRepair() throws IOException {
        RelayLog log = folder.open(0);
        receive(log, transactions(1, 2));
        RelayAppender appender = receive(log, transactions(3, 4));
        Files.delete(folder.segments().get(1));

        assertThatThrownBy(() -> readAll(log, after(0))).isInstanceOf(RelayDamagedException.class);
        log.repair(after(0));
        transactions(5, 5).forEach(appender::write);
        assertThatThrownBy(appender::flush).isInstanceOf(OutageException.class);
        assertThat(assertMendsItself(log)).isEqualTo(2);
    }

    @Test
    void aCheckpointThatHasMovedOnUnseenIsFoundWithoutDisturbingTheReceiver() {
        RelayLog log = folder.open(0);
        RelayAppender appender = receive(log, transactions(1, 4));

        assertThat(readAll(log, after(2))).isEqualTo(transactions(3, 4));
        transactions(5, 5).forEach(appender::write);
        appender.flush();
        assertThat(readAll(log, after(2))).isEqualTo(transactions(3, 5));
        assertThat(readAll(log, after(1))).as("from a restored downstream").isEqualTo(transactions(2, 5));
    }

    @Test
    void aStaleLogGivesOnlyWhatFollowsTheCheckpoint() throws IOException {
        writeThreeSegments();
        assertThat(readAll(folder.open(3), after(3))).isEqualTo(transactions(4, 6));

        RelayLog overtaken = folder.open(9);
        assertThat(readAll(overtaken, after(9))).isEmpty();
        assertThat(overtaken.damage()).isEmpty();
        receive(overtaken, transactions(10, 10));
        assertThat(folder.segments()).hasSize(1);
    }

    @Test
    void theLogOfAnotherUpstreamOrHistoryIsNeverRead() throws IOException {
        writeThreeSegments();
        Position position = after(2).position();
        for (Progress checkpoint : List.of(
                after(2).after(new Entry.Bind("another")),
                after(2).after(new Entry.Begin(new TransactionId(position, 99, 0))),
                Progress.at("", position))) {
            RelayLog log = new RelayLog(folder.path, RULES, NO_CAP, checkpoint);
            assertThat(readAll(log, checkpoint)).isEmpty();
            assertThat(log.end()).isEqualTo(checkpoint);
        }
    }

    @Test
    void aLogOfOtherFiltersIsReportedAndKeptUntilSomethingNewIsReceived() throws IOException {
        writeThreeSegments();
        assertThat(RelayScan.of(folder.path, "other", after(6)).damage())
                .as("with nothing left to apply")
                .isEmpty();
        RelayLog log = new RelayLog(folder.path, "other", NO_CAP, after(1));
        assertThat(readAll(log, after(1))).isEmpty();
        assertThat(log.damage().orElseThrow()).contains("other filters");
        log.append().flush();
        assertThat(folder.open(1).end()).isEqualTo(after(6));

        receive(log, transactions(2, 2));
        assertThat(folder.segments()).hasSize(1);
    }

    @Test
    void whatAThawedOwnerAddsDoesNotCutOffItsSuccessor() {
        RelayAppender frozen = receive(folder.open(0), transactions(1, 2));
        receive(folder.open(0), transactions(3, 6));
        transactions(3, 4).forEach(frozen::write);
        frozen.flush();

        assertThat(assertMendsItself(folder.open(0))).isEqualTo(6);
    }

    @Test
    void aFullDiskIsAnOutageUntilThereIsRoom() throws IOException {
        RelayLog log = folder.open(0);
        RelayAppender appender = receive(log, transactions(1, 2));
        Path ballast = Files.write(folder.path.resolve("ballast"), new byte[60 << 10]);
        List.of(begin(3), rows(8 << 10), new Entry.Commit()).forEach(appender::write);

        assertThatThrownBy(appender::flush)
                .isInstanceOf(OutageException.class)
                .hasMessageContainingAll("/relay", "disk space");
        assertThatThrownBy(log::append).isInstanceOf(OutageException.class).hasMessageContaining("bytes free");
        assertThat(readAll(log, after(0))).isEqualTo(transactions(1, 2));
        Files.delete(ballast);
        assertThatThrownBy(appender::flush).isInstanceOf(OutageException.class);
        assertThat(assertMendsItself(log)).isEqualTo(2);
    }

    @Test
    void theCapHoldsTheReceiverOnlyWhileThereIsSomethingToApply() throws IOException {
        RelayLog crashed = folder.open(0);
        receive(crashed, transactions(1, 1));
        receive(crashed, List.of(begin(2), rows(2000)));
        RelayLog log = new RelayLog(folder.path, RULES, 1000, after(0));
        receive(log, List.of(begin(2), rows(2000)));
        assertThat(log.hasRoom()).isFalse();

        try (RelayReader reader = log.read(after(0))) {
            transactions(1, 1).forEach(entry -> assertThat(reader.next()).isEqualTo(entry));
            log.release(reader.progress(), reader.place());
        }
        assertThat(log.hasRoom()).isTrue();
        assertThat(folder.segments()).as("the applied one is gone").hasSize(1);
    }
}
