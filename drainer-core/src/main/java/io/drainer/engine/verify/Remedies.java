package io.drainer.engine.verify;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.SourceRules;
import java.util.List;

/**
 * Says what to do about a table that is not equal. A copy is advised only where it would make the table equal. Where
 * something stands in its way, the advice is to remove that and to ask again.
 */
final class Remedies {
    /**
     * What is known of a table that differs or is missing.
     *
     * @param redefine whether the downstream's definition is missing or has to change
     * @param sourcesDisagree whether merged tables differ from each other in their definitions
     * @param keysCollide whether merged tables hold the same key
     * @param otherMembers whether an ENUM or SET numbers its members otherwise downstream
     * @param hasRows whether the downstream has it as a table with rows
     */
    record Damage(
            TableName target,
            List<TableName> sources,
            boolean isView,
            boolean redefine,
            boolean sourcesDisagree,
            boolean keysCollide,
            boolean otherMembers,
            boolean hasRows) {}

    private Remedies() {}

    static String forUnsettled(TableName table) {
        return "remove that cause or let the node catch up, then: drainer verify " + shellWord(table);
    }

    static String forExtra(TableName table, Filter filter) {
        return filter.includes(table) && filter.route(table).equals(table)
                ? "drop it downstream, or leave it out with ignore-table"
                : "drop it downstream, or move it to a database that the node does not write to";
    }

    static String forDamage(Damage damage, Filter filter) {
        List<TableName> sources = damage.sources();
        String askAgain = "; then: drainer verify " + shellWord(damage.target());
        if (damage.sourcesDisagree()) {
            return "give the tables that are merged into it one definition upstream, or route them apart" + askAgain;
        }
        if (damage.keysCollide()) {
            return "change the keys that its merged tables have in common upstream, or route those tables apart"
                    + askAgain;
        }
        boolean filtersRows =
                !damage.isView() && sources.stream().map(filter::rulesFor).anyMatch(SourceRules::ignoresRows);
        if (damage.redefine() && !filter.rulesFor(sources.get(0)).takesCreation(damage.isView())) {
            return "sync-ddl or an event filter leaves its definition to you, so give it the upstream's by hand"
                    + askAgain;
        }
        if (filtersRows) {
            return "its event filter leaves changes out, so it is meant to differ, and you can name the other tables to"
                    + " verify just those. To make it equal, take that filter out of the configuration" + askAgain;
        }
        if (damage.otherMembers()) {
            return "give its ENUM and SET columns the upstream's members downstream, in the upstream's order"
                    + askAgain;
        }
        if (damage.hasRows() && sources.stream().map(filter::rulesFor).anyMatch(SourceRules::ignoresEvents)) {
            return "a copy would lose any rows that its event filter has kept, so stop the node, save those, and empty"
                    + " the table downstream" + askAgain;
        }
        return "stop the node, then: drainer recopy " + shellWord(damage.target());
    }

    private static String shellWord(TableName table) {
        String name = table.toString();
        return name.matches("\\w[\\w.-]*") ? name : "'" + name.replace("'", "'\\''") + "'";
    }
}
