package io.drainer.engine.verify.rows;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.lag.ChangeLog;
import io.drainer.engine.verify.lag.Settler;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.ContentionException;
import io.drainer.spi.verify.Checksum;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Pairing;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.RowScanner.Ranges;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.Unsettled;
import io.drainer.spi.verify.VerifySession;
import java.util.List;
import java.util.function.Function;

/** Compares the rows of one table, by the method that its key allows, and holds what both methods work with. */
public final class RowComparison {
    static final String CASCADE_DOUBT =
            "a foreign key or a MERGE table may have changed its rows between the node's position and the upstream's, which the binlog does not show";

    final Layout layout;
    final SessionPair sessions;

    final Settler settler;
    final ChangeLog log;
    final RowReport report;

    /** Reads the upstream's log for all the tables that are merged. */
    final RowScanner logged;

    private final SessionPair.Both<List<RowScanner>> scanners;

    /**
     * It covers the columns that both sides have, but for those that both compute when they are read.
     *
     * @throws Unsettled if the tables cannot be compared
     */
    public RowComparison(
            SessionPair sessions,
            List<TableName> sources,
            TableName target,
            Settler settler,
            ChangeLog log,
            RowReport report) {
        List<TableDefinition> upstream = sources.stream()
                .map(source -> table(sessions.upstream(), source, sessions.pairing()))
                .toList();
        TableDefinition downstream = table(sessions.downstream(), target, sessions.pairing());
        this.layout = Layout.of(upstream, downstream);
        this.sessions = sessions;

        this.settler = settler;
        this.log = log;
        this.report = report;
        this.scanners = new SessionPair.Both<>(
                scanners(sessions.upstream(), upstream), scanners(sessions.downstream(), List.of(downstream)));
        this.logged = scanners.upstream().get(0);
    }

    private static TableDefinition table(VerifySession side, TableName name, Pairing pairing) {
        return side.comparedTable(name, pairing).orElseThrow(() -> new ContentionException("it was dropped"));
    }

    private List<RowScanner> scanners(VerifySession session, List<TableDefinition> tables) {
        return tables.stream()
                .map(table -> session.scanner(table, layout.columns(), layout.key(), sessions.pairing()))
                .toList();
    }

    /**
     * {@code chunkRows} is the most rows that a chunk is meant to have.
     *
     * @throws Unsettled if it cannot go on; the report then holds what was found before
     */
    public void run(int chunkRows) {
        if (layout.columns().stream().anyMatch(ComparedColumn::isRenumbered)) {
            report.note(RowReport.LastingCause.MEMBERS_DIFFER);
        }
        Ranges ranges = layout.ordered() ? scanners.downstream().get(0).ranges() : Ranges.NONE;
        if (ranges == Ranges.NONE || !new RangeComparison(this, chunkRows, ranges).run()) {
            report.startAgain();
            new WholeComparison(this).run();
        }
    }

    /** One for each table, so several upstream where routes merge tables. */
    List<RowScanner> scanners(Side side) {
        return scanners.on(side);
    }

    /** Reads both sides at once, and the tables of one side in the order of their {@link #scanners}. */
    <T> SessionPair.Both<List<T>> read(Function<RowScanner, T> query) {
        return sessions.both(side -> scanners(side).stream().map(query).toList());
    }

    static Checksum total(List<Checksum> sums) {
        return sums.stream().reduce(Checksum.EMPTY, Checksum::plus);
    }
}
