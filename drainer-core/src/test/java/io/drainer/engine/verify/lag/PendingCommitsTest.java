package io.drainer.engine.verify.lag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class PendingCommitsTest {
    /** With no time to wait, it never asks for the node. */
    private final Patience patience = new Patience(null, Duration.ZERO);

    @Test
    void aBusyUpstreamIsAwaitedUntilTheCommitsAlreadyLoggedHaveEnded() {
        Iterator<PendingCommits> status = List.of(
                        new PendingCommits(1, 7), new PendingCommits(1, 8), new PendingCommits(1, 9))
                .iterator();

        PendingCommits.await(status::next, patience);

        assertThat(status).isExhausted();
    }

    @Test
    void aCommitThatStallsIsADoubtAndNoDifference() {
        assertThatThrownBy(() -> PendingCommits.await(() -> new PendingCommits(1, 7), patience))
                .isInstanceOf(Unsettled.class)
                .hasMessageContaining("semi-synchronous");
    }
}
