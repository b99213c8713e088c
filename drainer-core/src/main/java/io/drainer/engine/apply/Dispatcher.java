package io.drainer.engine.apply;

import com.google.common.collect.Lists;
import io.drainer.spi.Lane;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.PiecewiseWrite;
import io.drainer.state.TableJournal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Puts batches of whole transactions on lanes, as many at once as the {@link Pacer} allows. For the applier's thread. */
final class Dispatcher {
    /** A batch that can write less than this ahead of its turn is not worth a connection of its own. */
    private static final double LEAST_SHARE_AHEAD = 0.2;

    private final Applier.Parts parts;
    private final Lanes lanes;
    private final LanePool pool;
    private final ReadAhead readAhead;
    private final Pacer pacer;
    private final Committer committer;
    private final TableJournal journal;

    /** Those that may be uncommitted, from the oldest to the newest. */
    private final List<Flight> flights = new ArrayList<>();

    Dispatcher(Applier.Parts parts, Lanes lanes, Pacer pacer, Committer committer, TableJournal journal) {
        this.parts = parts;
        this.lanes = lanes;
        this.pool = new LanePool(parts, lanes);
        this.readAhead = new ReadAhead(parts, pool);
        this.pacer = pacer;
        this.committer = committer;
        this.journal = journal;
    }

    /** Returns once the batch has been started. */
    void launch(Batch batch) {
        forgetCommitted();
        // A batch that is not full shows that the node is keeping up, unless it is the end of a backlog.
        boolean hurried = batch.full || (!flights.isEmpty() && flights.get(flights.size() - 1).batch.full);
        int width = hurried ? pacer.lanes() : 1;
        List<Flight> beside = flights.subList(Math.max(0, flights.size() - (width - 1)), flights.size());
        List<LaneWrite> uncommitted = List.copyOf(Lists.transform(beside, flight -> flight.write));
        LaneWrite write = driverFor(batch)
                .map(driver -> lanes.prepareInPieces(batch.rows, batch.mode, uncommitted, driver))
                .orElseGet(() -> lanes.prepare(batch.rows, batch.mode, uncommitted));
        if (flights.isEmpty()) {
            // What may be running was launched by other means, and the write knows nothing of its rows.
            committer.await();
        }
        Lane lane = awaitLane(write.shareAhead() < LEAST_SHARE_AHEAD ? 1 : width);

        Flight flight = new Flight(batch, write, lane);
        flights.add(flight);
        flights.forEach(each -> each.accompanied |= flights.size() > 1);
        Pacer.Lap lap = pacer.start(batch, flights.size(), changesInFlight());
        committer.launchBeside(batch, turn -> {
            flight.run(turn, journal, lap, parts);
            pool.giveBack(lane);
        });
        pool.shrink();
    }

    /** Empty unless free lanes may read ahead of the batch's write. That may also be launched by other means. */
    Optional<PiecewiseWrite.Driver> driverFor(Batch batch) {
        return readAhead.driverFor(batch);
    }

    /** Waits until fewer than {@code width} batches are running, and there are memory and a connection for one more. */
    private Lane awaitLane(int width) {
        while (true) {
            forgetCommitted();
            if (flights.size() < width && hasMemory()) {
                Optional<Lane> free = pool.take();
                if (free.isPresent()) {
                    return free.get();
                }
                pool.grow().ifPresentOrElse(committer::awaitOldestOr, committer::awaitOldest);
            } else {
                committer.awaitOldest();
            }
        }
    }

    private boolean hasMemory() {
        long bytes = flights.stream().mapToLong(flight -> flight.batch.bytes).sum();
        return !pacer.memory().isReachedBy(changesInFlight(), bytes);
    }

    private int changesInFlight() {
        return flights.stream().mapToInt(flight -> flight.batch.rowCount).sum();
    }

    private void forgetCommitted() {
        flights.subList(0, Math.max(0, flights.size() - committer.countRunning()))
                .clear();
    }

    /** To be called before a batch is launched by other means, and when there is none to launch. */
    void settle() {
        committer.await();
        flights.clear();
        pool.shrink();
    }

    /** No batch may be running. */
    void closeFurtherLanes() {
        pool.shrinkToOne();
    }

    /** Drops all lanes, from any thread. */
    void abort() {
        pool.abort();
    }
}
