package io.drainer.mysql.checks.table;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * What a cascade does to a child table is not in the binlog. The downstream has to repeat it, which takes the parent's
 * changes and the same foreign key. Without either, the child keeps rows that the upstream has lost, and nothing notices.
 * A cascade that only the downstream has does the opposite.
 */
public final class ForeignKeysCheck implements Check {
    private final Sides sides;
    private final CheckedServer upstream;
    private final CheckedServer downstream;
    private final Filter filter;
    private final List<TableOutline> tables;
    private final Backlog backlog;

    public ForeignKeysCheck(Sides sides, List<TableOutline> tables, Backlog backlog) {
        this.sides = sides;
        this.upstream = sides.requireUpstream();
        this.downstream = sides.downstream();
        this.filter = sides.filter();
        this.tables = tables;
        this.backlog = backlog;
    }

    @Override
    public Verdict judge() {
        Map<TableName, TableOutline> bySource = Maps.uniqueIndex(tables, table -> upstream.fold(table.source()));
        ListMultimap<TableName, ForeignKey> downstreamKeys =
                Multimaps.index(downstream.foreignKeys(), ForeignKey::child);
        // The keys may be newer than all that an earlier question has had searched.
        backlog.lookFurther();
        List<String> lost = new ArrayList<>();
        List<String> doubtful = new ArrayList<>();
        List<String> crossing = new ArrayList<>();
        for (ForeignKey key : upstream.foreignKeys()) {
            TableOutline child = bySource.get(key.child());
            String name = "%s from %s to %s".formatted(key.name(), key.child(), key.parent());
            boolean cascades = upstream.cascadesUnlogged(key);
            if (cascades && filter.splitsCascade(key)) {
                lost.add(name
                        + (filter.includes(key.parent())
                                ? " cascades between tables whose event filters differ"
                                : " cascades from outside the filter"));
            } else if (filter.includes(key.child()) != filter.includes(key.parent())) {
                crossing.add(name + " crosses the filter");
            } else if (child != null && cascades && !isRepeated(key, child, downstreamKeys)) {
                switch (backlog.onForeignKey(child.target(), filter.route(key.parent()), key.columns())) {
                    case PENDING -> {}
                    case NONE -> lost.add(name + " cascades only upstream, or in another way downstream");
                    case UNKNOWN -> doubtful.add(name + " cascades only upstream, unless DDL for it is still to come");
                }
            }
        }
        findDownstreamCascades(lost, doubtful);
        Collections.sort(lost);
        Collections.sort(doubtful);
        String fix =
                "replicate both tables with one node and the same event filters, and give the downstream the upstream's foreign keys";
        if (!lost.isEmpty()) {
            return Verdict.fail(
                    "rows that a cascade changes are not logged, so the two sides would come to differ: "
                            + Phrases.list(lost, "; "),
                    fix);
        }
        if (!doubtful.isEmpty()) {
            return Verdict.warn("child rows may come to differ: " + Phrases.list(doubtful, "; "), fix);
        }
        Collections.sort(crossing);
        return crossing.isEmpty()
                ? Verdict.pass("no foreign key crosses the filter, and the downstream repeats every cascade")
                : Verdict.warn(
                        "the rows are replicated, but nothing keeps children and parents in step downstream: "
                                + Phrases.list(crossing, "; "),
                        "replicate both tables with one node");
    }

    private void findDownstreamCascades(List<String> lost, List<String> doubtful) {
        ListMultimap<TableName, TableOutline> byTarget =
                Multimaps.index(tables, table -> downstream.fold(table.target()));
        ListMultimap<TableName, ForeignKey> upstreamKeys = Multimaps.index(upstream.foreignKeys(), ForeignKey::child);
        for (ForeignKey key : downstream.foreignKeys()) {
            // Where the upstream logs its cascades, rows are applied with the downstream's keys switched off.
            if (!upstream.cascadesUnlogged(key) || !byTarget.containsKey(key.parent())) {
                continue;
            }
            String finding =
                    "%s from %s to %s cascades only downstream".formatted(key.name(), key.child(), key.parent());
            for (TableOutline child : byTarget.get(key.child())) {
                boolean mirrored = upstreamKeys.get(upstream.fold(child.source())).stream()
                        .anyMatch(own -> own.actsLike(key)
                                && downstream.fold(filter.route(own.parent())).equals(key.parent()));
                if (mirrored || isToBeCreated(child)) {
                    continue;
                }
                switch (backlog.onForeignKey(key.child(), key.parent(), key.columns())) {
                    case PENDING -> {}
                    case NONE -> (child.seenUpstream() ? lost : doubtful).add(finding);
                    case UNKNOWN -> doubtful.add(finding + ", unless DDL for it is still to come");
                }
            }
        }
    }

    /** It then gets the upstream's keys. */
    private boolean isToBeCreated(TableOutline table) {
        return !table.seenDownstream() || sides.copyReplaces(table.source(), table.target());
    }

    private boolean isRepeated(ForeignKey key, TableOutline child, ListMultimap<TableName, ForeignKey> downstreamKeys) {
        TableName parent = downstream.fold(filter.route(key.parent()));
        return isToBeCreated(child)
                || downstreamKeys.get(downstream.fold(child.target())).stream()
                        .anyMatch(own -> own.parent().equals(parent) && own.actsLike(key));
    }
}
