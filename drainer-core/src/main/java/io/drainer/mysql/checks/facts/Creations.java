package io.drainer.mysql.checks.facts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.statement.Ddl;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Startup;
import io.drainer.state.CopyState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The upstream's objects that the node has yet to create downstream, by a copy or by DDL in its backlog. */
public final class Creations {
    /** As SQL calls them. */
    public enum Kind {
        DATABASE,
        TABLE,
        VIEW,
        FUNCTION,
        PROCEDURE,
        EVENT
    }

    /** The names of a database have an empty table name. */
    public record Creation(Kind kind, TableName source, TableName target, boolean copied) {
        @Override
        public String toString() {
            return "the %s %s"
                    .formatted(Ascii.toLowerCase(kind.name()), kind == Kind.DATABASE ? source.schema() : source);
        }
    }

    private record Program(Kind kind, TableName name) {}

    private final Sides sides;
    private final CheckedServer upstream;
    private final CheckedServer downstream;
    private final Filter filter;
    private final Startup startup;
    private final Backlog backlog;
    private final Supplier<ListMultimap<TableName, ForeignKey>> keysByChild;
    private final List<Creation> candidates = new ArrayList<>();
    private final List<TableName> withoutDefinition = new ArrayList<>();

    /** Compares what the two servers list. */
    public Creations(Sides sides, Backlog backlog) {
        this.sides = sides;
        this.upstream = sides.requireUpstream();
        this.downstream = sides.downstream();
        this.filter = sides.filter();
        this.startup = sides.startup();
        this.backlog = backlog;
        keysByChild = Suppliers.memoize(() -> Multimaps.index(upstream.foreignKeys(), ForeignKey::child));
        addTables(sides.inventory());
        if (filter.settings().syncDdl()) {
            addDatabases();
        }
    }

    private void addTables(Inventory inventory) {
        Set<TableName> present = ImmutableSet.copyOf(downstream
                .session()
                .listIn(
                        "SELECT table_schema, table_name FROM information_schema.tables WHERE LOWER(table_schema)",
                        inventory.members().stream()
                                .map(member -> member.target().schema().toLowerCase(Locale.ROOT))
                                .collect(toImmutableSet()),
                        row -> downstream.fold(new TableName(row.getString(1), row.getString(2)))));
        for (Inventory.Member member : inventory.members()) {
            Kind kind = inventory.views().contains(member.source()) ? Kind.VIEW : Kind.TABLE;
            boolean copied = startup.awaitsCopy(member.target());
            boolean replaced = kind == Kind.VIEW ? copied : sides.copyReplaces(member.source(), member.target());
            boolean absent = !present.contains(downstream.fold(member.target()));
            if (filter.rulesFor(member.source()).takesCreation(kind == Kind.VIEW)) {
                if (absent || replaced) {
                    candidates.add(new Creation(kind, member.source(), member.target(), copied));
                }
            } else if (absent
                    && copied
                    && kind == Kind.TABLE
                    && downstream.grants().has("SELECT", member.target())) {
                withoutDefinition.add(member.target());
            }
        }
    }

    private void addDatabases() {
        List<String> databases =
                upstream.databases().stream().filter(filter::includesDatabase).toList();
        for (String database : databases) {
            TableName source = CopyState.database(database);
            String target = filter.routeDatabase(database);
            if (startup.awaitsCopy(CopyState.database(target))
                    && !downstream.databases().contains(downstream.fold(target))) {
                candidates.add(new Creation(Kind.DATABASE, source, CopyState.database(target), true));
            }
        }
        List<String> whole =
                databases.stream().filter(filter::takesDatabaseWhole).toList();
        List<Program> programs = programs(upstream, whole);
        if (programs.isEmpty() || !downstream.has(Trait.STORED_PROGRAMS)) {
            return;
        }
        Set<Program> present = ImmutableSet.copyOf(programs(downstream, Lists.transform(whole, filter::routeDatabase)));
        for (Program program : programs) {
            TableName source = program.name();
            TableName target = new TableName(downstream.fold(filter.routeDatabase(source.schema())), source.table());
            boolean copied = startup.awaitsCopy(CopyState.database(target.schema()));
            if (copied || !present.contains(new Program(program.kind(), target))) {
                candidates.add(new Creation(program.kind(), source, target, copied));
            }
        }
    }

    private static List<Program> programs(CheckedServer server, List<String> databases) {
        return Stream.of(
                        "SELECT routine_type, routine_schema, routine_name FROM information_schema.routines WHERE routine_schema",
                        "SELECT 'EVENT', event_schema, event_name FROM information_schema.events WHERE event_schema")
                .flatMap(query -> server
                        .session()
                        .listIn(
                                query,
                                databases,
                                row -> new Program(
                                        Kind.valueOf(row.getString(1)),
                                        new TableName(row.getString(2), row.getString(3))))
                        .stream())
                .toList();
    }

    /** All that is to be copied or is absent downstream. Of the absent, only those that {@link #isComing} will be created. */
    public List<Creation> candidates() {
        return candidates;
    }

    /** This may search the binlog, so ask only about one that cannot be created. */
    public boolean isComing(Creation creation) {
        return creation.copied()
                || (startup.looksAhead() && backlog.onAny(List.of(creation.source())) == Backlog.Answer.PENDING);
    }

    /**
     * The statements in the backlog, as the downstream will get them. They show what the upstream's catalog does not: other
     * DDL, and routines that the account may not see. This reads the binlog, so ask only if some could be refused.
     */
    public List<Ddl> backlog() {
        return followsBacklog() ? backlog.statements() : List.of();
    }

    private boolean followsBacklog() {
        return filter.settings().syncDdl() && startup.looksAhead();
    }

    /** Whether the statement that creates the table asks for no engine, so that InnoDB may stand in for the upstream's. */
    public boolean takesAnyEngine(Creation table) {
        return !table.copied() && followsBacklog() && backlog.createsWithAnyEngine(table.target());
    }

    /** The downstream names of the tables that its foreign keys refer to. */
    public List<TableName> parentsOf(Creation table) {
        return keysByChild.get().get(upstream.fold(table.source())).stream()
                .map(key -> filter.route(key.parent()))
                .toList();
    }

    /** The absent tables that a copy is to fill, although the filter does not let it create them. */
    public List<TableName> withoutDefinition() {
        return withoutDefinition;
    }
}
