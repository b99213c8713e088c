package io.drainer.relay;

import static io.drainer.relay.RelayFolder.RULES;
import static io.drainer.relay.RelayFolder.after;
import static io.drainer.relay.RelayFolder.readAll;
import static io.drainer.relay.RelayFolder.receive;
import static io.drainer.relay.RelayFolder.transactions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.error.OutageException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A relay log whose syncs and deletions wait until the test lets them run. Its segments end after a few transactions. */
class DiskWorkTest {
    private final RelayFolder folder = new RelayFolder();
    private final RelayLog log = new RelayLog(folder.path, RULES, 1000, after(0));
    private final Queue<Runnable> waiting = new ArrayDeque<>();

    @BeforeEach
    void holdDiskWorkBack() {
        log.runDiskWorkOn(waiting::add);
    }

    @AfterEach
    void discardDisk() throws IOException {
        log.close();
        folder.close();
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aSyncThatHangsHoldsUpNeitherAppendingNorReadingNorReleasing() throws IOException {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        CompletableFuture<Void> ended = new CompletableFuture<>();
        assertThat(log.diskWork.offerSync(() -> {
                    begun.complete(null);
                    ended.join();
                }))
                .isTrue();
        new Thread(waiting.remove()).start();
        begun.join();
        try {
            RelayAppender appender = receive(log, transactions(1, 10));
            appender.syncSoon();
            transactions(11, 20).forEach(appender::write);
            appender.flush();

            assertThat(readAll(log, after(0))).isEqualTo(transactions(1, 20));
            assertThat(readAll(log, after(15))).isEqualTo(transactions(16, 20));
            assertThat(folder.segments()).hasSizeGreaterThan(2);
        } finally {
            ended.complete(null);
        }
    }

    @Test
    void whatIsFlushedWhileOneSyncIsUnderWayGetsTheNext() {
        RelayAppender appender = receive(log, transactions(1, 1));
        runDiskWork();
        appender.syncSoon();
        transactions(2, 2).forEach(appender::write);
        appender.flush();
        appender.syncSoon();
        assertThat(waiting).hasSize(1);

        runDiskWork();
        appender.syncSoon();
        assertThat(waiting).hasSize(1);

        runDiskWork();
        appender.syncSoon();
        assertThat(waiting).isEmpty();
    }

    @Test
    void aSyncThatFailsSpendsTheAppenderAndAnotherGoesOn() {
        RelayAppender appender = receive(log, transactions(1, 1));
        failASync();

        transactions(2, 2).forEach(appender::write);
        assertThatThrownBy(appender::flush).isInstanceOf(OutageException.class).hasMessageContaining("I/O error");
        assertThatThrownBy(appender::flush).hasMessageContaining("I/O error");
        assertThat(log.end()).isEqualTo(after(1));

        receive(log, transactions(2, 3));
        assertThat(readAll(log, after(0))).isEqualTo(transactions(1, 3));
    }

    @Test
    void theFailureOfASyncOutlivesItsAppender() {
        receive(log, transactions(1, 1));
        failASync();

        assertThatThrownBy(log.append()::flush).hasMessageContaining("I/O error");
    }

    @Test
    void appliedSegmentsCountAgainstTheCapUntilTheyAreDeleted() throws IOException {
        receive(log, transactions(1, 20));
        int segments = folder.segments().size();
        log.read(after(19)).close();
        assertThat(folder.segments()).hasSize(segments);
        assertThat(log.hasRoom()).isFalse();

        runDiskWork();

        assertThat(folder.segments()).hasSize(1);
        assertThat(log.hasRoom()).isTrue();
    }

    @Test
    void aCheckpointThatGoesBackDoesNotRelyOnSegmentsThatAreAboutToBeDeleted() {
        receive(log, transactions(1, 20));
        log.read(after(19)).close();

        log.repair(after(0));
        runDiskWork();

        assertThat(log.end()).isEqualTo(after(0));
    }

    private void failASync() {
        assertThat(log.diskWork.offerSync(() -> {
                    throw new IOException("I/O error");
                }))
                .isTrue();
        runDiskWork();
    }

    private void runDiskWork() {
        while (!waiting.isEmpty()) {
            waiting.remove().run();
        }
    }
}
