package io.drainer.mapping;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.table.ForeignKey;
import io.drainer.spi.Dialect;
import io.drainer.state.Placement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Decides what of the upstream is this node's, and under which names it goes downstream. Safe for any thread. */
public final class Filter {
    private static final int CACHED_TABLES = 100_000;

    /** All that the rules say about one table's rows. */
    record Verdict(boolean included, TableName target, Set<FilterEvent> ignored) {
        TableLayout routed(TableLayout layout) {
            return new TableLayout(target, layout.columns(), layout.keys());
        }

        Entry.@Nullable Rows apply(Entry.Rows rows, TableLayout routed) {
            if (!included) {
                return null;
            }
            if (ignored.isEmpty()) {
                return new Entry.Rows(routed, rows.cascades(), rows.changes());
            }
            List<RowChange> kept = new ArrayList<>(rows.changes());
            kept.removeIf(change -> ignored.contains(FilterEvent.of(change)));
            return kept.isEmpty() ? null : new Entry.Rows(routed, rows.cascades(), kept);
        }
    }

    private final Rules rules;
    private final NameRules names;
    private final Routes routes;
    private final EventRules events;
    private final FilterSettings settings;
    private final boolean guardsCascades;
    private final String digest;
    private final Map<TableName, Verdict> verdicts = new ConcurrentHashMap<>();

    /** Throws an {@link IllegalArgumentException}, with a message for the user, if a rule is not valid. */
    public Filter(FilterSettings settings, Dialect dialect) {
        this(settings, dialect, true);
    }

    /** Without {@code guardsCascades}, a statement may add a foreign key that {@link #splitsCascade}. */
    public Filter(FilterSettings settings, Dialect dialect, boolean guardsCascades) {
        this.settings = settings;
        this.guardsCascades = guardsCascades;
        rules = Rules.of(settings, dialect);
        names = rules.names();
        routes = rules.routes();
        events = rules.events();
        digest = SettingsDigest.of(settings);
    }

    /** The language of the statements that pass through. */
    public Dialect dialect() {
        return rules.dialect();
    }

    /**
     * Where these upstream tables go.
     *
     * @param fold the downstream's rule for letter case
     */
    public TableMap map(Collection<TableName> upstreamTables, UnaryOperator<TableName> fold) {
        return new TableMap(this, upstreamTables, fold);
    }

    public FilterSettings settings() {
        return settings;
    }

    public boolean includes(TableName upstreamName) {
        return verdict(upstreamName).included();
    }

    /** False if the table is left out, or an event filter ignores all of its rows. */
    public boolean takesRows(TableName upstreamName) {
        return includes(upstreamName) && !verdict(upstreamName).ignored().containsAll(FilterEvent.ROWS);
    }

    /** Whether CREATE TABLE for it reaches the downstream. */
    public boolean takesCreation(TableName upstreamName) {
        return creates(upstreamName, false);
    }

    /** Whether the CREATE of this table or view reaches the downstream, so that a copy can define it there. */
    public boolean creates(TableName upstreamName, boolean view) {
        return rules.syncDdl()
                && !events.ignored(upstreamName).contains(view ? FilterEvent.CREATE_VIEW : FilterEvent.CREATE_TABLE);
    }

    public TableName route(TableName upstreamName) {
        return verdict(upstreamName).target();
    }

    /** Whether the routes can send another table to this one's target. */
    public boolean isMerged(TableName upstreamName) {
        return routes.isMerged(upstreamName);
    }

    /** Whether an event filter keeps some of the table's row changes from the downstream. */
    public boolean ignoresRows(TableName upstreamName) {
        return !verdict(upstreamName).ignored().isEmpty();
    }

    /** Whether an event filter keeps some kind of change to the table from the downstream. */
    public boolean ignoresEvents(TableName upstreamName) {
        return !events.ignored(upstreamName).isEmpty();
    }

    /**
     * Whether the child of a key whose cascades are not logged would come to differ: it would miss those from a parent
     * outside the filter, or an event filter treats the changes of the two tables differently.
     */
    public boolean splitsCascade(ForeignKey upstreamKey) {
        return rules.cascades()
                .areSplit(upstreamKey.child(), upstreamKey.parent(), upstreamKey.onDelete(), upstreamKey.onUpdate());
    }

    /** Refuses a key that {@link #splitsCascade}, unless the user accepts that. */
    public void requireSound(ForeignKey upstreamKey) {
        if (guardsCascades && splitsCascade(upstreamKey)) {
            throw Refusals.splitCascade("the copy would leave", upstreamKey.child(), upstreamKey.parent());
        }
    }

    /** Whether the table's columns can change upstream with no ALTER reaching the downstream. */
    public boolean mayLeaveOutAlters(TableName upstreamName) {
        return leavesOutAllAlters(upstreamName) || events.ignoresSomeText(upstreamName);
    }

    public boolean leavesOutAlter(TableName upstreamName, Entry.Sql alter) {
        return leavesOutAllAlters(upstreamName) || events.ignoresText(upstreamName, alter);
    }

