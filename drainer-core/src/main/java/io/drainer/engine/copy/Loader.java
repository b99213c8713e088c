package io.drainer.engine.copy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.Tasks;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSession;
import io.drainer.spi.WriteMode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Writes and commits a copy's batches through one slot downstream. The caller reads the next batch meanwhile. */
final class Loader implements AutoCloseable {
    private final TableSession session;
    private final int slot;
    private final Executor writer;
    private volatile TableConnection connection;
    private CompletableFuture<Void> writing = CompletableFuture.completedFuture(null);
    private List<Entry.Rows> inFlight = List.of();

    Loader(TableSession session, int slot, Executor writer) {
        this.session = session;
        this.slot = slot;
        this.writer = writer;
        this.connection = session.connect(slot);
    }

    void execute(Entry.Sql statement) {
        session.execute(connection, statement);
    }

    void write(List<Entry.Rows> batch) {
        TableConnection.Write early = connection.prepare(batch, WriteMode.EXACT, false);
        TableConnection.Write write = finish() ? connection.prepare(batch, WriteMode.EXACT, false) : early;
        inFlight = batch;
        writing = CompletableFuture.runAsync(() -> commit(write), writer);
    }

    /** Waits for the last batch, and returns whether the connection had to be replaced for it. */
    @CanIgnoreReturnValue
    boolean finish() {
        try {
            Tasks.join(writing);
            return false;
        } catch (DrainerException refusal) {
            writing = CompletableFuture.completedFuture(null);
            repeatRowByRow(refusal);
            return true;
        }
    }

    /** Some rows go in only by themselves, and of the others the message then names the guilty one. */
    private void repeatRowByRow(DrainerException refusal) {
        if (!inFlight.stream()
                .allMatch(rows -> connection.isTransactional(rows.table().name()))) {
            throw refusal;
        }
        connection.close();
        connection = session.connect(slot);
        commit(connection.prepare(inFlight, WriteMode.EXACT, true));
    }

    private void commit(TableConnection.Write write) {
        write.run();
        connection.commit();
    }

    /** Drops the connection, from any thread. The next one in this slot waits until the server has ended it. */
    @Override
    public void close() {
        connection.close();
    }
}
