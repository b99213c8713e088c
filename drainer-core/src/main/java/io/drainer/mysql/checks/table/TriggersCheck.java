package io.drainer.mysql.checks.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Startup;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.Check;
import io.drainer.spi.CheckName;
import io.drainer.spi.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** The binlog holds what the upstream's triggers did. One that fires downstream does it a second time. */
public record TriggersCheck(CheckedServer downstream, Inventory inventory, List<TableOutline> tables, Startup startup)
        implements Check {
    private record Trigger(TableName table, String name) {}

    @Override
    public Verdict judge() {
        Set<TableName> targets = inventory.written().stream()
                .map(member -> downstream.fold(member.target()))
                .collect(toImmutableSet());
        List<Trigger> triggers = downstream
                .listIn(
                        "SELECT event_object_schema, event_object_table, trigger_name FROM information_schema.triggers WHERE event_object_schema",
                        schemasOf(targets),
                        row -> new Trigger(new TableName(row.getString(1), row.getString(2)), row.getString(3)))
                .stream()
                .filter(trigger -> targets.contains(downstream.fold(trigger.table())))
                .sorted(Comparator.comparing(Trigger::table).thenComparing(Trigger::name))
                .toList();
        if (!triggers.isEmpty()) {
            return Verdict.fail(
                    "downstream triggers would fire on replicated rows, which already show what the upstream's did: "
                            + Phrases.list(
                                    Lists.transform(triggers, trigger -> trigger.name() + " on " + trigger.table())),
                    Wording.sql(
                            Lists.transform(
                                    triggers,
                                    trigger -> "DROP TRIGGER "
                                            + SqlText.quote(new TableName(
                                                    trigger.table().schema(), trigger.name()))),
                            "on the downstream; or, if they are meant to fire, set "
                                    + Wording.waiver(CheckName.TRIGGERS)));
        }
        Set<String> blind =
                schemasOf(Sets.filter(targets, table -> !downstream.grants().has("TRIGGER", table)));
        if (blind.isEmpty()) {
            return Verdict.pass("no downstream table has a trigger");
        }
        String message =
                "without the TRIGGER privilege, triggers in %s cannot be seen; one would fire on replicated rows"
                        .formatted(Phrases.list(blind));
        String fix = Wording.grants("TRIGGER", blind, downstream.grants().account());
        // A dump brings its triggers along, whereas a table that the node has created has none.
        return tables.stream()
                        .anyMatch(table ->
                                table.seenDownstream() && !downstream.grants().has("TRIGGER", table.target()))
                ? startup.unproven(message, fix)
                : Verdict.warn(message, fix);
    }

    private static Set<String> schemasOf(Set<TableName> tables) {
        return tables.stream().map(TableName::schema).collect(toImmutableSet());
    }
}