    private boolean leavesOutAllAlters(TableName upstreamName) {
        return !rules.syncDdl() || events.ignored(upstreamName).contains(FilterEvent.ALTER_TABLE);
    }

    public boolean hasRoutes() {
        return !routes.isEmpty();
    }

    /** The downstream name of one of the table's foreign keys or CHECKs. */
    public String routeConstraint(TableName upstreamName, String constraint) {
        return new ConstraintNames(rules).routed(upstreamName, constraint);
    }

    /** False if no upstream table's changes can go to this downstream name. */
    public boolean mayWrite(TableName downstreamName) {
        return includes(downstreamName) || routes.mayLeadInto(downstreamName.schema());
    }

    /** Whether any table of the database could be included. */
    public boolean includesDatabase(String upstreamName) {
        return names.includesDatabase(upstreamName);
    }

    /** Whether the database is selected as such, so that its routines and events come with it. */
    public boolean takesDatabaseWhole(String upstreamName) {
        return names.takesDatabaseWhole(upstreamName);
    }

    /** Where the database itself goes, with its routines and events. Single tables may go elsewhere. */
    public String routeDatabase(String upstreamName) {
        return routes.routeDatabase(upstreamName);
    }

    /** The do-rules that match none of these upstream tables, each as its key and value. */
    public List<String> unmatchedDoRules(Collection<TableName> upstreamTables) {
        return names.unmatchedDoRules(upstreamTables);
    }

    /** A stage, for one thread, that passes on what is this node's under its downstream names. */
    public EntryOutput wrap(EntryOutput next) {
        return new FilterStage(this, this::apply, next);
    }

    /**
     * The same, but statements about tables are {@link Deferred} for the applier to {@link #decide}.
     *
     * @param hidesCascades whether the upstream's foreign keys change rows without logging them
     */
    public EntryOutput wrapDeferring(EntryOutput next, boolean hidesCascades) {
        return new FilterStage(
                this,
                sql -> Deferred.isNeeded(dialect().read(dialect().corrected(sql)), names)
                        ? List.of(Deferred.of(sql, hidesCascades))
                        : apply(sql),
                next);
    }

    /** Filters a statement that was deferred. Changes nothing. */
    public Decision decide(Entry.Sql deferred, Situation now) {
        return new StatementFilter(
                        rules, Deferred.original(deferred), now, guardsCascades && Deferred.hidesCascades(deferred))
                .decision();
    }

    /**
     * The placement of tables that have been filled under these rules.
     *
     * @param earlier gives the leftovers, of which those are forgotten that these rules take or write to
     * @param upstreamTables asked only if there are routes
     */
    public Placement placement(Placement earlier, Supplier<List<TableName>> upstreamTables) {
        List<TableName> included = routes.isEmpty()
                ? List.of()
                : upstreamTables.get().stream().filter(this::includes).toList();
        Set<TableName> targets = included.stream().map(this::route).collect(toImmutableSet());
        return new Placement(
                PackedSettings.pack(settings),
                included.stream().filter(rules::isNamesake).collect(toImmutableSet()),
                Maps.filterEntries(
                        earlier.leftovers(),
                        leftover -> !includes(leftover.getKey())
                                && !includes(leftover.getValue())
                                && !targets.contains(leftover.getValue())));
    }

    /** Compares these rules with the earlier ones, if those are known. */
    public Optional<FilterChange> changeSince(
            Placement earlier, List<TableName> upstreamTables, UnaryOperator<TableName> claimName) {
        return Optional.ofNullable(earlier.rules())
                .map(packed -> new FilterChange(
                        Rules.of(PackedSettings.unpack(packed), dialect()),
                        rules,
                        earlier.namesakes(),
                        upstreamTables,
                        claimName));
    }

    /** Equal for settings that mean the same, in any process. */
    public String digest() {
        return digest;
    }

    Verdict verdict(TableName upstreamName) {
        Verdict known = verdicts.get(upstreamName);
        if (known != null) {
            return known;
        }
        if (verdicts.size() >= CACHED_TABLES) {
            verdicts.clear();
        }
        return verdicts.computeIfAbsent(
                upstreamName,
                table -> new Verdict(
                        names.includes(table),
                        routes.route(table),
                        Sets.immutableEnumSet(Sets.intersection(events.ignored(table), FilterEvent.ROWS))));
    }

    /** The rows under their target's name, without the changes that an event filter ignores; empty if none is left. */
    public Optional<Entry.Rows> apply(Entry.Rows rows) {
        Verdict verdict = verdict(rows.table().name());
        return Optional.ofNullable(verdict.apply(rows, verdict.routed(rows.table())));
    }

    /** What to run downstream for a logged statement, by the rules alone: usually itself or nothing. */
    public List<Entry.Sql> apply(Entry.Sql sql) {
        return new StatementFilter(rules, sql, Situation.UNKNOWN, false).result();
    }
}
