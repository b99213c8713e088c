package io.drainer.engine.apply;

import io.drainer.model.error.DrainerException;
import io.drainer.relay.RelayOffset;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the guilty transaction of a failed batch, so that all before it is applied and the message can name its row.
 * The batch is halved until one transaction is left, which is then sent row by row. If that works, only the batching was
 * at fault, say by exceeding the downstream's size limit, and the node carries on.
 */
final class FailureSearch {
    private static final Logger LOG = LoggerFactory.getLogger(FailureSearch.class);

    /** A batch failed, and was rolled back. */
    static final class BatchFailure extends RuntimeException {
        private final transient Batch batch;
        private final DrainerException reason;

        BatchFailure(Batch batch, DrainerException reason) {
            super(reason);
            this.batch = batch;
            this.reason = reason;
        }
    }

    private final Set<RelayOffset> rowByRow = new HashSet<>();
    private int maxUnits = Integer.MAX_VALUE;
    private @Nullable RelayOffset suspectsEnd;

    /** How many units the next batch, which starts at {@code place}, may hold. */
    int maxUnits(RelayOffset place) {
        if (suspectsEnd != null && place.compareTo(suspectsEnd) >= 0) {
            suspectsEnd = null;
            maxUnits = Integer.MAX_VALUE;
        }
        return maxUnits;
    }

    /** A non-transactional write cannot be tried twice, so it is sent row by row from the start. */
    boolean oneByOne(Batch batch) {
        return !batch.transactional || rowByRow.contains(batch.place);
    }

    /** Narrows the search, or throws the fault if it is over. */
    void narrow(BatchFailure failure) {
        Batch batch = failure.batch;
        if (batch.units == 1 && (oneByOne(batch) || batch.rows.isEmpty())) {
            throw failure.reason.in(batch.transaction());
        }
        if (suspectsEnd == null) {
            LOG.info("A batch failed with {}. Retrying it in smaller parts.", failure.reason.code());
        }
        if (batch.units == 1) {
            rowByRow.add(batch.place);
        }
        maxUnits = Math.max(1, batch.units / 2);
        suspectsEnd = batch.place;
    }
}
