package io.drainer.engine.apply;

import static io.drainer.engine.apply.ApplierFixture.T;
import static io.drainer.engine.apply.ApplierFixture.rows;
import static io.drainer.engine.apply.ApplierFixture.sql;
import static io.drainer.engine.apply.ApplierFixture.table;
import static io.drainer.engine.apply.ApplierFixture.transaction;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.ShapeWitness.Answer;
import io.drainer.spi.ShapeWitness.Question;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rows without the names of their columns go only into a table that is known to have their shape. */
class ShapeGuardTest {
    private final ApplierFixture node = new ApplierFixture();
    private final List<Question> questions = new ArrayList<>();
    private Answer answer = new Answer.Fits();

    @BeforeEach
    void recordQuestions() {
        node.witness = question -> {
            questions.add(question);
            return answer;
        };
    }

    @Test
    void aTableIsAskedAboutOnceAndThenFollowedThroughItsDdl() {
        node.receive(rows(T, 1));
        node.receive(sql("ALTER TABLE t ADD COLUMN c1 INT"));
        node.receive(sql("RENAME TABLE t TO u"));
        node.receive(rows(table("u"), 2));

        node.apply();

        assertThat(node.stored(table("u"))).containsExactly(1L, 2L);
        assertThat(questions).extracting(Question::target).containsExactly(T);
    }

    @Test
    void neitherNamedRowsNorATableThatTheStreamCreatedNeedAQuestion() {
        node.receive(rows(T, "n", 1));
        node.receive(sql("CREATE TABLE u (n INT)"));
        node.receive(rows(table("u"), 2));

        node.apply();

        assertThat(node.tables.rows).isEqualTo(Map.of(T, List.of(1L), table("u"), List.of(2L)));
        assertThat(questions).isEmpty();
    }

    @Test
    void aChangeByHandIsNoticedAtTheNextConnection() {
        node.receive(rows(T, 1));
        node.apply();
        node.tables.columns.put(T, List.of("first", "n"));
        node.applier().close();
        answer = new Answer.Unproven("nothing shows its order");
        node.receive(rows(T, 2));

        assertThat(node.stop()).hasMessageContainingAll("TABLE_MISMATCH", "nothing shows its order");
        assertThat(node.stored(T)).containsExactly(1L);
    }

    @Test
    void aDifferenceIsRememberedUntilThereIsProofThatItIsMended() {
        answer = new Answer.Differs("n is its column 2");
        node.receive(rows(T, 1));
        assertThat(node.stop()).hasMessageContaining("n is its column 2");

        ShapeWitness upstream = node.witness;
        node.witness = ShapeWitness.absent("the upstream is down");
        assertThat(node.stop()).hasMessageContaining("the upstream is down");

        node.witness = upstream;
        answer = new Answer.Fits();
        node.apply();
        assertThat(node.stored(T)).containsExactly(1L);
        assertThat(node.checkpoint().doubts()).isEmpty();
    }

    @Test
    void anExcuseEndsAtTheStatementThatItRestsOnEvenIfThatNeverRuns() {
        answer = new Answer.Excused(transaction(3));
        node.batchRows = 1;
        node.receive(rows(T, 1));
        node.receive(rows(T, 2));
        node.apply();
        assertThat(questions).hasSize(1);

        answer = new Answer.Differs("it lacks a column");
        node.receive();
        node.receive(rows(T, 3));

        assertThat(node.stop()).hasMessageContaining("it lacks a column");
        assertThat(node.stored(T)).containsExactly(1L, 2L);
    }

    @Test
    void anAlterThatTheFilterLeavesOutRaisesADoubtThatOutlivesTheProcess() {
        FilterSettings withoutDdl =
                new FilterSettings(List.of(), List.of(), List.of(), List.of(), List.of(), false, false);
        node.filter = new Filter(withoutDdl, ApplierFixture.DIALECT);
        node.receive(rows(T, 1));
        node.receive(sql("ALTER TABLE t ADD COLUMN first INT FIRST"));
        node.apply();

        node.restart();
        node.witness = ShapeWitness.absent("the upstream is down");
        node.receive(rows(T, 2));

        assertThat(node.stop()).hasMessageContaining("DDL has reached just one of the two sides");
        assertThat(node.tables.executed).isEmpty();
    }
}
