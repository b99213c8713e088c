package io.drainer.engine.verify;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.TableComparison.Definitions;
import io.drainer.engine.verify.rows.RowReport;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.SourceRules;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.VerifySession;
import java.util.List;
import java.util.Set;

/**
 * Says what to do about a table that is not equal. A copy is advised only where it would make the table equal. Where
 * something stands in its way, the advice is to remove that and to ask again.
 */
final class Remedies {

    private Remedies() {}

    static String forUnsettled(TableName table) {
        return "remove that cause or let the node catch up, then: drainer verify " + shellWord(table);
    }

    static String forExtra(TableName table, Filter filter) {
        return filter.includes(table) && filter.route(table).equals(table)
                ? "drop it downstream, or leave it out with ignore-table"
                : "drop it downstream, or move it to a database that the node does not write to";
    }

    /** For a table that differs or is missing. */
    static String forDamage(
            Verification job, TableName target, Definitions definitions, RowReport rows, VerifySession downstream) {
        List<SourceRules> rules =
                definitions.sources().stream().map(job.filter()::rulesFor).toList();
        List<DefinitionText> sources = List.copyOf(definitions.upstream().values());
        boolean isView = sources.get(0).isView();
        String askAgain = "; then: drainer verify " + shellWord(target);
        if (!job.partialColumns() && Set.copyOf(sources).size() > 1) {
            return "give the tables that are merged into it one definition upstream, or route them apart" + askAgain;
        }
        if (rows.has(RowReport.LastingCause.KEYS_COLLIDE)) {
            return "change the keys that its merged tables have in common upstream, or route those tables apart"
                    + askAgain;
        }
        if (!definitions.agree() && !sources.get(0).obstacles().isEmpty()) {
            return "a copy would stop, because it %s. Change that upstream, or leave the table out with ignore-table"
                            .formatted(String.join(", and ", sources.get(0).obstacles()))
                    + askAgain;
        }
        if (!definitions.agree() && !rules.get(0).takesCreation(isView)) {
            return "sync-ddl or an event filter leaves its definition to you, so give it the upstream's by hand"
                    + askAgain;
        }
        if (!isView && rules.stream().anyMatch(SourceRules::ignoresRows)) {
            return "its event filter leaves changes out, so it is meant to differ, and you can name the other tables to"
                    + " verify just those. To make it equal, take that filter out of the configuration" + askAgain;
        }
        if (job.partialColumns() && rows.has(RowReport.LastingCause.MEMBERS_DIFFER)) {
            return "give its ENUM and SET columns the upstream's members downstream, in the upstream's order"
                    + askAgain;
        }
        if (rules.stream().anyMatch(SourceRules::ignoresEvents)
                && definitions.downstream().filter(DefinitionText::holdsRows).isPresent()
                && downstream.hasRows(target)) {
            return "a copy would lose any rows that its event filter has kept, so stop the node, save those, and empty"
                    + " the table downstream" + askAgain;
        }
        return "stop the node, then: drainer recopy " + shellWord(target);
    }

    private static String shellWord(TableName table) {
        String name = table.toString();
        return name.matches("\\w[\\w.-]*") ? name : "'" + name.replace("'", "'\\''") + "'";
    }
}
