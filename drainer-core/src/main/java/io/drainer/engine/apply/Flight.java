package io.drainer.engine.apply;

import com.google.common.base.Stopwatch;
import io.drainer.engine.apply.ApplyListener.Stage;
import io.drainer.spi.Lane;
import io.drainer.spi.LaneWrite;
import io.drainer.state.TableJournal;
import java.time.Duration;

/**
 * One batch on a lane, from its first statement to its commit.
 *
 * <pre>
 * write what depends on no earlier batch ──▶ wait until those are committed ──▶ write the rest ──▶ checkpoint, COMMIT
 * </pre>
 *
 * While it waits it holds locks, and an earlier batch may need one of them, such as that on a gap in a unique index. The
 * server cannot see that this is a deadlock. So a batch that has waited for too long gives way: it rolls back, and writes
 * all of its rows in its turn. That is harmless if the earlier batch was only slow.
 */
final class Flight {
    /** A batch has failed beside others, which may be the only reason. On one lane, it succeeds or shows the real one. */
    static final class Collision extends RuntimeException {
        Collision(RuntimeException cause) {
            super(cause.getMessage(), cause);
        }
    }

    final Batch batch;
    final LaneWrite write;
    final Lane lane;
    /** Whether any other batch has run beside it. */
    volatile boolean accompanied;

    Flight(Batch batch, LaneWrite write, Lane lane) {
        this.batch = batch;
        this.write = write;
        this.lane = lane;
    }

    /** On a writer. */
    void run(Committer.Turn turn, TableJournal journal, Pacer.Lap lap, Applier.Parts parts) {
        try {
            Duration writing = write(turn, lap, Stopwatch.createUnstarted(parts.ticker()));
            parts.listener().finished(Stage.WRITE, writing.toNanos());
            Stopwatch committing = Stopwatch.createStarted(parts.ticker());
            turn.conclude(end -> journal.commit(lane, end));
            lap.end(writing, committing.elapsed(), !accompanied);
        } catch (RuntimeException e) {
            throw accompanied ? new Collision(e) : e;
        }
    }

    /** Returns how long the lane was at work. */
    private Duration write(Committer.Turn turn, Pacer.Lap lap, Stopwatch busy) {
        busy.start();
        write.runAhead(lane);
        Duration ahead = busy.stop().elapsed();
        if (!turn.comesWithin(changes -> lap.patience(changes, ahead))) {
            lane.rollBack();
            lap.gaveWay();
            turn.await();
            write.runAhead(lane);
        }
        busy.start();
        write.runInTurn(lane);
        return busy.elapsed();
    }
}
