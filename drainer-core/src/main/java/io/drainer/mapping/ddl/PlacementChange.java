package io.drainer.mapping.ddl;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.Routes;
import io.drainer.mapping.rules.Rules;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.state.Placement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Follows one statement's effect on the {@link Placement}, and refuses what would mix two tables or lose one. Every
 * parameter is an upstream name.
 *
 * <p>A route may lead into a name that an included table could have as well. The name then belongs to whichever of the two
 * has it downstream, and the other must not touch it.
 */
final class PlacementChange {
    private final Rules rules;
    private final Routes routes;
    private final Entry.Sql sql;
    private final Refusals refuse;
    private final DownstreamState now;
    private final Set<TableName> namesakes;
    private final RenamedOutTables renamedOut;
    private final Set<TableName> vacated;
    private final Set<TableName> toCopy = new HashSet<>();
    private final Set<TableName> diverging = new HashSet<>();

    PlacementChange(Rules rules, Entry.Sql sql, DownstreamState now) {
        this.rules = rules;
        this.routes = rules.routes();
        this.sql = sql;
        this.refuse = new Refusals(rules.dialect(), sql);
        this.now = now;
        this.vacated = new HashSet<>(now.dropped());
        this.namesakes = new HashSet<>(now.placement().namesakes());
        this.renamedOut = new RenamedOutTables(now.placement().renamedOut());
    }

    Decision decision(List<Entry.Sql> statements) {
        return new Decision(
                renamedOut.obsolete(),
                toCopy,
                statements,
                diverging,
                new Placement(now.placement().rules(), namesakes, renamedOut.remaining()));
    }

    /** Whether the table's target may hold the rows of another as well. */
    boolean isMerged(TableName table) {
        return routes.isMerged(table) && (!now.isKnown() || !routes.isContested(table));
    }

    /** For a statement that takes rows away from the table's target. */
    void requireSole(TableName table, FilterEvent event) {
        if (isMerged(table)) {
            throw refuse.merged(table, event);
        }
        requireNoRival(table);
    }

    /** An ALTER of one merged table changes the rows of all. */
    void requireNoLossOfValues(Ddl.ChangeTable alter) {
        TableName table = alter.table().value();
        if (!now.isKnown() || !isMerged(table) || isCopied(table)) {
            return;
        }
        List<ColumnDefinition> columns = now.tables()
                .definitionOf(routes.route(table))
                .map(TableDefinition::columns)
                .orElse(List.of());
        if (rules.dialect().mayLoseValues(sql, alter, columns)) {
            throw refuse.altersMerged(table);
        }
    }

    /** The upstream has no rows left for a value that its new partitions leave out, but a history may have. */
    void requireNoLossOfHistory(Ddl.ChangeTable alter) {
        TableName table = alter.table().value();
        if (now.isKnown()
                && alter.change() == Ddl.Change.REORGANIZE_LISTS
                && rules.of(table).keepsHistory()
                && !isCopied(table)) {
            throw refuse.unlistsKeptRows(table);
        }
    }

    /** An online schema change fills its working table from the upstream's rows, and then renames it to the real one. */
    void requireNoLossOfHistory(TableName origin, TableName name) {
        if (now.isKnown()
                && rules.of(name).keepsHistory()
                && rules.workingTables().isWorkingTable(origin, name)
                && !isCopied(name)) {
            throw refuse.losesKeptRows(name, origin);
        }
    }

    /** For a DROP DATABASE, which takes all of the node's tables in the database's target. */
    void requireNoNamesakesIn(String database) {
        String target = routes.routeDatabase(database);
        if (!target.equals(database)
                && namesakes.stream().anyMatch(name -> name.schema().equals(target) && existed(name))) {
            throw refuse.merged(database, FilterEvent.DROP_DATABASE);
        }
    }

    /** A table is created under this name, or renamed to it. */
    void arrives(TableName table) {
        takesName(table);
        renamedOut.makeWayFor(routes.route(table));
    }

    /** The same by a statement that is left out. The table's rows will come all the same. */
    void arrivesUnseen(TableName table) {
        if (rules.of(table).takesRows()) {
            takesName(table);
        }
    }

    /**
     * A rename from one of two rivals to the other proves that the first had their target alone, whatever the placement
     * says: that may come from a listing of the upstream after the rename.
     */
    void mayHandOver(TableName from, TableName to) {
        if (routes.route(from).equals(routes.route(to))) {
            vacated.add(routes.route(from));
        }
    }

    private void takesName(TableName table) {
        requireNoRival(table);
        TableName target = routes.route(table);
        if (rules.of(table).isNamesake()) {
            namesakes.add(target);
        } else {
            namesakes.remove(target);
        }
    }

    /** A table of this name is dropped or renamed. */
    void departs(TableName table) {
        requireNoRival(table);
        namesakes.remove(table);
        vacated.add(routes.route(table));
    }

    /** The table gets other columns upstream, and its target may not get the same. A copy has settled that already. */
    void diverges(TableName table) {
        if (rules.names().includes(table) && !isCopied(table)) {
            diverging.add(table);
        }
    }

    RenamedOutTables renamedOut() {
        return renamedOut;
    }

    /** Whether the downstream has a table in this one's place, which was not renamed out of the filter and does not make way. */
    boolean isTaken(TableName table) {
        TableName target = routes.route(table);
        return !vacated.contains(target) && !renamedOut.occupy(target) && existed(target);
    }

    /** Has the table copied, with its definition, because the stream cannot bring it about. False if that cannot be done. */
    boolean copies(TableName table) {
        if (isCopied(table)) {
            return true;
        }
        if (!now.canCopy() || isMerged(table)) {
            return false;
        }
        toCopy.add(claimName(table));
        return true;
    }

    /** An included table gets the rows of another, which the downstream lacks. */
    void takesRowsOf(TableName outside, TableName table) {
        // A copy would replace the history that comes with the rows.
        if ((rules.names().includes(outside) && rules.of(outside).keepsHistory()) || !copies(table)) {
            throw refuse.entersFilter(outside, table);
        }
    }

    /** A table gets an included name by a rename that does not run downstream, where a copy takes its place. */
    void enters(TableName origin, TableName name) {
        // Upstream, the foreign keys of its children have followed it.
        now.keysTo(renamedOut.targetOf(origin).orElse(routes.route(origin))).forEach(key -> toCopy.add(key.child()));
        renamedOut.drop(origin);
        arrives(name);
        if (!isCopied(name) && isTaken(name)) {
            throw refuse.taken(routes.route(name));
        }
    }

    /** A table is renamed out of the filter. Rows that an event filter has kept are nowhere else, so it is never dropped then. */
    void leaves(TableName origin, TableName name) {
        if (!rules.of(origin).keepsRows()) {
            renamedOut.add(name, routes.route(name));
        }
    }

    private void requireNoRival(TableName table) {
        TableName target = routes.route(table);
        if (rules.names().includes(table)
                && routes.isContested(table)
                && namesakes.contains(target) != table.equals(target)
                && isTaken(table)) {
            throw refuse.contested(table, target);
        }
    }

    private boolean isCopied(TableName table) {
        return now.copied().test(claimName(table));
    }

    private TableName claimName(TableName table) {
        return now.claimName().apply(routes.route(table));
    }

    private boolean existed(TableName target) {
        return !now.begun() && now.tables().exists(target);
    }
}
