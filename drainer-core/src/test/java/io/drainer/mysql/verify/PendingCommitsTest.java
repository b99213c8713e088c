package io.drainer.mysql.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.spi.verify.Unsettled;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class PendingCommitsTest {

    @Test
    void aBusyUpstreamIsAwaitedUntilTheCommitsAlreadyLoggedHaveEnded() {
        Iterator<PendingCommits> status = List.of(
                        new PendingCommits(1, 7), new PendingCommits(1, 8), new PendingCommits(1, 9))
                .iterator();

        PendingCommits.await(status::next, () -> true);

        assertThat(status).isExhausted();
    }

    @Test
    void aCommitThatStallsIsADoubtAndNoDifference() {
        assertThatThrownBy(() -> PendingCommits.await(() -> new PendingCommits(1, 7), () -> false))
                .isInstanceOf(Unsettled.class)
                .hasMessageContaining("semi-synchronous");
    }
}
