package io.drainer.filter;

import com.google.common.collect.Sets;
import io.drainer.change.Entry;
import io.drainer.change.EntryOutput;
import io.drainer.checkpoint.TableName;
import io.drainer.ddl.ServerWritten;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Decides what of the upstream is this node's, and under which names it goes downstream. Safe for any thread. */
public final class Filter {
    private static final int CACHED_TABLES = 100_000;

    /** All that the rules say about one table's rows. */
    record Verdict(boolean included, TableName target, Set<Event> ignored) {}

    private final NameRules names;
    private final Routes routes;
    private final EventRules events;
    private final boolean syncDdl;
    private final String digest;
    private final Map<TableName, Verdict> verdicts = new ConcurrentHashMap<>();

    /** Throws an {@link IllegalArgumentException}, with a message for the user, if a rule is not valid. */
    public Filter(FilterSettings settings) {
        names = new NameRules(settings);
        routes = new Routes(settings);
        events = new EventRules(settings);
        syncDdl = settings.syncDdl();
        digest = SettingsDigest.of(settings);
    }

    public boolean includes(TableName upstreamName) {
        return verdict(upstreamName).included();
    }

    /** False if the table is left out, or an event filter ignores all of its rows. */
    public boolean takesRows(TableName upstreamName) {
        return includes(upstreamName) && !verdict(upstreamName).ignored().containsAll(Event.ROWS);
    }

    /** Whether CREATE TABLE for it reaches the downstream. */
    public boolean takesCreation(TableName upstreamName) {
        return creates(upstreamName, false);
    }

    /** Whether the CREATE of this table or view reaches the downstream, so that a copy can define it there. */
    public boolean creates(TableName upstreamName, boolean view) {
        return syncDdl && !events.ignored(upstreamName).contains(view ? Event.CREATE_VIEW : Event.CREATE_TABLE);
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
        return new FilterStage(this, next);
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
                        Sets.immutableEnumSet(Sets.intersection(events.ignored(table), Event.ROWS))));
    }

    /** What to run downstream for a logged statement: usually itself or nothing. */
    List<Entry.Sql> apply(Entry.Sql sql) {
        return new StatementFilter(names, routes, events, syncDdl, ServerWritten.corrected(sql)).result();
    }
}
