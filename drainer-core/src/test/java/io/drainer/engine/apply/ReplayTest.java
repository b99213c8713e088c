package io.drainer.engine.apply;

import static io.drainer.engine.apply.ApplierFixture.T;
import static io.drainer.engine.apply.ApplierFixture.rows;
import static io.drainer.engine.apply.ApplierFixture.sql;
import static io.drainer.engine.apply.ApplierFixture.through;
import static io.drainer.engine.apply.ApplierFixture.transaction;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.WriteMode;
import io.drainer.state.ResumeState.ReplayWindow;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that the downstream may hold already. */
class ReplayTest {
    private final ApplierFixture node = new ApplierFixture();

    private void adoptWindowThrough(@Nullable Position end) {
        node.editCheckpoint(state -> state.withReplay(new ReplayWindow(end)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyTheWindowIsReplayed(boolean safeMode) {
        node.safeMode = safeMode;
        adoptWindowThrough(through(2));
        IntStream.rangeClosed(1, 3).forEach(row -> node.receive(rows(T, row)));

        node.apply();

        assertThat(node.tables.modes)
                .isEqualTo(Map.of(
                        1L,
                        WriteMode.REPLAY,
                        2L,
                        WriteMode.REPLAY,
                        3L,
                        safeMode ? WriteMode.OVERWRITE : WriteMode.EXACT));
        assertThat(node.checkpoint().replay()).isNull();
    }

    @Test
    void aWindowWithoutAnEndReachesToWhereTheUpstreamFirstStood() {
        adoptWindowThrough(null);
        node.receive(rows(T, 1));
        node.steps.failAt("before row", Steps.Failure.CRASH);

        node.applyThroughFailures(() -> node.receive(rows(T, 2)));

        assertThat(node.tables.modes).isEqualTo(Map.of(1L, WriteMode.REPLAY, 2L, WriteMode.EXACT));
    }

    @Test
    void aWindowWithoutAnEndIsNotEnteredWithoutAnUpstream() {
        node.hasUpstream = false;
        adoptWindowThrough(null);
        node.receive(rows(T, 1));

        assertThat(node.stop()).hasMessageContainingAll("needs the upstream", "drainer run");
        assertThat(node.tables.modes).isEmpty();
    }

    @Test
    void aStatementThatMayHaveRunIsTriedOnlyIfASecondRunDoesNoHarm() {
        adoptWindowThrough(through(2));
        node.receive(sql("ALTER TABLE t ADD COLUMN c1 INT"));
        node.receive(sql("RENAME TABLE t TO u"));

        DrainerException fault = node.stop();

        assertThat(fault.code()).isEqualTo(ErrorCode.REPLAY_UNSAFE);
        assertThat(fault.remedy()).contains("drainer skip " + transaction(2));
        assertThat(node.tables.executed).containsExactly("ALTER TABLE t ADD COLUMN c1 INT");
    }

    @Test
    void theRefusalOfSuchAStatementIsPutDownToTheDoubt() {
        adoptWindowThrough(through(1));
        node.receive(sql("ALTER TABLE t ADD COLUMN c1 INT"));
        node.tables.refusalOfDdl = new DrainerException(ErrorCode.SERVER_REJECTED, "duplicate column", "none");

        assertThat(node.stop()).hasMessageContainingAll("REPLAY_UNSAFE", "may have run", "duplicate column");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 100})
    void aWriteWithoutRollbackStopsAtTheSameRowAgainAndThenGoesOnFromThere(int batchRows) {
        node.batchRows = batchRows;
        node.tables.nonTransactional.add(T);
        node.receive(rows(T, 1, 2), rows(T, 3, 4, 5));
        node.tables.refusesRow = row -> row == 4;

        assertThat(node.stop().problem()).contains("row 4");
        assertThat(node.stop().problem()).contains("row 4");
        node.tables.refusesRow = row -> false;
        node.apply();

        assertThat(node.stored(T)).containsExactly(1L, 2L, 3L, 4L, 5L);
        assertThat(node.tables.modes.values()).containsOnly(WriteMode.EXACT);
    }
}
