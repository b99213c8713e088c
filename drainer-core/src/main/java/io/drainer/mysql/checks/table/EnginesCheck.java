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
import java.util.function.Predicate;

/**
 * Only InnoDB, MyISAM and their like keep every row as it is given, so any other engine must be on both sides. And rows of
 * a non-transactional table cannot commit with the checkpoint.
 */
public record EnginesCheck(Sides sides, List<TableOutline> tables) implements Check {
    private static final String LEAVE_OUT = "leave those tables out with [[syncer.ignore-table]]";

    @Override
    public Verdict judge() {
        // TiDB takes any engine's name, and keeps the rows all the same.
        Set<TableName> hollow = targetsStoredUpstream(engine -> !engine.holdsRows());
        if (!hollow.isEmpty() && !sides.downstream().has(Trait.STORAGE_ENGINES)) {
            return Verdict.fail(
                    "TiDB has no engine for tables that hold no rows of their own: " + Phrases.list(hollow), LEAVE_OUT);
        }
        List<TableOutline> unlike = tables.stream()
                .filter(EnginesCheck::keepRowsUnlike)
                .filter(table -> !sides.copyReplaces(table.source(), table.target()))
                .filter(table -> sides.backlog().onEngine(table.target()) != Backlog.Answer.PENDING)
                .toList();
        return unlike.isEmpty() ? judgeTransactions() : judgeUnlike(unlike);
    }

    private static boolean keepRowsUnlike(TableOutline table) {
        if (table.downstreamEngine() == null) {
            return false;
        }
        Engine downstream = Engine.named(table.downstreamEngine());
        boolean exact = downstream == Engine.TRANSACTIONAL || downstream == Engine.NON_TRANSACTIONAL;
        return table.isStoredUpstream(upstream -> upstream != downstream && !(upstream.holdsRows() && exact));
    }

    private Verdict judgeUnlike(List<TableOutline> unlike) {
        List<String> differences = Lists.transform(
                unlike,
                table -> "%s is %s upstream and %s downstream"
                        .formatted(table.target(), table.upstreamEngine(), table.downstreamEngine()));
        String message = "the two sides would not keep the same rows: " + Phrases.list(differences, "; ");
        String fix = Fixes.forEach(
                unlike,
                table -> conversion(table.target(), requireNonNull(table.upstreamEngine())),
                "on the downstream, and use 'drainer recopy' if rows are lost already; or " + LEAVE_OUT);
        // ARCHIVE refuses what it cannot keep, so a node that has only ever inserted is right.
        boolean archives = unlike.stream().allMatch(table -> "ARCHIVE".equals(table.downstreamEngine()));
        return archives && !sides.startup().isFirst() ? Verdict.warn(message, fix) : Verdict.fail(message, fix);
    }

    private Verdict judgeTransactions() {
        Set<TableName> loose = TableOutline.targetsWhere(tables, TableOutline::nonTransactional);
        if (loose.isEmpty()) {
            return Verdict.pass("every table is transactional");
        }
        // A MERGE table cannot be converted, nor can its members, and which those are is not known here.
        return Verdict.warn(
                "readers can see half a transaction, and a crash means a replay, in non-transactional tables: "
                        + Phrases.list(loose),
                targetsStoredUpstream(Engine.MERGE::equals).isEmpty()
                        ? Fixes.forEach(loose, table -> conversion(table, "InnoDB"), "on the downstream")
                        : "convert those tables to InnoDB downstream, but for MERGE tables and their members");
    }

    private Set<TableName> targetsStoredUpstream(Predicate<Engine> engine) {
        return TableOutline.targetsWhere(tables, table -> table.isStoredUpstream(engine));
    }

    private static String conversion(TableName table, String engine) {
        return "ALTER TABLE %s ENGINE = %s".formatted(SqlText.quote(table), engine);
    }
}
