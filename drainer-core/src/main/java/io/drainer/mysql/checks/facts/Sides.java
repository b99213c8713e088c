package io.drainer.mysql.checks.facts;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.spi.check.Startup;
import io.drainer.state.StartPoint;
import org.jspecify.annotations.Nullable;

/**
 * What the checks of a downstream server work from.
 *
 * @param upstream null unless that is a MySQL server which could be used
 * @param partialColumns whether a downstream table may have other columns than its source
 */
public record Sides(
        @Nullable CheckedServer upstream,
        CheckedServer downstream,
        Filter filter,
        Inventory inventory,
        Startup startup,
        boolean partialColumns) {
    /** For the checks that are made only with both servers. */
    public CheckedServer requireUpstream() {
        return requireNonNull(upstream);
    }

    /** Whether a copy is due that drops the table which it finds downstream, and creates the upstream's in its place. */
    public boolean copyReplaces(TableName source, TableName target) {
        StartPoint start = startup.start();
        // With no start to be found, only a first copy counts as due, and that keeps all tables.
        return start != null
                && startup.awaitsCopy(target)
                && !new CopyRules(filter, partialColumns)
                        .keeps(
                                source,
                                startup.claimName().apply(target),
                                start.state().copy());
    }

    /** Whether the binlog names the columns of its rows. Otherwise they are matched by position. */
    public boolean logsNames() {
        return upstream != null && upstream.variable("binlog_row_metadata").equals("FULL");
    }
}
