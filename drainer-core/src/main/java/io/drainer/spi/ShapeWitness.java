package io.drainer.spi;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.TableLayout;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.state.Doubt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Knows the {@linkplain Shape shapes} of the upstream's tables, as far as they can be known. For the applier's thread. */
public interface ShapeWitness {
    /** For a user who has waived the check of tables. */
    ShapeWitness TRUSTING = question -> new Answer.Fits();

    /**
     * Whether rows without names may go to a downstream table.
     *
     * @param layout that of the rows, which names the table
     * @param applied a boundary before the rows
     * @param rows their position
     * @param doubts those about the target, which only a proof removes
     */
    record Question(
            TableLayout layout, TableDefinition downstream, Progress applied, Position rows, Set<Doubt> doubts) {
        public TableName target() {
            return layout.name();
        }

        /** Whether something speaks against the table, so that the operator's word is not enough. */
        public boolean needsProof() {
            return !doubts.isEmpty() || !Shape.otherSizes(layout, downstream).isEmpty();
        }
    }

    sealed interface Answer {
        record Fits() implements Answer {}

        /**
         * DDL after the rows hides what a source was like, and nothing speaks against the table.
         *
         * @param until the first such statement, if it was looked for
         */
        record Excused(@Nullable Position until) implements Answer {}

        /** The upstream could not be asked, so the operator's word stands. */
        record Unasked() implements Answer {}

        record Differs(String how) implements Answer {}

        record Unproven(String why) implements Answer {}
    }

    /** A question that needs a proof fails with an outage while the upstream is down. */
    Answer ask(Question question);

    /** Whether the checks saw that this shape fits a table whose DDL the node applies. */
    default boolean sawAtStart(TableName target, Shape shape) {
        return false;
    }

    /** One that has no upstream to ask, for this reason. */
    static ShapeWitness absent(String reason) {
        return question -> {
            String suspicion = question.doubts().isEmpty()
                    ? "a column of text has another size in bytes than the rows say"
                    : "DDL has reached just one of the two sides";
            return question.needsProof() ? new Answer.Unproven(suspicion + ", and " + reason) : new Answer.Unasked();
        };
    }
}
