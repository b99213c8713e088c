package io.drainer.engine.verify.rows;

import com.google.common.base.Suppliers;
import io.drainer.model.error.Tasks;
import io.drainer.spi.verify.Pairing;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.VerifySession;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;

/** One thread's sessions on the two sides. */
public final class SessionPair implements AutoCloseable {
    record Both<T>(T upstream, T downstream) {
        T on(Side side) {
            return side.pick(upstream, downstream);
        }
    }

    private final VerifySession upstream;
    private final VerifySession downstream;
    private final Supplier<Pairing> pairing =
            Suppliers.memoize(() -> downstream().asDownstreamOf(upstream().version()));
    private final ExecutorService second = Executors.newSingleThreadExecutor(Tasks.daemons("verify-downstream"));

    public SessionPair(Supplier<VerifySession> openUpstream, Supplier<VerifySession> openDownstream) {
        upstream = openUpstream.get();
        try {
            downstream = openDownstream.get();
        } catch (RuntimeException e) {
            upstream.close();
            throw e;
        }
    }

    public VerifySession upstream() {
        return upstream;
    }

    public VerifySession downstream() {
        return downstream;
    }

    public Pairing pairing() {
        return pairing.get();
    }

    /** Does the same on both sides at once. Neither is still at work when this ends, even by a failure. */
    <T> Both<T> both(Function<Side, T> work) {
        CompletableFuture<T> other = CompletableFuture.supplyAsync(() -> work.apply(Side.DOWNSTREAM), second);
        try {
            return new Both<>(work.apply(Side.UPSTREAM), Tasks.join(other));
        } finally {
            other.handle((result, failure) -> true).join();
        }
    }

    /** Lets all scans of the work see each side as it is now. */
    <T> T inSnapshots(Supplier<T> work) {
        try {
            downstream.beginSnapshot();
            upstream.beginSnapshot();
            return work.get();
        } finally {
            downstream.endSnapshot();
            upstream.endSnapshot();
        }
    }

    @Override
    public void close() {
        second.shutdownNow();
        upstream.close();
        downstream.close();
    }
}
