package io.drainer.mysql.checks.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Grants;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** The binlog holds what the upstream's triggers did. One that fires downstream does it a second time. */
public record TriggersCheck(Sides sides, List<TableOutline> tables) implements Check {
    private static final String QUERY =
            "SELECT event_object_schema, event_object_table, trigger_name FROM information_schema.triggers WHERE event_object_schema";

    private record Trigger(TableName table, String name) {
        String dropping() {
            return "DROP TRIGGER " + SqlText.quote(new TableName(table.schema(), name));
        }
    }

    @Override
    public Verdict judge() {
        CheckedServer downstream = sides.downstream();
        Set<TableName> targets = sides.foldedTargets(Inventory.Member::takesRows);
        Session.RowReader<Trigger> reader =
                row -> new Trigger(new TableName(row.getString(1), row.getString(2)), row.getString(3));
        List<Trigger> triggers = downstream.session().listIn(QUERY, schemasOf(targets), reader).stream()
                .filter(trigger -> targets.contains(downstream.fold(trigger.table())))
                .sorted(Comparator.comparing(Trigger::table).thenComparing(Trigger::name))
                .toList();
        if (!triggers.isEmpty()) {
            String note = "on the downstream; or, if they are meant to fire, set " + CheckName.TRIGGERS.waiver();
            return Verdict.fail(
                    "downstream triggers would fire on replicated rows, which already show what the upstream's did: "
                            + Phrases.list(Lists.transform(triggers, each -> each.name() + " on " + each.table())),
                    Fixes.forEach(triggers, Trigger::dropping, note));
        }
        Grants grants = downstream.grants();
        Set<String> blind = schemasOf(Sets.filter(targets, table -> !grants.has("TRIGGER", table)));
        if (blind.isEmpty()) {
            return Verdict.pass("no downstream table has a trigger");
        }
        String message =
                "without the TRIGGER privilege, triggers in %s cannot be seen; one would fire on replicated rows"
                        .formatted(Phrases.list(blind));
        String fix = Fixes.forEach(blind, database -> grants.grantingIn("TRIGGER", database), "on the downstream");
        // A dump brings its triggers along, whereas a table that the node has created has none.
        return tables.stream().anyMatch(table -> table.seenDownstream() && !grants.has("TRIGGER", table.target()))
                ? sides.startup().unproven(message, fix)
                : Verdict.warn(message, fix);
    }

    private static Set<String> schemasOf(Set<TableName> tables) {
        return tables.stream().map(TableName::schema).collect(toImmutableSet());
    }
}
