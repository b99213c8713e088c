package io.drainer.mysql.sink;

import com.google.common.base.Suppliers;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mysql.checks.MySqlDownstreamChecks;
import io.drainer.mysql.copy.MySqlCopyTargets;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.copy.CopyTargets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;

/** A MySQL or TiDB downstream. */
public final class MySqlSink implements TableSink {
    private final MySqlSinkSettings settings;
    private final Filter filter;
    private final Supplier<Boolean> ignoresCase = Suppliers.memoize(this::askCaseRule);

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
        return Catalog.fold(table, ignoresCase.get());
    }

    private boolean askCaseRule() {
        try (Connection connection = Connections.open(settings.endpoint())) {
            return new Catalog(connection).ignoresCase();
        } catch (SQLException e) {
            throw SqlFailures.translate(location(), e);
        }
    }

    @Override
    public Optional<Checkpoint> lastMark(NodeId node) {
        try (Connection connection = Connections.open(settings.endpoint())) {
            return new MarkRow(node, location()).read(connection);
        } catch (SQLException e) {
            throw SqlFailures.translate(location(), e);
        }
    }

    @Override
    public CopyTargets targets() {
        return new MySqlCopyTargets(settings.endpoint());
    }

    @Override
    public void eraseMark(NodeId node) {
        try (Connection connection = Connections.open(settings.endpoint())) {
            new MarkRow(node, location()).delete(connection);
        } catch (SQLException e) {
            throw SqlFailures.translate(location(), e);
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
        RawConnection applying = null;
        try {
            applying = RawConnection.open(settings.endpoint());
            return new MySqlSinkConnection(settings, location(), applying, lock);
        } catch (SQLException | RuntimeException e) {
            if (applying != null) {
                applying.close();
            }
            throw e instanceof SQLException failure ? SqlFailures.translate(location(), failure) : (RuntimeException) e;
        }
    }

    @Override
    public DownstreamChecks checks() {
        return new MySqlDownstreamChecks(
                settings.endpoint(), settings.sessionVariables(), settings.partialColumns(), filter);
    }
}
