package io.drainer.engine.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.engine.check.Prechecks;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.relay.RelayLog;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.state.Skips;
import io.drainer.state.StartPoint;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each step takes a second and brings one transaction. The periodic work waits until the test lets it run. */
class ReceiverUpkeepTest {
    private final FileSystem disk = Jimfs.newFileSystem(Configuration.unix());
    private final RelayLog relay =
            new RelayLog(disk.getPath("/relay"), "rules", 1 << 30, Progress.at("upstream", new CommitTimestamp(0)));
    private final Receiver receiver = new Receiver(
            parts(), new UpstreamParts(source(), Optional.empty(), new Checks()), relay, Skips.NONE, id -> {});
    private final Queue<Runnable> diskWork = new ArrayDeque<>();
    private final Queue<Runnable> rechecks = new ArrayDeque<>();
    private final List<String> checksMade = new ArrayList<>();
    private Runnable onRecheck = () -> {};
    private Runnable onPoll = () -> {};
    private long seconds;

    @BeforeEach
    void holdPeriodicWorkBack() {
        relay.runDiskWorkOn(diskWork::add);
        receiver.recheckOn(rechecks::add);
    }

    @AfterEach
    void discardDisk() throws IOException {
        disk.close();
    }

    @Test
    void receivingGoesOnWhileASyncAndACheckAreUnderWayAndNeitherPilesUp() {
        step(5);

        assertThat(relay.end().position()).isEqualTo(new CommitTimestamp(5));
        assertThat(diskWork).as("the syncs of the folder and of the segment").hasSize(2);
        assertThat(rechecks).hasSize(1);

        rechecks.remove().run();
        step(1);
        assertThat(rechecks).hasSize(1);
    }

    @Test
    void nothingIsHandedOnOnceACheckHasFailed() {
        step(2);
        DrainerException refusal = refuseRecheck();
        rechecks.remove().run();

        assertThatThrownBy(receiver::step).isSameAs(refusal);
        assertThat(relay.end().position()).isEqualTo(new CommitTimestamp(2));
    }

    @Test
    void aCheckThatFailsWhileTheConnectionIsLostIsNotForgotten() {
        loseConnectionDuringARecheck();
        DrainerException refusal = refuseRecheck();
        rechecks.remove().run();

        assertThatThrownBy(receiver::step).isSameAs(refusal);
    }

    @Test
    void aCheckThatEndsWithTheConnectionIsMadeAgainBeforeTheNextOne() {
        loseConnectionDuringARecheck();
        onRecheck = ReceiverUpkeepTest::loseConnection;
        rechecks.remove().run();

        step(1);

        assertThat(checksMade).containsExactly("at a connection", "periodic", "at a connection");
        assertThat(relay.end().position()).isEqualTo(new CommitTimestamp(2));
    }

    private void loseConnectionDuringARecheck() {
        step(1);
        onPoll = ReceiverUpkeepTest::loseConnection;
        assertThatThrownBy(receiver::step).isInstanceOf(OutageException.class);
        onPoll = () -> {};
    }

    private static void loseConnection() {
        throw new OutageException("the upstream has gone", null);
    }

    private DrainerException refuseRecheck() {
        DrainerException refusal =
                new DrainerException(ErrorCode.CHECK_FAILED, "it is a replica now", "log its updates");
        onRecheck = () -> {
            throw refusal;
        };
        return refusal;
    }

    private void step(int times) {
        for (int step = 0; step < times; step++) {
            assertThat(receiver.step()).isEqualTo(Receiver.Result.CAUGHT_UP);
        }
    }

    private NodeParts parts() {
        return ReceiverTest.parts(new Ticker() {
            @Override
            public long read() {
                return Duration.ofSeconds(seconds).toNanos();
            }
        });
    }

    /** It passes the position check, and all else that is asked of it is a stream. */
    private Source source() {
        return Reflection.newProxy(Source.class, (source, method, arguments) -> switch (method.getName()) {
            case "open" -> new Transactions();
            case "location" -> "the upstream";
            default -> null;
        });
    }

    private final class Transactions implements SourceStream {
        @Override
        public boolean poll(EntryOutput output) {
            seconds++;
            onPoll.run();
            long number = ((CommitTimestamp) relay.end().position()).value() + 1;
            output.write(new Entry.Begin(new TransactionId(new CommitTimestamp(number), number, 0)));
            output.write(new Entry.Commit());
            return true;
        }

        @Override
        public boolean hidesCascades() {
            return false;
        }

        @Override
        public void close() {}
    }

    private final class Checks implements Prechecks {
        @Override
        public void require(StartPoint start) {}

        @Override
        public void requireStill(boolean reconnected) {
            checksMade.add(reconnected ? "at a connection" : "periodic");
            if (!reconnected) {
                onRecheck.run();
            }
        }
    }
}
