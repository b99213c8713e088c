package io.drainer.engine.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.relay.RelayLog;
import io.drainer.relay.RelayReader;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.spi.TableSink;
import io.drainer.state.Skips;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The upstream has three transactions, of which the second cannot be received and is to be skipped. A commit timestamp
 * covers all earlier ones, so passing over the second while the relay log lacks the first would lose that for good.
 */
class ReceiverTest {
    private static final int DISK_BYTES = 1 << 16;
    private static final Progress START = Progress.at("upstream", new CommitTimestamp(0));
    private static final Position BROKEN = new CommitTimestamp(2);

    private final FileSystem disk = Jimfs.newFileSystem(Configuration.unix().toBuilder()
            .setBlockSize(512)
            .setMaxSize(DISK_BYTES)
            .build());
    private final Path folder = disk.getPath("/relay");
    private final RelayLog relay = new RelayLog(folder, "rules", 1 << 30, START);
    private final Receiver receiver = new Receiver(
            parts(Ticker.systemTicker()),
            new UpstreamParts(new Upstream(), Optional.empty(), start -> {}),
            relay,
            new Skips(Map.of(BROKEN, Instant.EPOCH)),
            incarnation -> {});
    private Runnable onDisconnect = () -> {};

    @AfterEach
    void discardDisk() throws IOException {
        disk.close();
    }

    @Test
    void aSkipWaitsWhileWhatPrecedesItCannotBeFlushed() throws IOException {
        Path ballast = Files.write(disk.getPath("/ballast"), new byte[DISK_BYTES]);
        // The room is back just in time for the skip to be written.
        onDisconnect = () -> onDisk(() -> Files.deleteIfExists(ballast));

        assertThatThrownBy(receiver::step).isInstanceOf(OutageException.class);

        assertOnlyTheSecondIsLeftOut();
    }

    @Test
    void aSkipWaitsIfARepairHasCutOffWhatPrecedesIt() {
        onDisconnect = () -> {
            onDisconnect = () -> {};
            onDisk(() -> {
                try (var segments = Files.list(folder)) {
                    Files.delete(segments.findFirst().orElseThrow());
                }
            });
            relay.repair(START);
        };

        var unused = receiver.step();

        assertOnlyTheSecondIsLeftOut();
    }

    private void assertOnlyTheSecondIsLeftOut() {
        assertThat(relay.end()).isEqualTo(START);
        assertThat(receiver.step()).isEqualTo(Receiver.Result.RECEIVED);
        assertThat(receiver.step()).isEqualTo(Receiver.Result.CAUGHT_UP);
        List<Entry> entries = new ArrayList<>();
        try (RelayReader reader = relay.read(START)) {
            for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
                entries.add(entry);
            }
        }
        assertThat(entries)
                .containsExactly(begin(1), new Entry.Commit(), new Entry.Advance(BROKEN), begin(3), new Entry.Commit());
    }

    private static Entry begin(long number) {
        return new Entry.Begin(new TransactionId(new CommitTimestamp(number), number, 0));
    }

    private interface DiskAction {
        void run() throws IOException;
    }

    private static void onDisk(DiskAction action) {
        try {
            action.run();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** Only those that a receiver uses. */
    static NodeParts parts(Ticker ticker) {
        return new NodeParts(
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                new Filter(FilterSettings.EVERYTHING, new MySqlDialect()),
                Reflection.newProxy(TableSink.class, (sink, method, arguments) -> Optional.empty()),
                false,
                null,
                0,
                null,
                ticker,
                null);
    }

    private final class Upstream implements Source {
        @Override
        public String location() {
            return "the upstream";
        }

        @Override
        public Progress configuredStart() {
            return START;
        }

        @Override
        public Position head(Position like) {
            return new CommitTimestamp(3);
        }

        @Override
        public Optional<List<TableName>> tables() {
            return Optional.of(List.of());
        }

        @Override
        public Optional<String> id() {
            return Optional.empty();
        }

        @Override
        public void requireContinues(Progress from) {}

        @Override
        public SourceStream open(Progress from, Predicate<TableName> wanted) {
            return new SourceStream() {
                @Override
                public boolean poll(EntryOutput output) {
                    for (long number = ((CommitTimestamp) from.position()).value() + 1; number <= 3; number++) {
                        output.write(begin(number));
                        if (BROKEN.equals(new CommitTimestamp(number))) {
                            throw new DrainerException(ErrorCode.UNDECODABLE_EVENT, "it is damaged", "skip it")
                                    .in(BROKEN);
                        }
                        output.write(new Entry.Commit());
                    }
                    return true;
                }

                @Override
                public boolean hidesCascades() {
                    return false;
                }

                @Override
                public void close() {
                    onDisconnect.run();
                }
            };
        }
    }
}
