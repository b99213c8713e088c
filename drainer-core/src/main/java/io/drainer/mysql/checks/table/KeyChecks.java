package io.drainer.mysql.checks.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** What it costs that tables have no key: slow changes, and changes that cannot be applied a second time. */
public record KeyChecks(Sides sides, List<TableOutline> tables) {
    /** A keyless table is replicated exactly, but each update or delete searches it. No application sees the key of the fix. */
    public Verdict keys() {
        Set<TableName> keyless = TableOutline.targetsWhere(tables, TableOutline::keyless);
        if (keyless.isEmpty()) {
            return Verdict.pass("every table has a key");
        }
        List<String> addKeys = tables.stream()
                .filter(table -> keyless.contains(table.target()))
                .map(table -> "ALTER TABLE %s ADD my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY"
                        .formatted(SqlText.quote(table.source())))
                .toList();
        String fix = sides.takeInvisibleKeys()
                ? Fixes.sql(addKeys, "on the upstream, unless columns of theirs can be the key")
                : "on the upstream, give them a primary key of columns that they have already";
        return Verdict.warn(
                "updates and deletes are slow in tables with no primary key and no unique key on NOT NULL columns: "
                        + Phrases.list(keyless),
                fix);
    }

    /**
     * Changes that are in doubt, as after an adoption, are applied again. That is safe only for whole rows that have a key
     * and set off no cascade.
     */
    public Verdict replay() {
        StartPoint start = sides.startup().start();
        if (start == null || start.state().replay() == null) {
            return Verdict.pass("no change is in doubt, so nothing is applied twice");
        }
        List<String> obstacles = new ArrayList<>();
        describe("there is no key in ", TableOutline::keyless).ifPresent(obstacles::add);
        // Only a MySQL upstream logs rows in part, and leaves cascades to the downstream.
        CheckedServer upstream = sides.upstream();
        if (upstream != null) {
            describe("foreign keys cascade from ", cascadesOn(upstream)).ifPresent(obstacles::add);
            if (!upstream.variable("binlog_row_image").equals("FULL")) {
                obstacles.add("binlog_row_image is " + upstream.variable("binlog_row_image"));
            }
            if (!upstream.variable("binlog_row_value_options").isEmpty()) {
                describe("binlog_row_value_options logs partial JSON for ", TableOutline::hasJson)
                        .ifPresent(obstacles::add);
            }
        }
        return obstacles.isEmpty()
                ? Verdict.pass("every table can be replayed")
                : Verdict.warn(
                        "the changes right after the checkpoint are in doubt, and the node stops if they include one that cannot be replayed: "
                                + String.join("; ", obstacles),
                        "if it does, state how far the downstream has got with 'drainer checkpoint set'");
    }

    private Optional<String> describe(String problem, Predicate<TableOutline> trait) {
        Set<TableName> targets = TableOutline.targetsWhere(tables, trait);
        return targets.isEmpty() ? Optional.empty() : Optional.of(problem + Phrases.list(targets));
    }

    /** Whether a change to a table sets off an unlogged cascade into one of the node's. */
    private Predicate<TableOutline> cascadesOn(CheckedServer upstream) {
        Set<TableName> sources = Set.copyOf(Lists.transform(tables, table -> upstream.fold(table.source())));
        Set<TableName> parents = upstream.foreignKeys().stream()
                .filter(key -> upstream.cascadesUnlogged(key) && sources.contains(key.child()))
                .map(ForeignKey::parent)
                .collect(toImmutableSet());
        return table -> parents.contains(upstream.fold(table.source()));
    }
}
