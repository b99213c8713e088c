package io.drainer.it.history.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.apply.Writers;
import io.drainer.it.history.History;
import io.drainer.it.history.HistorySuite;
import io.drainer.model.Entry;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.WriteMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.RandomGenerator;

/** Puts one mistake at a time into the order of lanes, and requires the simulation to name the promise that it breaks. */
class OrderingMistakesIT extends HistorySuite {
    /** As many as {@link SimulationIT} has with backlogs. */
    private static final int HISTORIES = 600;

    private static final int SPARE_CONNECTIONS = 100;

    @Example
    void batchCommitsWithoutWaitingForItsTurn() {
        requireCaught(
                "IN TURN: a batch wrote what was held back",
                history -> history.play(new FakeUpstream(false), downstreamFor(history), tally, Impatient::new));
    }

    /** Tells a writer that the batch before its own has been committed. */
    private static final class Impatient implements Writers {
        private final Writers writers;
        private final ThreadLocal<Boolean> onWriter = ThreadLocal.withInitial(() -> false);

        Impatient(Writers writers) {
            this.writers = writers;
        }

        @Override
        public void execute(Runnable task) {
            writers.execute(() -> {
                onWriter.set(true);
                task.run();
                onWriter.remove();
            });
        }

        @Override
        public void await(CompletableFuture<?> work) {
            if (onWriter.get()) {
                work.complete(null);
            } else {
                writers.await(work);
            }
        }

        @Override
        public boolean await(CompletableFuture<?> work, Duration timeout) {
            await(work);
            return true;
        }
    }

    @Example
    void changeRunsAheadOfTheBatchThatItDependsOn() {
        requireCaughtOnLanes("IN ORDER", first -> new FakeLanes(first) {
            @Override
            public LaneWrite prepare(List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted) {
                // Only the batch just before is looked at.
                return super.prepare(
                        rows, mode, uncommitted.subList(Math.max(0, uncommitted.size() - 1), uncommitted.size()));
            }
        });
    }

    @Example
    void whatWasHeldBackRunsEarly() {
        requireCaughtOnLanes("IN ORDER", first -> new FakeLanes(first) {
            @Override
            void run(FakeLane lane, List<Plan.StepGroup<TableName>> groups, boolean inTurn) {
                if (!inTurn) {
                    super.run(lane, groups, false);
                    super.run(lane, groups, true);
                }
            }
        });
    }

    @Example
    void whatWasRolledBackIsNotWrittenAgain() {
        requireCaughtOnLanes("AT THE CHECKPOINT", first -> new FakeLanes(first) {
            private final Set<Object> ranAhead = Sets.newIdentityHashSet();

            @Override
            void run(FakeLane lane, List<Plan.StepGroup<TableName>> groups, boolean inTurn) {
                if (inTurn || ranAhead.add(groups)) {
                    super.run(lane, groups, inTurn);
                }
            }
        });
    }

    @Example
    void laterBatchNeverGivesWay() {
        requireCaught(
                "NEVER HANGS",
                history -> history.play(new FakeUpstream(false), downstreamFor(history), tally, Patient::new));
    }

    private record Patient(Writers writers) implements Writers {
        @Override
        public void execute(Runnable task) {
            writers.execute(task);
        }

        @Override
        public void await(CompletableFuture<?> work) {
            writers.await(work);
        }

        @Override
        public boolean await(CompletableFuture<?> work, Duration timeout) {
            await(work);
            return true;
        }
    }

    @Example
    void successorLeavesLanesAlive() {
        requireCaught(
                "ONE WRITER",
                history -> history.play(
                        new FakeUpstream(false),
                        new FakeDownstream(history.setup().joined(), SPARE_CONNECTIONS, tally) {
                            @Override
                            void endLanesBefore(FakeConnection successor) {}
                        },
                        tally));
    }

    /** Without this, a failure could not be shrunk, nor repeated from its seed. */
    @Example
    void historyReplaysExactly() {
        histories().limit(40).forEach(history -> assertThat(callsOf(history)).isEqualTo(callsOf(history)));
    }

    /** Each part of a batch as it is sent, with what is committed at that moment. */
    private List<String> callsOf(History history) {
        List<String> calls = new ArrayList<>();
        playOnLanes(history, first -> new FakeLanes(first) {
            @Override
            void run(FakeLane lane, List<Plan.StepGroup<TableName>> groups, boolean inTurn) {
                calls.add(lane.node + " " + lane.batchNumber() + " " + inTurn + " " + lane.server.tables);
                super.run(lane, groups, inTurn);
            }
        });
        return calls;
    }

    private void requireCaughtOnLanes(String promise, Function<FakeConnection, Lanes> lanes) {
        requireCaught(promise, history -> playOnLanes(history, lanes));
    }

    private void playOnLanes(History history, Function<FakeConnection, Lanes> lanes) {
        FakeDownstream downstream = new FakeDownstream(history.setup().joined(), SPARE_CONNECTIONS, tally) {
            @Override
            Lanes lanesOf(FakeConnection first) {
                return lanes.apply(first);
            }
        };
        history.play(new FakeUpstream(false), downstream, tally);
    }

    private FakeDownstream downstreamFor(History history) {
        return new FakeDownstream(history.setup().joined(), SPARE_CONNECTIONS, tally);
    }

    /** A mistake may break other promises too, in other histories. */
    private void requireCaught(String promise, Consumer<History> play) {
        List<Throwable> others = new ArrayList<>();
        int played = 0;
        for (History history : (Iterable<History>) histories()::iterator) {
            played++;
            Throwable failure = catchThrowable(() -> play.accept(history));
            if (failure instanceof AssertionError
                    && String.valueOf(failure.getMessage()).contains(promise)) {
                System.out.printf(
                        "History %d broke %s%n",
                        played, failure.getMessage().strip().lines().findFirst().orElseThrow());
                // The same history must pass without the mistake.
                history.play(new FakeUpstream(false), downstreamFor(history), tally);
                return;
            }
            if (failure != null) {
                others.add(failure);
            }
        }
        throw new AssertionError("no history broke %s; the other failures were %s".formatted(promise, others));
    }

    private static Stream<History> histories() {
        RandomGenerator<History> generator = History.withBacklogs(5).generator(HISTORIES);
        Random random = new Random(1);
        return Stream.generate(() -> generator.next(random).value()).limit(HISTORIES);
    }

    /** Each test stops at the first broken promise, however few faults have occurred by then. */
    @Override
    protected void requireCoverage(String title) {}
}
