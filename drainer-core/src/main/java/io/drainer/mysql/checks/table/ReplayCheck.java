package io.drainer.mysql.checks.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes that are in doubt, as after an adoption, are applied again. That is safe only for whole rows that have a key
 * and set off no cascade.
 */
public record ReplayCheck(
        @Nullable StartPoint start, @Nullable CheckedServer upstream, List<TableOutline> tables) implements Check {
    @Override
    public Verdict judge() {
        if (start == null || start.state().replay() == null) {
            return Verdict.pass("no change is in doubt, so nothing is applied twice");
        }
        String obstacles = String.join("; ", obstacles());
        if (obstacles.isEmpty()) {
            return Verdict.pass("every table can be replayed");
        }
        return Verdict.warn(
                "the changes right after the checkpoint are in doubt, and the node stops if they include one that cannot be replayed: "
                        + obstacles,
                "if it does, state how far the downstream has got with 'drainer checkpoint set'");
    }

    private List<String> obstacles() {
        List<String> obstacles = new ArrayList<>();
        Set<TableName> keyless = TableOutline.targetsWhere(tables, TableOutline::keyless);
        if (!keyless.isEmpty()) {
            obstacles.add("there is no key in " + Phrases.list(keyless));
        }
        Set<TableName> parents = cascadingParents();
        if (!parents.isEmpty()) {
            obstacles.add("foreign keys cascade from " + Phrases.list(parents));
        }
        if (upstream != null && !upstream.variable("binlog_row_image").equals("FULL")) {
            obstacles.add("binlog_row_image is " + upstream.variable("binlog_row_image"));
        }
        if (upstream != null && !upstream.variable("binlog_row_value_options").isEmpty()) {
            Set<TableName> patched = TableOutline.targetsWhere(tables, TableOutline::hasJson);
            if (!patched.isEmpty()) {
                obstacles.add("binlog_row_value_options logs partial JSON for " + Phrases.list(patched));
            }
        }
        return obstacles;
    }

    /** Only a MySQL upstream leaves cascades to the downstream. */
    private Set<TableName> cascadingParents() {
        CheckedServer source = upstream;
        if (source == null) {
            return Set.of();
        }
        Map<TableName, TableOutline> bySource = Maps.uniqueIndex(tables, table -> source.fold(table.source()));
        return source.foreignKeys().stream()
                .filter(key -> source.cascadesUnlogged(key) && bySource.containsKey(key.child()))
                .flatMap(key -> Stream.ofNullable(bySource.get(key.parent())))
                .map(TableOutline::target)
                .sorted()
                .collect(toImmutableSet());
    }
}
