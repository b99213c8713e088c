package io.drainer.mysql.checks.facts;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.SchemaObject;
import io.drainer.mysql.server.catalog.SchemaObjects;
import io.drainer.spi.check.Startup;
import io.drainer.state.CopyState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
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
        PACKAGE,
        PACKAGE_BODY,
        EVENT
    }

    /** The names of a database have an empty table name. */
    public record Creation(Kind kind, TableName source, TableName target, boolean copied) {
        @Override
        public String toString() {
            return "the %s %s"
                    .formatted(
                            Ascii.toLowerCase(kind.name()).replace('_', ' '),
                            kind == Kind.DATABASE ? source.schema() : source);
        }
    }

    private final Sides sides;
    private final CheckedServer downstream;
    private final Filter filter;
    private final Startup startup;
    private final List<Creation> candidates = new ArrayList<>();
    private final List<TableName> withoutDefinition = new ArrayList<>();

    private final List<TableName> leftOut = new ArrayList<>();

    /** Compares what the two servers list. */
    public Creations(Sides sides) {
        this.sides = sides;
        this.downstream = sides.downstream();
        this.filter = sides.filter();
        this.startup = sides.startup();
        addTables(sides.inventory().members());
        if (sides.syncsDdl()) {
            List<String> databases = sides.requireUpstream().databases();
            databases.stream().filter(filter::includesDatabase).forEach(this::addDatabase);
            addPrograms(databases.stream().filter(filter::takesDatabaseWhole).toList());
        }
    }

    private void addTables(List<Inventory.Member> members) {
        Stream<String> databases =
                members.stream().map(member -> member.target().schema().toLowerCase(Locale.ROOT));
        Set<TableName> present = downstream.tablesWhere("LOWER(table_schema)", databases);
        for (Inventory.Member member : members) {
            TableName source = member.source();
            TableName target = member.target();
            boolean copied = startup.awaitsCopy(target);
            boolean absent = !present.contains(downstream.fold(target));
            boolean ignored = copied && !member.isView() && sides.ignoresCreate(source);
            if (filter.rulesFor(source).takesCreation(member.isView()) && !ignored) {
                if (absent || (member.isView() ? copied : sides.copyReplaces(source, target))) {
                    candidates.add(new Creation(member.isView() ? Kind.VIEW : Kind.TABLE, source, target, copied));
                }
            } else if (absent
                    && copied
                    && !member.isView()
                    && downstream.grants().has("SELECT", target)) {
                withoutDefinition.add(target);
            }
        }
    }

    private void addDatabase(String name) {
        TableName target = CopyState.database(filter.routeDatabase(name));
        if (startup.awaitsCopy(target)
                && downstream.databases().stream()
                        .map(downstream::fold)
                        .noneMatch(downstream.fold(target.schema())::equals)) {
            candidates.add(new Creation(Kind.DATABASE, CopyState.database(name), target, true));
        }
    }

    private void addPrograms(List<String> databases) {
        List<SchemaObject> programs = new SchemaObjects(sides.requireUpstream().session()).programs(databases);
        if (!downstream.has(Trait.STORED_PROGRAMS)) {
            programs.stream()
                    .map(SchemaObject::name)
                    .filter(name -> startup.awaitsCopy(CopyState.database(filter.routeDatabase(name.schema()))))
                    .forEach(leftOut::add);
            addTriggersLeftOut();
            return;
        }
        if (programs.isEmpty()) {
            return;
        }
        List<String> targets = Lists.transform(databases, filter::routeDatabase);
        Set<SchemaObject> present = Set.copyOf(new SchemaObjects(downstream.session()).programs(targets));
        for (SchemaObject program : programs) {
            TableName source = program.name();
            TableName target = new TableName(downstream.fold(filter.routeDatabase(source.schema())), source.table());
            boolean copied = startup.awaitsCopy(CopyState.database(target.schema()));
            if (copied || !present.contains(new SchemaObject(program.type(), target))) {
                candidates.add(new Creation(Kind.valueOf(program.type().name()), source, target, copied));
            }
        }
    }

    /** The upstream shows only those of the tables on which the account has TRIGGER. */
    private void addTriggersLeftOut() {
        record TableTrigger(TableName table, String name) {}
        for (TableTrigger trigger : sides.requireUpstream()
                .session()
                .list(
                        "SELECT event_object_schema, event_object_table, trigger_name FROM information_schema.triggers ORDER BY 1, 3",
                        row -> new TableTrigger(new TableName(row.getString(1), row.getString(2)), row.getString(3)))) {
            if (filter.includes(trigger.table()) && startup.awaitsCopy(filter.route(trigger.table()))) {
                leftOut.add(new TableName(trigger.table().schema(), trigger.name()));
            }
        }
    }

    /** All that is to be copied or is absent downstream. Of the absent, only those that {@link #isComing} will be created. */
    public List<Creation> candidates() {
        return candidates;
    }

    /** This may search the binlog, so ask only about one that cannot be created. */
    public boolean isComing(Creation creation) {
        return creation.copied()
                || (startup.looksAhead()
                        && sides.backlog().onAny(List.of(creation.source())) == Backlog.Answer.PENDING);
    }

    /**
     * The statements in the backlog, as the downstream will get them. They show what the upstream's catalog does not: other
     * DDL, and routines that the account may not see. This reads the binlog, so ask only if some could be refused.
     */
    public List<Ddl> backlog() {
        return sides.syncsDdl() && startup.looksAhead() ? sides.backlog().statements() : List.of();
    }

    /** Whether the statement that creates the table asks for no engine, so that InnoDB may stand in for the upstream's. */
    public boolean takesAnyEngine(Creation table) {
        return !table.copied()
                && backlog().stream()
                        .anyMatch(ddl -> ddl instanceof Ddl.CreateTable create
                                && create.table().value().equals(table.target())
                                && create.parents().isEmpty()
                                && create.clauses().engine() == null);
    }

    /** The routines, events and triggers that a copy and the cutover would create, if the downstream had such things. */
    public List<TableName> leftOut() {
        return leftOut;
    }

    /** The absent tables that a copy is to fill, although the filter does not let it create them. */
    public List<TableName> withoutDefinition() {
        return withoutDefinition;
    }
}
