package io.drainer.engine.verify.rows;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.drainer.model.error.Tasks;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One thread's sessions on the two sides. */
public final class Servers implements AutoCloseable {
    record Both<T>(T upstream, T downstream) {}

    private final Endpoint upstreamEndpoint;
    private final VerifiedServer upstream;
    private final VerifiedServer downstream;
    private final ExecutorService second = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setNameFormat("verify-downstream")
            .setDaemon(true)
            .build());
    private @Nullable RawConnection calculator;

    public Servers(Endpoint upstreamEndpoint, Endpoint downstreamEndpoint) {
        this.upstreamEndpoint = upstreamEndpoint;
        upstream = new VerifiedServer("upstream", upstreamEndpoint);
        try {
            downstream = new VerifiedServer("downstream", downstreamEndpoint);
        } catch (RuntimeException e) {
            upstream.close();
            throw e;
        }
    }

    public VerifiedServer upstream() {
        return upstream;
    }

    public VerifiedServer downstream() {
        return downstream;
    }

    VerifiedServer on(Side side) {
        return side.pick(upstream, downstream);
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

    /** Lets all queries of the work see each side as it is now. */
    <T> T inSnapshots(Supplier<T> work) {
        try {
            downstream.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
            upstream.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
            return work.get();
        } finally {
            downstream.execute("ROLLBACK");
            upstream.execute("ROLLBACK");
        }
    }

    /** The one value of a query that reads no table, and whose literals may be any bytes. */
    byte[] calculate(SqlText query) {
        try {
            if (calculator == null) {
                calculator = RawConnection.open(upstreamEndpoint);
                calculator.execute(VerifiedServer.SETTINGS);
            }
            return calculator.list(query, row -> row.getBytes(1)).get(0);
        } catch (SQLException e) {
            throw SqlFailures.translate("the upstream " + upstreamEndpoint.address(), e);
        }
    }

    @Override
    public void close() {
        second.shutdownNow();
        upstream.close();
        downstream.close();
        if (calculator != null) {
            calculator.close();
        }
    }
}
