package io.drainer.apply;

import io.drainer.catalog.Shape;
import io.drainer.catalog.TableDefinition;
import io.drainer.change.Progress;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import java.util.Optional;

/** Knows the {@linkplain Shape shapes} of the upstream's tables, as far as they can be known. For the applier's thread. */
public interface ShapeWitness {
    /** For a user who has waived the check of tables. */
    ShapeWitness TRUSTING = question -> Optional.empty();

    /**
     * Whether rows without names may go to a downstream table.
     *
     * @param target as the rows name it
     * @param applied a boundary before the rows
     * @param rows their position
     * @param strict whether there is reason to doubt it, so that only a proof will do
     */
    record Question(TableName target, TableDefinition downstream, Progress applied, Position rows, boolean strict) {}

    /**
     * Why they may not.
     *
     * @param certain whether the shapes are known to differ
     */
    record Objection(boolean certain, String reason) {}

    /** A strict question fails with an outage while the upstream is down. */
    Optional<Objection> ask(Question question);

    /** Whether the checks saw that this shape fits a table whose DDL the node applies. */
    default boolean sawAtStart(TableName target, Shape shape) {
        return false;
    }

    /** One that has no upstream to ask. It takes the operator's word, until there is reason to doubt that. */
    static ShapeWitness absent(String reason) {
        return question -> question.strict() ? Optional.of(new Objection(false, reason)) : Optional.empty();
    }
}
