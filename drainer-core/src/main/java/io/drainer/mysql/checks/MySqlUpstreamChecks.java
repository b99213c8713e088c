package io.drainer.mysql.checks;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.checks.binlog.BinlogChecks;
import io.drainer.mysql.checks.binlog.BinlogFilterCheck;
import io.drainer.mysql.checks.binlog.GtidModeCheck;
import io.drainer.mysql.checks.binlog.RetentionCheck;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.server.AccountLimitsCheck;
import io.drainer.mysql.checks.server.ServerChecks;
import io.drainer.mysql.checks.server.UpstreamPrivilegesCheck;
import io.drainer.mysql.checks.shape.SeenShapes;
import io.drainer.mysql.checks.shape.UpstreamTables;
import io.drainer.mysql.checks.shape.UpstreamWitness;
import io.drainer.mysql.checks.table.MergeTablesCheck;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Flavour;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.Source;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.CheckedUpstream;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.UpstreamChecks;
import io.drainer.spi.check.Verdict;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The checks of a MySQL upstream. A round holds one session on it, which the downstream's checks go on to use. */
public final class MySqlUpstreamChecks implements UpstreamChecks {
    private final MySqlSourceSettings settings;
    private final Source binlog;
    private final Filter filter;

    private volatile boolean mayBecomeReplica;
    private volatile Optional<SeenShapes> seenShapes = Optional.empty();

    public MySqlUpstreamChecks(MySqlSourceSettings settings, Source binlog, Filter filter) {
        this.settings = settings;
        this.binlog = binlog;
        this.filter = filter;
    }

    Endpoint endpoint() {
        return settings.endpoint();
    }

    @Override
    public Optional<CheckedUpstream> check(CheckRound round, Startup startup, RowFormat needed) {
        CheckedServer server = round.obtain(CheckName.UPSTREAM, this::connect).orElse(null);
        if (server == null) {
            return Optional.empty();
        }
        round.closeAtEnd(server::close);
        Flavour flavour = server.session().flavour();
        round.judge(CheckName.UPSTREAM, () -> ServerChecks.connection(server));
        round.judge(
                CheckName.UPSTREAM_VERSION, () -> ServerChecks.version(server.name(), flavour, flavour.asUpstream()));
        if (flavour.asUpstream().isPresent()) {
            return Optional.empty();
        }
        Optional<Inventory> listed = round.obtain(CheckName.UPSTREAM, () -> Inventory.of(server, filter));
        Inventory inventory = listed.orElse(Inventory.NOTHING);
        round.judge(
                CheckName.UPSTREAM_PRIVILEGES,
                new UpstreamPrivilegesCheck(server, inventory, filter, startup, needed != RowFormat.AS_LOGGED));
        round.judge(CheckName.ACCOUNT_LIMITS, AccountLimitsCheck.ofUpstream(server, startup));
        round.judge(CheckName.MERGE_TABLES, new MergeTablesCheck(server, inventory, filter));
        checkBinlog(round, server, startup, needed);
        if (server.isOn("log_bin")) {
            checkOmissions(round, server, () -> inventory, startup.isFirst());
        }
        return listed.map(tables -> new CheckedMySql(server, tables, binlog, seen -> seenShapes = Optional.of(seen)));
    }

    private CheckedServer connect() {
        return CheckedServer.connect("upstream", endpoint());
    }

    private void checkBinlog(CheckRound round, CheckedServer server, Startup startup, RowFormat needed) {
        BinlogChecks checks = new BinlogChecks(server);
        round.judge(CheckName.BINLOG, checks::enabled);
        round.judge(CheckName.BINLOG_FORMAT, checks::format);
        round.judge(CheckName.BINLOG_ROW_IMAGE, () -> checks.rowImage(needed));
        round.judge(CheckName.GTID_MODE, new GtidModeCheck(server, startup.start()));
        round.judge(CheckName.BINLOG_RETENTION, new RetentionCheck(server));
        if (needed == RowFormat.SELF_CONTAINED) {
            round.judge(CheckName.BINLOG_ROW_METADATA, checks::rowMetadata);
            round.judge(CheckName.FOREIGN_KEYS, () -> checks.cascades(filter));
        }
    }

    /** What the upstream leaves out of its binlog leaves no gap for the stream to show. */
    private void checkOmissions(
            CheckRound round, CheckedServer server, Supplier<Inventory> inventory, boolean firstStart) {
        round.judge(CheckName.BINLOG_FILTER, new BinlogFilterCheck(server, inventory, firstStart));
        round.judge(CheckName.REPLICA_UPDATES, () -> {
            Verdict verdict = new BinlogChecks(server).replicaUpdates();
            mayBecomeReplica = verdict.level() != Verdict.Level.PASS && !round.waives(CheckName.REPLICA_UPDATES);
            return verdict;
        });
    }

    /**
     * The options behind such omissions change only with a restart or a failover, which the node notices as a reconnect. But
     * without log_replica_updates, a server may become a replica at any time.
     */
    @Override
    public Optional<Recheck> recheck() {
        return Optional.of((round, reconnected) -> {
            if (reconnected || mayBecomeReplica) {
                try (CheckedServer server = connect()) {
                    checkOmissions(round, server, () -> Inventory.of(server, filter), false);
                }
            }
        });
    }

    @Override
    public Optional<Position> namedStart() {
        return settings.start() instanceof MySqlSourceSettings.Start.At at
                ? Optional.of(at.position())
                : Optional.empty();
    }

    @Override
    public Optional<ShapeWitness> witness(UnaryOperator<TableName> claimName) {
        return Optional.of(
                new UpstreamWitness(new UpstreamTables(binlog, endpoint(), filter, claimName), () -> seenShapes));
    }
}
