package io.drainer.engine.node.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Faults;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.SqlFailure;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class FaultsTest {
    private final OutOfMemoryError exhausted = new OutOfMemoryError("Java heap space");

    @Test
    void aFullHeapIsBlamedOnNoServerHoweverItWasWrapped() {
        SQLException fromTheDriver = new SQLException("Java heap space", "HY001", exhausted);
        for (Throwable failure : List.of(
                exhausted,
                new CompletionException(exhausted),
                new SqlFailure(fromTheDriver).toException("the downstream"),
                new StoreException.Unusable("the store cannot be used", fromTheDriver))) {
            DrainerException reason = Faults.explain(failure);

            assertThat(reason.code()).isEqualTo(ErrorCode.INTERNAL);
            assertThat(reason).hasMessageContainingAll("out of memory", "-Xmx");
        }
    }

    @Test
    void aFullHeapIsNotWaitedOut() {
        OutageException broken = new OutageException("the link broke", exhausted);

        assertThatThrownBy(() -> new Outage(Ticker.systemTicker(), null).failed(broken))
                .isSameAs(broken);
    }

    @Test
    void aLargerHeapIsNotAdvisedForALackOfThreads() {
        assertThat(Faults.explain(new OutOfMemoryError("unable to create native thread")))
                .hasMessageContaining("native thread")
                .hasMessageNotContaining("-Xmx");
    }
}
