package io.drainer.mysql.checks.shape;

import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.NodeParts;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.checks.facts.TablePair;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The shapes that a round of checks has seen, so that the applier need not ask about each table again. */
public final class Sightings {
    /**
     * What was seen of one target.
     *
     * @param digest of a shape that takes the rows which its sources get now; null if they have no such shape in common
     * @param byHand the sources whose ALTERs the node may leave out
     */
    private record Sighting(@Nullable Long digest, List<TableName> byHand) {
        Sighting and(Sighting other) {
            return new Sighting(
                    digest != null && digest.equals(other.digest) ? digest : null,
                    ImmutableList.<TableName>builder()
                            .addAll(byHand)
                            .addAll(other.byHand)
                            .build());
        }
    }

    private final NodeParts node;
    private final Map<TableName, Sighting> byTarget = new HashMap<>();
    private @Nullable Position head;

    public Sightings(NodeParts node) {
        this.node = node;
    }

    public void add(TablePair pair) {
        boolean byHand = node.filter().mayLeaveOutAlters(pair.source());
        TableDefinition upstream = pair.upstream();
        TableDefinition downstream = pair.downstream();
        Long digest = null;
        if (upstream != null) {
            Shape source = Shape.of(upstream);
            Shape target = downstream == null || byHand ? source : Shape.of(downstream);
            digest = (source.misfitIn(target, false).isEmpty() ? target : source).digest();
        }
        byTarget.merge(
                node.sink().claimName(pair.target()),
                new Sighting(digest, byHand ? List.of(pair.source()) : List.of()),
                Sighting::and);
    }

    /** To be called after the last table, with the node's position. */
    public void finish(Position applied) {
        if (byTarget.values().stream().anyMatch(sighting -> !sighting.byHand.isEmpty())) {
            head = node.source().head(applied);
        }
    }

    /** Empty unless the target was seen to need this shape. Otherwise its sources whose ALTERs may be left out. */
    Optional<List<TableName>> match(TableName target, Shape shape) {
        return Optional.ofNullable(byTarget.get(node.sink().claimName(target)))
                .filter(sighting -> Long.valueOf(shape.digest()).equals(sighting.digest))
                .map(Sighting::byHand);
    }

    /** Whether the definitions that were seen have the effect of this transaction. Known only if ALTERs may be left out. */
    boolean include(Position transaction) {
        return head != null && head.covers(transaction);
    }
}
