package io.drainer.mysql.checks.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.Engine;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Set;

/**
 * Only InnoDB, MyISAM and their like keep every row as it is given, so any other engine must be on both sides. And rows of
 * a non-transactional table cannot commit with the checkpoint.
 */
public record EnginesCheck(Sides sides, List<TableOutline> tables, Backlog backlog) implements Check {
    @Override
    public Verdict judge() {
        // TiDB takes any engine's name, and keeps the rows all the same.
        Set<TableName> hollow = TableOutline.targetsWhere(
                tables,
                table -> !sides.downstream().has(Trait.STORAGE_ENGINES)
                        && table.upstreamEngine() != null
                        && !Engine.named(table.upstreamEngine()).holdsRows());
        if (!hollow.isEmpty()) {
            return Verdict.fail(
                    "TiDB has no engine for tables that hold no rows of their own: " + Phrases.list(hollow),
                    "leave those tables out with [[syncer.ignore-table]]");
        }
        List<TableOutline> unlike = tables.stream()
                .filter(EnginesCheck::keepRowsUnlike)
                .filter(table -> !sides.copyReplaces(table.source(), table.target()))
                .filter(table -> backlog.onEngine(table.target()) != Backlog.Answer.PENDING)
                .toList();
        if (!unlike.isEmpty()) {
            String message = "the two sides would not keep the same rows: "
                    + Phrases.list(
                            Lists.transform(
                                    unlike,
                                    table -> "%s is %s upstream and %s downstream"
                                            .formatted(
                                                    table.target(), table.upstreamEngine(), table.downstreamEngine())),
                            "; ");
            String fix = Fixes.sql(
                    Lists.transform(
                            unlike, table -> conversion(table.target(), requireNonNull(table.upstreamEngine()))),
                    "on the downstream, and use 'drainer recopy' if rows are lost already; or leave those tables out with [[syncer.ignore-table]]");
            // ARCHIVE refuses what it cannot keep, so a node that has only ever inserted is right.
            return sides.startup().isFirst()
                            || !unlike.stream().allMatch(table -> "ARCHIVE".equals(table.downstreamEngine()))
                    ? Verdict.fail(message, fix)
                    : Verdict.warn(message, fix);
        }
        Set<TableName> loose = TableOutline.targetsWhere(tables, TableOutline::nonTransactional);
        // A MERGE table cannot be converted, nor can its members, and which those are is not known here.
        boolean merges = tables.stream()
                .anyMatch(table ->
                        table.upstreamEngine() != null && Engine.named(table.upstreamEngine()) == Engine.MERGE);
        return loose.isEmpty()
                ? Verdict.pass("every table is transactional")
                : Verdict.warn(
                        "readers can see half a transaction, and a crash means a replay, in non-transactional tables: "
                                + Phrases.list(loose),
                        merges
                                ? "convert those tables to InnoDB downstream, but for MERGE tables and their members"
                                : Fixes.sql(
                                        loose.stream()
                                                .map(table -> conversion(table, "InnoDB"))
                                                .toList(),
                                        "on the downstream"));
    }

    private static boolean keepRowsUnlike(TableOutline table) {
        if (table.upstreamEngine() == null || table.downstreamEngine() == null) {
            return false;
        }
        Engine upstream = Engine.named(table.upstreamEngine());
        Engine downstream = Engine.named(table.downstreamEngine());
        return upstream != downstream
                && (!upstream.holdsRows()
                        || (downstream != Engine.TRANSACTIONAL && downstream != Engine.NON_TRANSACTIONAL));
    }

    private static String conversion(TableName table, String engine) {
        return "ALTER TABLE %s ENGINE = %s".formatted(SqlText.quote(table), engine);
    }
}
