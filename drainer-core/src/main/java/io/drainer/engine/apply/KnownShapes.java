package io.drainer.engine.apply;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.Shape;
import io.drainer.spi.ShapeWitness;
import java.util.function.UnaryOperator;

/** The shape that each downstream table should have at the applier's position. It outlives the applier's connections. */
final class KnownShapes {
    /** One that is forgotten costs a question to the witness. */
    private static final int MAX_TABLES = 100_000;

    private final ShapeWitness witness;
    private final UnaryOperator<TableName> fold;
    private final Cache<TableName, Long> sinceStart =
            CacheBuilder.newBuilder().maximumSize(MAX_TABLES).build();

    KnownShapes(ShapeWitness witness, UnaryOperator<TableName> fold) {
        this.witness = witness;
        this.fold = fold;
    }

    ShapeWitness witness() {
        return witness;
    }

    boolean expects(TableName table, Shape shape) {
        Long digest = sinceStart.getIfPresent(fold.apply(table));
        return digest != null ? digest == shape.digest() : witness.sawAtStart(fold.apply(table), shape);
    }

    void expect(TableName table, Shape shape) {
        sinceStart.put(fold.apply(table), shape.digest());
    }
}
