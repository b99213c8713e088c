package io.drainer.engine.node;

import com.google.common.util.concurrent.MoreExecutors;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Tasks;
import io.drainer.relay.RelayAppender;
import io.drainer.relay.RelayLog;
import io.drainer.spi.Bookkeeping;
import io.drainer.spi.SourceStream;
import io.drainer.spi.TableSink;
import io.drainer.state.Skips;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies the upstream's changes through the filter into the relay log, one {@link #step} at a time. */
public final class Receiver implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);
    private static final Duration SYNC_INTERVAL = Duration.ofSeconds(1);

    /** What a step came to. */
    public enum Result {
        RECEIVED,
        /** The upstream has nothing more for now. */
        CAUGHT_UP,
        /** The relay log is at its cap. */
        NO_ROOM
    }

    private record Link(SourceStream stream, RelayAppender appender, EntryOutput output) {}

    final RelayLog relay;
    private final NodeParts node;
    private final UpstreamParts upstream;
    private final Skips skips;
    private final Consumer<String> admission;
    private volatile @Nullable Link link;
    private @Nullable Progress justChecked;
    private long lastSync;
    private Executor rechecks = MoreExecutors.directExecutor();

    /** The last periodic check of the upstream, until its outcome has been taken. */
    private @Nullable CompletableFuture<Void> recheck;

    /** {@code admission} gets the incarnation that a new connection has reached, and throws if that must not be read yet. */
    Receiver(NodeParts node, UpstreamParts upstream, RelayLog relay, Skips skips, Consumer<String> admission) {
        this.node = node;
        this.upstream = upstream;
        this.relay = relay;
        this.skips = skips;
        this.admission = admission;
        this.lastSync = node.ticker().read();
    }

    /** The position check has just passed for this boundary, so the next connection from it need not repeat it. */
    void checked(Progress from) {
        justChecked = from;
    }

    /** From now on this executor repeats the upstream's checks, so that no change waits for their queries and logins. */
    void recheckOn(Executor executor) {
        rechecks = executor;
    }

    /** Receives what has arrived, connecting first if need be. After an outage it may be called again. */
    public Result step() {
        if (!relay.hasRoom()) {
            return Result.NO_ROOM;
        }
        try {
            Link open = link;
            return receive(open != null ? open : connect());
        } catch (RuntimeException e) {
            Link failed = link;
            close();
            link = null;
            if (failed != null
                    && e instanceof DrainerException fault
                    && fault.transaction().filter(skips::passOver).isPresent()) {
                return passOver(failed, fault.transaction().get());
            }
            throw e;
        }
    }

    /** See {@link SourceStream#idleAt}. */
    Optional<Instant> idleAt() {
        return Optional.ofNullable(link).flatMap(open -> open.stream().idleAt());
    }

    /** Moves past a transaction that could not even be received, unless the relay log has lost some of what came before it. */
    private Result passOver(Link failed, Position transaction) {
        RelayAppender appender = relay.append();
        if (appender.boundary().equals(failed.appender().boundary())) {
            failed.stream().passOver(transaction).forEach(appender::write);
            appender.flush();
        }
        return Result.RECEIVED;
    }

    private Link connect() {
        try {
            finishRecheck();
        } catch (OutageException e) {
            LOG.debug("A check has ended with the last connection, and is made again", e);
            upstream.prechecks().disconnect();
        }
        RelayAppender appender = relay.append();
        Progress from = appender.boundary();
        boolean checked = from.equals(justChecked);
        justChecked = null;
        if (!checked) {
            // A purge or a failover may have happened while we were away.
            upstream.source().requireContinues(from);
            upstream.prechecks().requireStill(true);
        }
        Bookkeeping bookkeeping = node.sink().bookkeeping(node.id()).orElse(null);
        Predicate<TableName> wanted = node.filter()::takesRows;
        SourceStream stream =
                upstream.source().open(from, bookkeeping == null ? wanted : wanted.or(bookkeeping::isKeptIn));
        EntryOutput filtered = node.sink() instanceof TableSink
                ? node.filter().wrapDeferring(appender, stream.hidesCascades())
                : stream.hidesCascades()
                        ? node.filter().wrapGuardingCascades(appender)
                        : node.filter().wrap(appender);
        EntryOutput output =
                bookkeeping == null ? filtered : new EchoGuard(node, upstream.prechecks(), bookkeeping, filtered);
        Link open = new Link(stream, appender, output);
        link = open;
        stream.incarnation().ifPresent(admission);
        LOG.info("Receiving from {} after {}.", upstream.source().location(), from.position());
        return open;
    }

    private Result receive(Link open) {
        boolean caughtUp;
        try {
            caughtUp = open.stream().poll(open.output());
        } catch (RuntimeException e) {
            // What came before the failure is sound, and is applied even if the node then stops.
            flushAfter(e, open.appender());
            throw e;
        }
        // Before the flush, so that what arrives after a failed check is not handed on.
        finishRecheckIfDone();
        open.appender().flush();
        if (node.ticker().read() - lastSync >= SYNC_INTERVAL.toNanos()) {
            open.appender().syncSoon();
            lastSync = node.ticker().read();
            if (recheck == null) {
                recheck = CompletableFuture.runAsync(() -> upstream.prechecks().requireStill(false), rechecks);
                finishRecheckIfDone();
            }
        }
        return caughtUp ? Result.CAUGHT_UP : Result.RECEIVED;
    }

    private void finishRecheckIfDone() {
        if (recheck != null && recheck.isDone()) {
            finishRecheck();
        }
    }

    /** Waits for the periodic check, if one was started, and throws its failure. */
    private void finishRecheck() {
        CompletableFuture<Void> started = recheck;
        recheck = null;
        if (started != null) {
            Tasks.join(started);
        }
    }

    private static void flushAfter(RuntimeException failure, RelayAppender appender) {
        try {
            appender.flush();
            appender.sync();
        } catch (OutageException e) {
            // The fault will be met again, once all that precedes it is in the relay log.
            e.addSuppressed(failure);
            throw e;
        }
    }

    /** Drops the connection. From another thread, it makes the step in progress fail with an outage. */
    @Override
    public void close() {
        Link open = link;
        if (open != null) {
            open.stream().close();
            relay.withdrawOpenUnit();
        }
        upstream.prechecks().disconnect();
    }
}
