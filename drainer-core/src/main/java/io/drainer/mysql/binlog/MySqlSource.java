package io.drainer.mysql.binlog;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.binlog.MySqlSourceSettings.Start;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL or MariaDB server, read through its row binlog. The kind of a node's position decides whether it is read by
 * GTID or by file and offset, whatever the server's gtid_mode has become since.
 */
public final class MySqlSource implements Source {
    private final Endpoint endpoint;
    private final Start start;

    /** The id of the server that last passed the whole position check. */
    private volatile @Nullable String lastChecked;

    public MySqlSource(MySqlSourceSettings settings) {
        endpoint = settings.endpoint();
        start = settings.start();
    }

    @Override
    public String location() {
        return endpoint.address();
    }

    @Override
    public Optional<String> id() {
        return Optional.of(ask(BinlogState::id));
    }

    @Override
    public Progress configuredStart() {
        Progress first = ask(binlog -> Progress.at(binlog.id(), resolveStart(binlog)));
        TransactionId last =
                first.position() instanceof DomainGtids gtids ? new HistoryCheck(endpoint).fingerprintAt(gtids) : null;
        return new Progress(first.upstreamId(), first.position(), last, Map.of(), null);
    }

    private <T> T ask(Function<BinlogState, T> question) {
        try (Session upstream = Dump.connect(endpoint)) {
            return question.apply(new BinlogState(upstream));
        }
    }

    private Position resolveStart(BinlogState binlog) {
        if (start instanceof Start.At at) {
            // An empty gtid_binlog_pos reads as an empty GTID set.
            boolean noDomains =
                    at.position().equals(GtidSet.EMPTY) && binlog.session().has(Trait.DOMAIN_GTIDS);
            return noDomains ? DomainGtids.EMPTY : at.position();
        }
        return start instanceof Start.Earliest ? binlog.earliest() : binlog.latest();
    }

    @Override
    public Position head(Position like) {
        return ask(binlog -> binlog.endLike(like));
    }

    @Override
    public Optional<List<TableName>> tables() {
        try (Session upstream = Dump.connect(endpoint)) {
            return Optional.of(new Catalog(upstream).tableNames());
        }
    }

    @Override
    public void requireContinues(Progress from) {
        String id = ask(binlog -> {
            PositionCheck.require(binlog.session(), from);
            return binlog.id();
        });
        HistoryCheck history = new HistoryCheck(endpoint);
        boolean recognised = from.last() != null && history.requireSameTransaction(from.last(), from.position());
        if (!recognised && !from.upstreamId().isEmpty() && !from.upstreamId().equals(id)) {
            try (Session upstream = Dump.connect(endpoint)) {
                PositionCheck.requireKinship(upstream, from);
            }
        }
        if (from.position() instanceof BinlogOffset offset) {
            history.requireBoundary(offset);
        } else if (from.position() instanceof DomainGtids) {
            history.requireDumpByDomains(from);
        }
        lastChecked = id;
    }

    @Override
    public SourceStream open(Progress from, Predicate<TableName> wanted) {
        Session upstream = Dump.connect(endpoint);
        try {
            // Once more, on the connection that will stream: the address may lead to another server by now.
            PositionCheck.require(upstream, from);
            if (upstream.has(Trait.DOMAIN_GTIDS)) {
                requireChecked(new BinlogState(upstream), from);
            }
            return new BinlogStream(upstream, endpoint, from, wanted);
        } catch (RuntimeException e) {
            upstream.abort();
            throw e;
        }
    }

    /** MariaDB's positions do not tell a replica from a stranger, so a new server must be the one whose history was looked at. */
    private void requireChecked(BinlogState binlog, Progress from) {
        String checked = lastChecked;
        if (checked != null
                && PositionCheck.isAnother(binlog, from.upstreamId())
                && PositionCheck.isAnother(binlog, checked)) {
            throw new OutageException(
                    binlog.session().name() + " is another server than at the last check of the position", null);
        }
    }
}
