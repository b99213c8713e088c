package io.drainer.tidb.row;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;

/** The fault for bytes that TiDB cannot have written. */
final class Malformed {
    private Malformed() {}

    static DrainerException because(String problem) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                problem,
                "look for damage in the Pump's log; to go on without this transaction, add its commit ts to"
                        + " ignore-txn-commit-ts and mend its rows by hand");
    }

    static void unless(boolean sound, String problem) {
        if (!sound) {
            throw because(problem);
        }
    }
}
