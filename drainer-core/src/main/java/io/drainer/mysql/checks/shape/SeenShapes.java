package io.drainer.mysql.checks.shape;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.table.Shape;
import io.drainer.mysql.checks.facts.TablePair;
import io.drainer.spi.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The shapes that a round of checks has seen, so that the applier need not ask about each table again. */
public final class SeenShapes {
    private final Filter filter;
    private final UnaryOperator<TableName> claimName;

    /** For each target, the digest of a shape that takes the rows which its sources get now, if they have one in common. */
    private final Map<TableName, OptionalLong> digests = new HashMap<>();

    /** The same for bare rows, which a binlog may hold whatever the upstream logs today. */
    private final Map<TableName, OptionalLong> bareDigests = new HashMap<>();

    /** For each target, the sources whose ALTERs the node may leave out, so that the user makes them by hand. */
    private final ListMultimap<TableName, TableName> alteredByHand = ArrayListMultimap.create();

    private @Nullable Position head;

    public SeenShapes(Filter filter, UnaryOperator<TableName> claimName) {
        this.filter = filter;
        this.claimName = claimName;
    }

    public void add(TablePair pair) {
        TableName target = claimName.apply(pair.target());
        boolean byHand = filter.rulesFor(pair.source()).mayLeaveOutAlters();
        if (byHand) {
            alteredByHand.put(target, pair.source());
        }
        BinaryOperator<OptionalLong> common = (one, other) -> one.equals(other) ? one : OptionalLong.empty();
        digests.merge(target, digestOf(pair, byHand, false), common);
        bareDigests.merge(target, digestOf(pair, byHand, true), common);
    }

    private static OptionalLong digestOf(TablePair pair, boolean byHand, boolean bare) {
        if (pair.upstream() == null) {
            return OptionalLong.empty();
        }
        Shape source = Shape.of(pair.upstream(), bare);
        Shape target = pair.downstream() == null || byHand ? source : Shape.of(pair.downstream(), bare);
        return OptionalLong.of((source.misfitIn(target, false).isEmpty() ? target : source).digest());
    }

    /** To be called after the last table, with the node's position. */
    public void finish(Source source, Position applied) {
        if (!alteredByHand.isEmpty()) {
            head = source.head(applied);
        }
    }

    /** Empty unless the target was seen to need this shape. Otherwise its sources whose ALTERs may be left out. */
    Optional<List<TableName>> match(TableName target, Shape shape) {
        TableName name = claimName.apply(target);
        OptionalLong digest = OptionalLong.of(shape.digest());
        return digest.equals(digests.get(name)) || digest.equals(bareDigests.get(name))
                ? Optional.of(alteredByHand.get(name))
                : Optional.empty();
    }

    /** Whether the definitions that were seen have the effect of this transaction. Known only if ALTERs may be left out. */
    boolean include(Position transaction) {
        return head != null && head.covers(transaction);
    }
}
