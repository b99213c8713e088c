package io.drainer.mysql.checks.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.ddl.BodyWrites;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The binlog holds what the upstream's triggers and events did, so the node creates no trigger and no enabled event. One
 * that runs downstream, as after loading a dump, changes the rows a second time.
 */
public final class OtherWriterChecks {
    private static final String TRIGGERS =
            "SELECT event_object_schema, event_object_table, trigger_name FROM information_schema.triggers WHERE event_object_schema";
    private static final String ROUTINES =
            "SELECT routine_schema, routine_name, routine_type, routine_definition, sql_mode FROM information_schema.routines WHERE routine_schema <> 'sys'";
    private static final String ENABLED_EVENTS =
            "SELECT event_schema, event_name, 'EVENT', event_definition, sql_mode FROM information_schema.events WHERE status = 'ENABLED'";

    private record ListedTrigger(TableName table, String name) {
        String dropping() {
            return "DROP TRIGGER " + SqlText.quote(new TableName(table.schema(), name));
        }
    }

    private record Program(
            TableName name, String type, @Nullable String body, String sqlMode) {}

    /** What an event does, with the routines that it calls. */
    private static final class Effect {
        final Set<Program> visited = new HashSet<>();
        final Set<TableName> written = new TreeSet<>();
        boolean partlyUnknown;
    }

    private final Sides sides;
    private final CheckedServer downstream;
    private final Supplier<List<Program>> routines = Suppliers.memoize(() -> programs(ROUTINES));

    /** The tables that are there already. A dump brings its triggers and events along, whereas the node creates none. */
    private final Set<TableName> present;

    public OtherWriterChecks(Sides sides, List<TableOutline> tables) {
        this.sides = sides;
        this.downstream = sides.downstream();
        this.present = TableOutline.targetsWhere(tables, TableOutline::seenDownstream);
    }

    public Verdict triggers() {
        Set<TableName> targets = sides.foldedTargets(Inventory.Member::takesRows);
        Session.RowReader<ListedTrigger> reader =
                row -> new ListedTrigger(new TableName(row.getString(1), row.getString(2)), row.getString(3));
        List<ListedTrigger> triggers = downstream.listInDatabases(TRIGGERS, schemasOf(targets), reader).stream()
                .filter(trigger -> targets.contains(downstream.fold(trigger.table())))
                .sorted(Comparator.comparing(ListedTrigger::table).thenComparing(ListedTrigger::name))
                .toList();
        if (!triggers.isEmpty()) {
            String note = "on the downstream; or, if they are meant to fire, set " + CheckName.TRIGGERS.waiver();
            return Verdict.fail(
                    "downstream triggers would fire on replicated rows, which already show what the upstream's did: "
                            + Phrases.list(Lists.transform(triggers, each -> each.name() + " on " + each.table())),
                    Fixes.forEach(triggers, ListedTrigger::dropping, note));
        }
        Predicate<TableName> hidden = table -> !downstream.grants().has("TRIGGER", table);
        Set<String> blind = schemasOf(Sets.filter(targets, hidden::test));
        if (blind.isEmpty()) {
            return Verdict.pass("no downstream table has a trigger");
        }
        String message =
                "without the TRIGGER privilege, triggers in %s cannot be seen; one would fire on replicated rows"
                        .formatted(Phrases.list(blind));
        String fix = granting("TRIGGER", blind);
        return present.stream().anyMatch(hidden) ? sides.startup().unproven(message, fix) : Verdict.warn(message, fix);
    }

    /** An event that only reads the node's tables does no harm. */
    public Verdict events() {
        Set<TableName> targets = sides.foldedTargets(member -> member.takesRows() || member.isView());
        Set<String> databases = schemasOf(targets);
        Map<TableName, String> writing = new TreeMap<>();
        Set<TableName> unreadable = new TreeSet<>();
        for (Program event : programs(ENABLED_EVENTS)) {
            Effect effect = new Effect();
            follow(event, effect);
            effect.written.retainAll(targets);
            if (!effect.written.isEmpty()) {
                writing.put(event.name(), "%s writes %s".formatted(event.name(), Phrases.list(effect.written)));
            } else if (effect.partlyUnknown && databases.contains(event.name().schema())) {
                unreadable.add(event.name());
            }
        }
        boolean scheduled = downstream.isOn("event_scheduler");
        String when = scheduled ? "" : " once event_scheduler is on";
        String disable = Fixes.forEach(
                Sets.union(writing.keySet(), unreadable),
                event -> "ALTER EVENT %s DISABLE".formatted(SqlText.quote(event)),
                "on the downstream; or, if they are meant to run, set " + CheckName.EVENTS.waiver());
        if (!writing.isEmpty()) {
            String message = "enabled events downstream would change replicated rows%s: %s"
                    .formatted(when, Phrases.list(writing.values(), "; "));
            return scheduled ? Verdict.fail(message, disable) : Verdict.warn(message, disable);
        }
        if (!unreadable.isEmpty()) {
            String message =
                    "enabled events downstream run statements that cannot be seen, and may change replicated rows%s: %s"
                            .formatted(when, Phrases.list(unreadable));
            String fix = disable + "; the bodies of routines show after "
                    + downstream.grants().toShowRoutines();
            return scheduled ? sides.startup().unproven(message, fix) : Verdict.warn(message, fix);
        }
        return scheduled ? hiddenEvents() : Verdict.pass("event_scheduler is off downstream");
    }

    private Verdict hiddenEvents() {
        Set<String> blind =
                Sets.filter(schemasOf(present), name -> !downstream.grants().has("EVENT", new TableName(name, "")));
        String message = "without the EVENT privilege, events in %s cannot be seen; one may change replicated rows"
                .formatted(Phrases.list(blind));
        return blind.isEmpty()
                ? Verdict.pass("no enabled event downstream writes a replicated table")
                : sides.startup().unproven(message, granting("EVENT", blind));
    }

    private void follow(Program program, Effect effect) {
        if (program.body() == null) {
            effect.partlyUnknown = true;
        } else if (effect.visited.add(program)) {
            BodyWrites writes = BodyWrites.of(program.body(), program.name().schema(), program.sqlMode());
            writes.tables().forEach(table -> effect.written.add(downstream.fold(table)));
            effect.partlyUnknown |= writes.dynamic();
            for (TableName name : writes.functions()) {
                routine("FUNCTION", name).ifPresent(function -> follow(function, effect));
            }
            for (TableName name : writes.procedures()) {
                follow(routine("PROCEDURE", name).orElse(new Program(name, "PROCEDURE", null, "")), effect);
            }
        }
    }

    private Optional<Program> routine(String type, TableName name) {
        return routines.get().stream()
                .filter(routine -> routine.type().equals(type)
                        && routine.name().schema().equals(downstream.fold(name.schema()))
                        && routine.name().table().equalsIgnoreCase(name.table()))
                .findAny();
    }

    private List<Program> programs(String query) {
        return downstream.session().list(query, row -> {
            TableName name = new TableName(row.getString(1), row.getString(2));
            return new Program(name, row.getString(3), row.getString(4), row.getString(5));
        });
    }

    private String granting(String privilege, Set<String> databases) {
        return Fixes.forEach(databases, name -> downstream.grants().grantingIn(privilege, name), "on the downstream");
    }

    private static Set<String> schemasOf(Set<TableName> tables) {
        return tables.stream().map(TableName::schema).collect(toImmutableSet());
    }
}
