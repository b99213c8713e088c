package io.drainer.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.Engine;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.UpstreamLookups;
import io.drainer.mysql.binlog.event.XidSearch;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.SessionZone;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers an assembler's questions, each over a connection of its own, since the stream's is busy with its dump. */
final class SideConnections implements UpstreamLookups {
    private static final Logger LOG = LoggerFactory.getLogger(SideConnections.class);

    private final Endpoint endpoint;
    private final Supplier<Optional<String>> systemZoneName =
            Suppliers.memoize(() -> ask(upstream -> SessionZone.system(upstream).identify()));
    private final Supplier<List<Collation>> collations =
            Suppliers.memoize(() -> ask(upstream -> new Catalog(upstream).collations()));
    private final Map<String, String> globals;
    private volatile @Nullable Session inUse;
    private volatile boolean aborted;

    SideConnections(Endpoint endpoint, Map<String, String> globals) {
        this.globals = globals;
        this.endpoint = endpoint;
    }

    @Override
    public String systemZoneAt(long seconds) {
        return ask(upstream -> SessionZone.system(upstream).offsetAt(seconds));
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
    public Optional<Collation> collation(int id) {
        return collations.get().stream().filter(each -> each.id() == id).findFirst();
    }

    @Override
    public boolean hasEngine(Engine engine) {
        String query = "SELECT engine FROM information_schema.engines WHERE support IN ('YES', 'DEFAULT')";
        return ask(upstream -> upstream.texts(query)).stream()
                .map(Engine::named)
                .anyMatch(engine::equals);
    }

    @Override
    public Optional<TableFacts.Storage> table(TableName name) {
        return ask(upstream -> new Catalog(upstream).facts(name).storage());
    }

    @Override
    public Optional<String> definition(TableName name) {
        return ask(upstream -> {
            try {
                return Optional.of(new String(new Catalog(upstream).showCreateTable(name), UTF_8));
            } catch (DrainerException missingOrHidden) {
                return Optional.empty();
            }
        });
    }

    @Override
    public Optional<Long> createdAt(TableName name) {
        return ask(upstream -> {
            // In a zone with summer time, one hour of the year has two meanings.
            upstream.execute("SET time_zone = '+00:00'");
            return upstream.first(
                    "SELECT UNIX_TIMESTAMP(create_time) FROM information_schema.tables"
                            + " WHERE table_schema = ? AND table_name = ? AND create_time IS NOT NULL",
                    row -> row.getLong(1),
                    name.schema(),
                    name.table());
        });
    }

    /** Empty if the address leads to another server, or no further connection is to be had. The stream needs none. */
    Optional<String> incarnationOf(String id) {
        try {
            return ask(upstream -> Optional.of(new BinlogState(upstream))
                    .filter(binlog -> binlog.id().equals(id))
                    .map(BinlogState::incarnation));
        } catch (OutageException | DrainerException unavailable) {
            return Optional.empty();
        }
    }

    <T> T ask(Function<Session, T> question) {
        try (Session upstream = connect()) {
            return question.apply(upstream);
        }
    }

    @Override
    public Map<String, TransactionId> findPrepared(String xid, Position at) {
        Map<String, TransactionId> found = new HashMap<>();
        Set<String> settledLater = new HashSet<>();
        for (BinlogState.ListedFile file : Lists.reverse(ask(upstream -> new BinlogState(upstream).files()))) {
            XidSearch search = new XidSearch(xid, at);
            read(
                    upstream -> Dump.start(upstream, file.start(), false),
                    new BinlogOffset(file.name(), Long.MAX_VALUE),
                    search::accept);
            Maps.filterKeys(search.prepared(), each -> !settledLater.contains(each))
                    .forEach(found::putIfAbsent);
            settledLater.addAll(search.settledFromEarlierFiles());
            if (search.isMentioned()) {
                break;
            }
        }
        return found;
    }

    /** Hands over the events of a dump up to {@code end}, or up to where a crash of MariaDB has left half an event. */
    void read(Function<Session, Dump> start, BinlogOffset end, Consumer<Event> events) {
        Session upstream = connect();
        try {
            Dump dump = start.apply(upstream);
            for (Event event = dump.next(); event != null && end.covers(event.end()); event = dump.next()) {
                events.accept(event);
            }
        } catch (OutageException | DrainerException e) {
            if (!upstream.has(Trait.DOMAIN_GTIDS)
                    || !String.valueOf(e.getMessage()).contains(Dump.TRUNCATED)) {
                throw e;
            }
        } finally {
            upstream.abort();
        }
    }

    @Override
    public OptionalLong lengthAt(BinlogOffset start) {
        Session upstream = connect();
        try {
            return TransactionReader.lengthAt(upstream, start);
        } finally {
            upstream.abort();
        }
    }

    @Override
    public void fetchAgain(TransactionId transaction, Consumer<Event> events) {
        Session upstream = connect();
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

    @Override
    public void fetchTogether(Collection<TransactionId> transactions, Keeper keeper) {
        FetchPass pass = new FetchPass(transactions, keeper);
        // A dump ends early at a long stretch without any of them, or where a crash has cut a file short.
        for (int before = Integer.MAX_VALUE; pass.left() > 0 && pass.left() < before; ) {
            before = pass.left();
            Session upstream = connect();
            try {
                pass.run(upstream);
            } catch (OutageException | DrainerException e) {
                LOG.debug("A dump for prepared XA transactions has ended early", e);
            } finally {
                upstream.abort();
            }
        }
    }

    /** Ends the lookup under way, from any thread, and fails those that follow. */
    void abort() {
        aborted = true;
        Session upstream = inUse;
        if (upstream != null) {
            upstream.abort();
        }
    }

    private Session connect() {
        Session upstream = Dump.connect(endpoint);
        inUse = upstream;
        if (aborted) {
            upstream.abort();
        }
        return upstream;
    }
}
