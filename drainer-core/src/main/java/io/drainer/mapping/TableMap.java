package io.drainer.mapping;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.PackedSettings;
import io.drainer.state.Placement;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Which source goes to which target, for one listing of the upstream. A source is an upstream table or view that the filter
 * includes. A target is spelt as the downstream folds it, which is the form that claims and checkpoints use. Everything is in
 * the order of the listing.
 */
public final class TableMap {
    private final Filter filter;
    private final List<TableName> listed;
    private final Set<String> databases;
    private final UnaryOperator<TableName> fold;
    private final List<TableName> sources;
    private final ImmutableListMultimap<TableName, TableName> byTarget;

    TableMap(Filter filter, Collection<TableName> listed, UnaryOperator<TableName> fold) {
        this.filter = filter;
        this.listed = List.copyOf(listed);
        this.databases = listed.stream().map(TableName::schema).collect(toImmutableSet());
        this.fold = fold;
        this.sources = listed.stream().filter(filter::includes).toList();
        this.byTarget = Multimaps.index(sources, this::targetOf);
    }

    public Filter filter() {
        return filter;
    }

    /** All that the upstream has listed, whether the filter includes it or not. */
    public List<TableName> listed() {
        return listed;
    }

    public List<TableName> sources() {
        return sources;
    }

    public Set<TableName> targets() {
        return byTarget.keySet();
    }

    /** Several for a merged target, and none for a name that is no target. */
    public List<TableName> sourcesOf(TableName target) {
        return byTarget.get(fold.apply(target));
    }

    /** Where a table of this name would go, whether it is a source or not. */
    public TableName targetOf(TableName upstreamName) {
        return fold.apply(filter.route(upstreamName));
    }

    /** Where a database itself goes, with its routines and events, as a name with an empty table. */
    public TableName targetOf(String upstreamDatabase) {
        return fold.apply(new TableName(filter.routeDatabase(upstreamDatabase), ""));
    }

    /** Those of these upstream databases that the filter includes, by {@linkplain #targetOf(String) their targets}. */
    public ListMultimap<TableName, String> databases(Collection<String> upstreamDatabases) {
        return Multimaps.index(
                upstreamDatabases.stream().filter(filter::includesDatabase).toList(), this::targetOf);
    }

    /**
     * The placement of tables that have been filled under these rules. Without routes, it does not depend on the listing.
     *
     * @param earlier gives the tables that were renamed out of the filter; those that these rules take or write to are forgotten
     */
    public Placement placement(Placement earlier) {
        Set<TableName> written = sources.stream().map(filter::route).collect(toImmutableSet());
        return new Placement(
                PackedSettings.pack(filter.settings()),
                sources.stream()
                        .filter(source -> filter.rulesFor(source).isNamesake())
                        .collect(toImmutableSet()),
                Maps.filterEntries(
                        earlier.renamedOut(),
                        table -> !filter.includes(table.getKey())
                                && !filter.includes(table.getValue())
                                && !written.contains(table.getValue())));
    }

    /** Compares these rules with the earlier ones, if those are known. */
    public Optional<FilterChange> changeSince(Placement earlier) {
        return Optional.ofNullable(earlier.rules())
                .map(packed -> new Filter(PackedSettings.unpack(packed), filter.dialect()).map(listed, fold))
                .map(before -> new FilterChange(before, this, earlier.namesakes()));
    }

    /** The names, in the listed databases, under which a table would be a source of this target without being renamed. */
    public List<TableName> possibleSourcesOf(TableName target) {
        return databases.stream()
                .filter(database -> filter.routeDatabase(database).equalsIgnoreCase(target.schema()))
                .map(database -> new TableName(database, target.table()))
                .filter(source -> filter.includes(source) && targetOf(source).equals(target))
                .toList();
    }
}
