package io.drainer.mysql.checks.table;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.Engine;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * MariaDB's {@code enforce_storage_engine} gives every new table one engine. The node lets a transactional one stand in for
 * any that keeps rows, and stops at every other exchange.
 *
 * @param creations null without a MySQL upstream to ask, or if none of them matters yet
 */
public record EnforcedEngineCheck(
        CheckedServer downstream, @Nullable Creations creations, List<TableOutline> tables) implements Check {
    @Override
    public Verdict judge() {
        String enforced = downstream.variable("enforce_storage_engine");
        boolean transactional = Engine.named(enforced) == Engine.TRANSACTIONAL;
        Set<TableName> unfit = TableOutline.targetsWhere(
                tables,
                table -> !enforced.equalsIgnoreCase(table.upstreamEngine())
                        && table.isStoredUpstream(engine -> !transactional || !engine.holdsRows()));
        List<TableName> coming = creations == null
                ? List.of()
                : creations.candidates().stream()
                        .filter(each -> each.kind() == Creations.Kind.TABLE && unfit.contains(each.target()))
                        .filter(creations::isComing)
                        .map(Creations.Creation::target)
                        .toList();
        String message = "the downstream's enforce_storage_engine gives every new table the engine " + enforced;
        String fix =
                Fixes.on(downstream, "SET GLOBAL enforce_storage_engine = NULL", "remove it from the option file too");
        if (!coming.isEmpty()) {
            return Verdict.fail(
                    "%s, in which the rows of %s could come to differ".formatted(message, Phrases.list(coming)), fix);
        }
        return transactional
                ? Verdict.pass(message)
                : Verdict.warn(message + ", so the node stops at one of another engine", fix);
    }
}
