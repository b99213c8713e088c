package io.drainer.spi.check;

import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.state.Claims;
import io.drainer.state.ResumeState;
import io.drainer.state.StartPoint;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a run would begin with, as far as it decides what the checks demand.
 *
 * @param start null if it could not be found, most likely for want of privileges
 * @param ranHere whether the node's folder shows an earlier run
 * @param copiesAtFirstStart whether the node is configured to begin with a copy
 * @param filterDigest that of the present filter
 * @param claimName gives one spelling to all names that the downstream takes for one table
 * @param forRun false for the check command
 */
public record Startup(
        NodeId node,
        CheckpointStore store,
        @Nullable StartPoint start,
        boolean ranHere,
        boolean copiesAtFirstStart,
        String filterDigest,
        UnaryOperator<TableName> claimName,
        boolean forRun) {
    public boolean isFirst() {
        return start == null ? !ranHere : start.origin() == StartPoint.Origin.CONFIG;
    }

    public boolean isFirstCopy() {
        return isFirst() && copiesAtFirstStart;
    }

    /** Whether the node last ran under another filter, so that it copies the tables which it finds to have joined. */
    public boolean changesFilter() {
        return start != null
                && !isFirst()
                && store.checkpoint(node)
                        .map(stored -> ResumeState.of(node, stored).copy().filter())
                        .filter(digest -> !digest.equals(filterDigest))
                        .isPresent();
    }

    /** Whether anything at all is still to be copied. */
    public boolean copies() {
        return isFirstCopy()
                || (start != null && !start.state().copy().pending().isEmpty());
    }

    /** Whether a copy is still to fill this downstream table; for an empty table name, this whole database. */
    public boolean awaitsCopy(TableName target) {
        // A database in which the account sees nothing is not among the pending, and would be left out in silence.
        if (start == null || (target.table().isEmpty() && isFirstCopy())) {
            return isFirstCopy();
        }
        Set<TableName> pending = start.state().copy().pending();
        return !pending.isEmpty() && pending.contains(claimName.apply(target));
    }

    /** Whether the node may meet tables that no earlier run has checked. */
    public boolean meetsNewTables() {
        return isFirst() || changesFilter();
    }

    public Set<TableName> claims() {
        return Claims.heldBy(store, node);
    }

    /**
     * Whether to foresee a stop at DDL in the backlog. A node that has run does better to go on up to such a statement, and
     * to receive meanwhile; and the user may have chosen to skip it.
     */
    public boolean looksAhead() {
        return isFirst()
                || (!forRun
                        && start != null
                        && start.state().skips().asked().keySet().stream()
                                .allMatch(start.state().progress().position()::covers));
    }

    /** The verdict on what will stop the node once it gets there. One that has run may go on up to that point. */
    public Verdict foreseen(String message, String fix) {
        return looksAhead() ? Verdict.fail(message, fix) : unproven(message, fix);
    }

    /**
     * The verdict on a cause of silent differences that can be neither found nor ruled out. Nobody should begin to rely on
     * such a setup unawares. But a node that has run is not stopped on suspicion, since its binlogs may be purged meanwhile.
     */
    public Verdict unproven(String message, String fix) {
        // An adopted checkpoint, or one that was set by hand, comes before the first run.
        boolean begins = meetsNewTables() || (!ranHere && claims().isEmpty());
        return begins ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }
}
