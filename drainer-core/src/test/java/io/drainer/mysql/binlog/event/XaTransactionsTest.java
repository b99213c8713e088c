package io.drainer.mysql.binlog.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A commit whose XA PREPARE was not logged must not get the rows that its XID stood for at the start. */
class XaTransactionsTest extends MadeUpBinlog {
    private static final String XA = "X'61',X'',1";
    private static final Progress START = Progress.at("", new BinlogOffset("binlog.000007", 900));
    private static final TransactionId EARLIER = new TransactionId(new BinlogOffset("binlog.000007", 500), 1, 300);

    private final List<TransactionId> fetched = new ArrayList<>();

    @Test
    void oneThatASearchFindsCommitsOnce() {
        XaTransactions xa = new XaTransactions(START, this);
        xa.commit(XA, event -> {});

        assertCommitStops(xa);
        assertThat(fetched).containsExactly(EARLIER);
    }

    @Test
    void oneThatTheCheckpointNamesCommitsOnce() {
        XaTransactions xa =
                new XaTransactions(new Progress("", START.position(), null, Map.of(XA, EARLIER), null), this);
        xa.commit(XA, event -> {});

        assertCommitStops(xa);
        assertThat(fetched).containsExactly(EARLIER);
    }

    @Test
    void oneThatWasRolledBackNeverCommits() {
        XaTransactions xa = new XaTransactions(START, this);
        xa.rollBack(XA);

        assertCommitStops(xa);
        assertThat(fetched).isEmpty();
    }

    private static void assertCommitStops(XaTransactions xa) {
        assertThatThrownBy(() -> xa.commit(XA, event -> {}))
                .isInstanceOf(DrainerException.class)
                .hasMessageContaining("its XA PREPARE was not logged");
    }

    @Override
    public Map<String, TransactionId> findPrepared(String xid, Position at) {
        return Map.of(XA, EARLIER);
    }

    @Override
    public void fetchAgain(TransactionId transaction, Consumer<Event> events) {
        fetched.add(transaction);
    }
}
