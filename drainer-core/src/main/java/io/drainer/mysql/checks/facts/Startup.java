package io.drainer.mysql.checks.facts;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.NodeParts;
import io.drainer.spi.Verdict;
import io.drainer.state.Claims;
import io.drainer.state.CopyState;
import io.drainer.state.ResumeState;
import io.drainer.state.StartPoint;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a run would begin with, as far as it decides what the checks demand. */
public final class Startup {
    private static final Duration SEARCH_FOR_A_RUN = Duration.ofSeconds(1);
    /** Much longer, so that a run is not refused for what the report before it could not find. */
    private static final Duration SEARCH_FOR_A_REPORT = Duration.ofSeconds(10);

    private final NodeParts node;
    private final @Nullable StartPoint start;
    private final boolean reports;

    /**
     * The start is null if it could not be found, most likely for want of privileges.
     *
     * @param reports whether this is for the check command, and not for a run
     */
    public Startup(NodeParts node, @Nullable StartPoint start, boolean reports) {
        this.node = node;
        this.start = start;
        this.reports = reports;
    }

    public boolean isFirst() {
        return start == null ? !node.folder().showsAnEarlierRun() : start.origin() == StartPoint.Origin.CONFIG;
    }

    public boolean isFirstCopy() {
        return isFirst() && node.copiesAtFirstStart();
    }

    /** Whether the node last ran under another filter, so that it copies the tables which it finds to have joined. */
    public boolean changesFilter() {
        return start != null
                && !isFirst()
                && node.store()
                        .checkpoint(node.id())
                        .map(stored -> ResumeState.of(node.id(), stored).copy().filter())
                        .filter(digest -> !digest.equals(node.filter().digest()))
                        .isPresent();
    }

    /** Whether anything at all is still to be copied. */
    public boolean copies() {
        return isFirstCopy()
                || (start != null && !start.state().copy().pending().isEmpty());
    }

    /** Whether a copy is still to create a table downstream; for an empty table name, a whole database. */
    public boolean awaitsCopy(TableName upstreamName) {
        boolean database = upstreamName.table().isEmpty();
        // A database in which the account sees nothing is not among the pending, and would be left out in silence.
        if (start == null || (database && isFirstCopy())) {
            return isFirstCopy();
        }
        Set<TableName> pending = start.state().copy().pending();
        TableName target = database
                ? CopyState.database(node.filter().routeDatabase(upstreamName.schema()))
                : node.filter().route(upstreamName);
        return !pending.isEmpty() && pending.contains(node.sink().claimName(target));
    }

    /** Whether the copy fills a table that it finds downstream, and does not replace it. */
    public boolean keeps(TableName target) {
        return start == null || start.state().copy().kept().contains(node.sink().claimName(target));
    }

    /**
     * Whether to foresee a stop at DDL in the backlog. A node that has run does better to go on up to such a statement, and
     * to receive meanwhile; and the user may have chosen to skip it.
     */
    public boolean looksAhead() {
        return isFirst()
                || (reports
                        && start != null
                        && start.state().skips().asked().keySet().stream()
                                .allMatch(start.state().progress().position()::covers));
    }

    /** A search of the backlog; or, if that is no binlog, one that finds out nothing. */
    public PendingDdl pendingDdl(boolean inBinlog) {
        return search(inBinlog, reports ? SEARCH_FOR_A_REPORT : SEARCH_FOR_A_RUN);
    }

    public PendingAlters pendingAlters(boolean inBinlog) {
        return new PendingAlters(search(inBinlog, null), node.filter());
    }

    private PendingDdl search(boolean inBinlog, @Nullable Duration budget) {
        return new PendingDdl(
                node.source(), start == null || !inBinlog ? null : start.state().progress(), node.ticker(), budget);
    }

    /**
     * The verdict on a cause of silent differences that can be neither found nor ruled out. Nobody should begin to rely on
     * such a setup unawares. But a node that has run is not stopped on suspicion, since its binlogs may be purged meanwhile.
     */
    public Verdict unproven(String message, String fix) {
        // An adopted checkpoint, or one that was set by hand, comes before the first run.
        boolean begins = isFirst()
                || changesFilter()
                || (!node.folder().showsAnEarlierRun()
                        && Claims.heldBy(node.store(), node.id()).isEmpty());
        return begins ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
    }
}
