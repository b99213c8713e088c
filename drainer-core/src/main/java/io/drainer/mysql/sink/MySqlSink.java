package io.drainer.mysql.sink;

import com.google.common.base.Suppliers;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.checks.MySqlDownstreamChecks;
import io.drainer.mysql.copy.MySqlTargetCatalog;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.verify.MySqlVerifySession;
import io.drainer.spi.Bookkeeping;
import io.drainer.spi.Replica;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.copy.TargetCatalog;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** A MySQL or TiDB downstream. */
public final class MySqlSink implements TableSink {
    private final MySqlSinkSettings settings;
    private final Filter filter;
    private final Supplier<CaseRule> caseRule = Suppliers.memoize(() -> ask(Session::caseRule));

    public MySqlSink(MySqlSinkSettings settings, Filter filter) {
        this.settings = settings;
        this.filter = filter;
    }

    @Override
    public String location() {
        return "the downstream " + settings.endpoint().address();
    }

    @Override
    public TableName claimName(TableName table) {
        return caseRule.get().fold(table);
    }

    @Override
    public Optional<Checkpoint> lastMark(NodeId node) {
        return ask(session -> new MarkRow(session, node).read());
    }

    @Override
    public TargetCatalog catalog() {
        return new MySqlTargetCatalog(settings.endpoint(), settings.collations());
    }

    @Override
    public Optional<Replica> replica() {
        return Optional.of(() -> MySqlVerifySession.downstream(settings.endpoint(), settings.collations()));
    }

    @Override
    public Optional<Bookkeeping> bookkeeping(NodeId reader) {
        return Optional.of(new BookkeepingRows(reader));
    }

    @Override
    public void eraseMark(NodeId node) {
        try (Session session = Session.open("downstream", settings.endpoint())) {
            new MarkRow(session, node).delete();
        }
    }

    @Override
    public TableConnection connect(NodeId node) {
        return connect(NodeLock.applying(node));
    }

    @Override
    public TableConnection connectForCopy(NodeId node, int slot) {
        return connect(NodeLock.copying(node, slot));
    }

    private TableConnection connect(NodeLock lock) {
        Session applying = Session.open("downstream", settings.endpoint(), Purpose.BYTES);
        try {
            return new MySqlSinkConnection(settings, applying, lock);
        } catch (RuntimeException e) {
            applying.abort();
            throw e;
        }
    }

    @Override
    public DownstreamChecks checks() {
        return new MySqlDownstreamChecks(
                settings.endpoint(),
                settings.sessionVariables(),
                settings.partialColumns(),
                settings.collations(),
                filter);
    }

    private <T> T ask(Function<Session, T> question) {
        try (Session session = Session.open("downstream", settings.endpoint())) {
            return question.apply(session);
        }
    }
}
