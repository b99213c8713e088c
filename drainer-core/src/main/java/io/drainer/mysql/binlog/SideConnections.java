package io.drainer.mysql.binlog;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.UpstreamLookups;
import io.drainer.mysql.binlog.event.XidSearch;
import io.drainer.mysql.server.Endpoint;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers an assembler's questions, each over a connection of its own, since the stream's is busy with its dump. */
final class SideConnections implements UpstreamLookups {
    private final Endpoint endpoint;
    private final Supplier<Optional<String>> systemZoneName =
            Suppliers.memoize(() -> ask(BinlogServer::systemZoneName));
    private final Map<String, String> globals;
    private volatile @Nullable BinlogServer inUse;
    private volatile boolean aborted;

    SideConnections(Endpoint endpoint, Map<String, String> globals) {
        this.globals = globals;
        this.endpoint = endpoint;
    }

    @Override
    public String systemZoneAt(long seconds) {
        return ask(upstream -> upstream.systemZoneAt(seconds));
    }

    @Override
    public Optional<String> systemZoneName() {
        return systemZoneName.get();
    }

    @Override
    public Map<String, String> globals() {
        return globals;
    }

    @Override
    public Optional<PresentTable> table(TableName name) {
        return ask(upstream -> upstream.table(name));
    }

    @Override
    public Optional<String> definition(TableName name) {
        return ask(upstream -> upstream.definition(name));
    }

    private <T> T ask(Function<BinlogServer, T> question) {
        try (BinlogServer upstream = connect()) {
            return question.apply(upstream);
        }
    }

    @Override
    public Optional<TransactionId> findPrepared(String xid, Position at) {
        for (BinlogServer.BinlogFile file : Lists.reverse(ask(BinlogServer::files))) {
            XidSearch search = new XidSearch(xid, at);
            readFile(file, search::accept);
            if (search.isMentioned()) {
                return search.prepared();
            }
        }
        return Optional.empty();
    }

    private void readFile(BinlogServer.BinlogFile file, Consumer<Event> events) {
        BinlogServer upstream = connect();
        try {
            Dump dump = Dump.start(upstream, file.start(), false);
            for (Event event = dump.next(); event != null && event.file().equals(file.name()); event = dump.next()) {
                events.accept(event);
            }
        } finally {
            upstream.abort();
        }
    }

    @Override
    public void fetchAgain(TransactionId transaction, Consumer<Event> events) {
        BinlogServer upstream = connect();
        try {
            TransactionReader.find(upstream, transaction)
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.WRONG_UPSTREAM,
                            "%s no longer has the XA transaction that was prepared at %s"
                                    .formatted(upstream.name(), transaction.position()),
                            PositionCheck.AFTER_A_LOSS))
                    .readBody(events);
        } finally {
            upstream.abort();
        }
    }

    /** Ends the lookup under way, from any thread, and fails those that follow. */
    void abort() {
        aborted = true;
        BinlogServer upstream = inUse;
        if (upstream != null) {
            upstream.abort();
        }
    }

    private BinlogServer connect() {
        BinlogServer upstream = BinlogServer.connect(endpoint);
        inUse = upstream;
        if (aborted) {
            upstream.abort();
        }
        return upstream;
    }
}
