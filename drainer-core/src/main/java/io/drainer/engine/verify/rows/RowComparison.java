package io.drainer.engine.verify.rows;

import io.drainer.engine.verify.lag.ChangeLog;
import io.drainer.engine.verify.lag.Settler;
import io.drainer.model.table.TableDefinition;
import java.util.List;

/** Compares the rows of one table, by the method that its key allows. */
public final class RowComparison {
    static final String CASCADE_DOUBT =
            "a foreign key or a MERGE table may have changed its rows between the node's position and the upstream's, which the binlog does not show";

    /** What a comparison works with. {@code chunkRows} is the most rows that a chunk is meant to have. */
    public record Tools(Servers servers, Settler settler, ChangeLog log, int chunkRows) {}

    private RowComparison() {}

    /**
     * Compares the columns that both sides have, but for those that both compute when they are read.
     *
     * @throws Unsettled if it cannot go on; the report then holds what was found before
     */
    public static void run(List<TableDefinition> sources, TableDefinition target, Tools tools, RowReport report) {
        Layout layout = Layout.of(sources, target);
        if (layout.columns().stream().anyMatch(ComparedColumn::isRenumbered)) {
            report.noteOtherMembers();
        }
        if (layout.ordered()) {
            new RangeComparison(layout, tools, report).run();
        } else {
            new WholeComparison(layout, tools, report).run();
        }
    }
}
