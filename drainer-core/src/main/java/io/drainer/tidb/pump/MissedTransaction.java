package io.drainer.tidb.pump;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;

/** A Pump has sent a transaction that the merged stream had already passed. */
public final class MissedTransaction extends RuntimeException {
    private final String sender;
    private final long commitTs;

    public MissedTransaction(String sender, long commitTs) {
        this.sender = sender;
        this.commitTs = commitTs;
    }

    public long commitTs() {
        return commitTs;
    }

    public DrainerException refusal() {
        return new DrainerException(
                ErrorCode.POSITION_PURGED,
                "%s sent the transaction with commit ts %d after the stream had passed it, so it is missing downstream, and later ones of that Pump may be"
                        .formatted(sender, commitTs),
                "see that Pumps can reach this drainer's advertise-addr; then copy the tables again and use 'drainer checkpoint set', or mend them by hand and add %d to ignore-txn-commit-ts"
                        .formatted(commitTs));
    }
}
