package io.drainer.mysql.checks.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Grants;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.ddl.BodyWrites;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.Verdict;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The binlog holds what the upstream's events did, so the node creates them disabled. One that is enabled downstream, as after
 * loading a dump, changes the rows a second time. An event that only reads the node's tables does no harm.
 */
public final class EventsCheck implements Check {
    private static final String ROUTINES =
            "SELECT routine_schema, routine_name, routine_type, routine_definition, sql_mode FROM information_schema.routines WHERE routine_schema <> 'sys'";
    private static final String ENABLED_EVENTS =
            "SELECT event_schema, event_name, 'EVENT', event_definition, sql_mode FROM information_schema.events WHERE status = 'ENABLED'";

    private record Program(
            TableName name, String type, @Nullable String body, String sqlMode) {}

    /** What an event does, with the routines that it calls. */
    private static final class Effect {
        final Set<Program> visited = new HashSet<>();
        final Set<TableName> written = new TreeSet<>();
        boolean partlyUnknown;
    }

    private final CheckedServer downstream;
    private final List<TableOutline> tables;
    private final Startup startup;
    private final Set<TableName> targets;
    private final Supplier<List<Program>> routines;

    public EventsCheck(Sides sides, List<TableOutline> tables) {
        this.downstream = sides.downstream();
        this.tables = tables;
        this.startup = sides.startup();
        targets = sides.foldedTargets(member -> member.takesRows() || member.isView());
        routines = Suppliers.memoize(() -> programs(ROUTINES));
    }

    @Override
    public Verdict judge() {
        Map<TableName, String> writing = new TreeMap<>();
        Set<TableName> unreadable = new TreeSet<>();
        Set<String> databases = targets.stream().map(TableName::schema).collect(toImmutableSet());
        for (Program event : programs(ENABLED_EVENTS)) {
            Effect effect = new Effect();
            follow(event, effect);
            if (!effect.written.isEmpty()) {
                writing.put(event.name(), "%s writes %s".formatted(event.name(), Phrases.list(effect.written)));
            } else if (effect.partlyUnknown && databases.contains(event.name().schema())) {
                unreadable.add(event.name());
            }
        }
        boolean scheduled = downstream.isOn("event_scheduler");
        String when = scheduled ? "" : " once event_scheduler is on";
        if (!writing.isEmpty()) {
            String message = "enabled events downstream would change replicated rows%s: %s"
                    .formatted(when, Phrases.list(writing.values(), "; "));
            String fix = disabling(Sets.union(writing.keySet(), unreadable));
            return scheduled ? Verdict.fail(message, fix) : Verdict.warn(message, fix);
        }
        if (!unreadable.isEmpty()) {
            String message =
                    "enabled events downstream run statements that cannot be seen, and may change replicated rows%s: %s"
                            .formatted(when, Phrases.list(unreadable));
            String fix = disabling(unreadable) + "; the bodies of routines show after "
                    + downstream.grants().granting("SHOW_ROUTINE", "*.*");
            return scheduled ? startup.unproven(message, fix) : Verdict.warn(message, fix);
        }
        return scheduled ? judgeSight() : Verdict.pass("event_scheduler is off downstream");
    }

    private void follow(Program program, Effect effect) {
        if (program.body() == null) {
            effect.partlyUnknown = true;
        } else if (effect.visited.add(program)) {
            BodyWrites writes = BodyWrites.of(program.body(), program.name().schema(), program.sqlMode());
            writes.tables().stream()
                    .map(downstream::fold)
                    .filter(targets::contains)
                    .forEach(effect.written::add);
            effect.partlyUnknown |= writes.dynamic();
            for (TableName name : writes.functions()) {
                routine("FUNCTION", name).ifPresent(function -> follow(function, effect));
            }
            for (TableName name : writes.procedures()) {
                routine("PROCEDURE", name)
                        .ifPresentOrElse(each -> follow(each, effect), () -> effect.partlyUnknown = true);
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

    private static String disabling(Set<TableName> events) {
        return Fixes.forEach(
                events,
                event -> "ALTER EVENT %s DISABLE".formatted(SqlText.quote(event)),
                "on the downstream; or, if they are meant to run, set " + CheckName.EVENTS.waiver());
    }

    /** A dump brings its events along, enabled. */
    private Verdict judgeSight() {
        Grants grants = downstream.grants();
        Set<String> blind = TableOutline.targetsWhere(tables, TableOutline::seenDownstream).stream()
                .map(TableName::schema)
                .filter(database -> !grants.has("EVENT", new TableName(database, "")))
                .collect(toImmutableSet());
        if (blind.isEmpty()) {
            return Verdict.pass("no enabled event downstream writes a replicated table");
        }
        String message = "without the EVENT privilege, events in %s cannot be seen; one may change replicated rows"
                .formatted(Phrases.list(blind));
        String fix = Fixes.forEach(blind, database -> grants.grantingIn("EVENT", database), "on the downstream");
        return startup.unproven(message, fix);
    }
}
