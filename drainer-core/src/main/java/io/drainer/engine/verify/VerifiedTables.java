package io.drainer.engine.verify;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.rows.SessionPair;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.model.table.CaseRule;
import io.drainer.spi.verify.Renaming;
import io.drainer.spi.verify.Side;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The tables and views of the two sides at one moment, and which of them are this node's. */
final class VerifiedTables {
    private final CaseRule upstreamCase;
    private final CaseRule downstreamCase;
    private final Set<TableName> downstream;
    private final Map<TableName, Long> estimates = new TreeMap<>();
    private final TableMap map;

    VerifiedTables(SessionPair sessions, Filter filter) {
        upstreamCase = sessions.upstream().caseRule();
        downstreamCase = sessions.downstream().caseRule();
        downstream = sessions.downstream().tableNames().stream()
                .map(downstreamCase::fold)
                .collect(toImmutableSet());
        sessions.upstream().listTables(true).forEach(table -> estimates.put(table.name(), table.rows()));
        map = filter.map(estimates.keySet(), downstreamCase::fold);
    }

    /** All that the filters take, and the downstream tables that look like this node's but have no source. */
    Set<TableName> targets(NodeId node, Map<TableName, NodeId> claims) {
        // The node keeps its claim on a table that was renamed out of its filter.
        Set<TableName> leftOut = map.listed().stream().map(map::targetOf).collect(toImmutableSet());
        Set<TableName> targets = new TreeSet<>(map.targets());
        for (TableName table : Sets.difference(downstream, leftOut)) {
            if (claims.containsKey(table)
                    ? node.equals(claims.get(table)) && map.filter().mayWrite(table)
                    : !unlistedSources(table).isEmpty()) {
                targets.add(table);
            }
        }
        return targets;
    }

    List<TableName> sources(TableName target) {
        return map.sourcesOf(target);
    }

    /** The names under which the upstream could have that downstream table, though it does not list them. */
    List<TableName> unlistedSources(TableName target) {
        return map.possibleSourcesOf(target).stream()
                .filter(source -> !estimates.containsKey(upstreamCase.fold(source)))
                .toList();
    }

    /** About how many rows its sources have. */
    long estimate(TableName target) {
        return sources(target).stream()
                .mapToLong(source -> estimates.getOrDefault(source, 0L))
                .sum();
    }

    Renaming names(Side side) {
        CaseRule aliases = upstreamCase == CaseRule.IGNORED ? upstreamCase : downstreamCase;
        return side == Side.UPSTREAM
                ? new Renaming(map::targetOf, database -> map.targetOf(database).schema(), aliases)
                : new Renaming(downstreamCase::fold, downstreamCase::fold, aliases);
    }
}
