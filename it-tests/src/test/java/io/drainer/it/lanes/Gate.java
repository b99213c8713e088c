package io.drainer.it.lanes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Locks a {@link Ledger}'s tickets downstream, so that every batch from some transfer on stands still in an open transaction.
 * A node then opens all the lanes that it thinks useful.
 */
final class Gate implements AutoCloseable {
    /** The first batches of a backlog pass, since a node measures those before it uses lanes. */
    private static final int FREE = 30;

    private static final int STAGES = 6;
    private static final int TICKETS_PER_STAGE = 30;

    /** A backlog of this many transfers reaches through all stages. */
    static final int TRANSFERS = FREE + STAGES * TICKETS_PER_STAGE;

    private static final int POLLS_PER_STAGE = 20;

    private final MySqlServer downstream;
    private final Deque<Connection> stages = new ArrayDeque<>();
    private List<List<String>> waiting = List.of();
    private int pollsUnchanged;

    /** {@code applied} is the number of transfers that the downstream holds. */
    Gate(MySqlServer downstream, String database, int applied) throws SQLException {
        this.downstream = downstream;
        for (int first = applied + FREE + 1; stages.size() < STAGES; first += TICKETS_PER_STAGE) {
            Connection stage = downstream.connect();
            stages.add(stage);
            stage.setAutoCommit(false);
            String tickets = IntStream.range(first, first + TICKETS_PER_STAGE)
                    .mapToObj(String::valueOf)
                    .collect(joining(","));
            Queries.text(stage, "SELECT used FROM %s.tickets WHERE id IN (%s) FOR UPDATE".formatted(database, tickets));
        }
    }

    /**
     * To be polled. How many lanes a node uses depends on what it has measured, so if it stays at one, this lets it go on to the
     * next stage.
     */
    boolean holdsSeveralLanes() {
        List<List<String>> now = downstream.rows(
                "SELECT id, info FROM information_schema.processlist WHERE info LIKE '%`tickets`%' AND id <> CONNECTION_ID() ORDER BY id");
        pollsUnchanged = !now.isEmpty() && now.equals(waiting) ? pollsUnchanged + 1 : 0;
        waiting = now;
        if (pollsUnchanged == POLLS_PER_STAGE) {
            openStage();
            assertThat(stages)
                    .as("stages left, for a node that keeps to one lane")
                    .isNotEmpty();
        }
        return pollsUnchanged > 1 && waiting.size() > 1;
    }

    private void openStage() {
        try (Connection stage = stages.remove()) {
            stage.commit();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    void open() {
        while (!stages.isEmpty()) {
            openStage();
        }
    }

    @Override
    public void close() {
        open();
    }
}
