package io.drainer.mysql.checks;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.table.ListedTable;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.checks.binlog.BinlogChecks;
import io.drainer.mysql.checks.binlog.OmissionChecks;
import io.drainer.mysql.checks.binlog.ReplicaWatch;
import io.drainer.mysql.checks.binlog.RetentionCheck;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.server.AccountLimits;
import io.drainer.mysql.checks.server.ProxyCheck;
import io.drainer.mysql.checks.server.ServerChecks;
import io.drainer.mysql.checks.server.UpstreamPrivilegesCheck;
import io.drainer.mysql.checks.shape.SeenShapes;
import io.drainer.mysql.checks.shape.UpstreamWitness;
import io.drainer.mysql.checks.table.TableKindsCheck;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.Source;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.CheckedUpstream;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.UpstreamChecks;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The checks of a MySQL upstream. A round holds one session on it, which the downstream's checks go on to use. */
public final class MySqlUpstreamChecks implements UpstreamChecks {
    /**
     * The upstream in one round of checks, with its session still open.
     *
     * @param onShapes takes the shapes that the checks of a run have seen, for the applier's questions
     */
    record Checked(CheckedServer server, Inventory inventory, Source binlog, Consumer<SeenShapes> onShapes)
            implements CheckedUpstream {
        @Override
        public List<TableName> tables() {
            return Lists.transform(inventory.listed(), ListedTable::name);
        }

        @Override
        public List<String> databases() {
            return server.databases();
        }
    }

    private final MySqlSourceSettings settings;
    private final Source binlog;
    private final Filter filter;

    private final ReplicaWatch replicaWatch = new ReplicaWatch(this::connect);
    private volatile boolean mayBecomeReplica;
    private volatile SeenShapes seenShapes;

    public MySqlUpstreamChecks(MySqlSourceSettings settings, Source binlog, Filter filter) {
        this.settings = settings;
        this.binlog = binlog;
        this.filter = filter;
        seenShapes = new SeenShapes(filter, UnaryOperator.identity());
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
        round.judge(CheckName.PROXY, ProxyCheck.ofUpstream(server, startup));
        round.judge(CheckName.ACCOUNT_LIMITS, () -> AccountLimits.of(server).judge(startup, false));
        BinlogChecks logging = new BinlogChecks(server);
        round.judge(CheckName.BINLOG, logging::enabled);
        round.judge(CheckName.BINLOG_FORMAT, logging::format);
        round.judge(CheckName.BINLOG_ROW_IMAGE, () -> logging.rowImage(needed));
        round.judge(CheckName.GTID_MODE, () -> logging.gtidMode(startup.start()));
        round.judge(CheckName.BINLOG_RETENTION, new RetentionCheck(server));
        OmissionChecks omissions = new OmissionChecks(server, filter, () -> inventory);
        round.judge(CheckName.MERGE_TABLES, omissions::mergeTables);
        if (needed == RowFormat.SELF_CONTAINED) {
            round.judge(CheckName.BINLOG_ROW_METADATA, logging::rowMetadata);
            round.judge(CheckName.FOREIGN_KEYS, omissions::cascades);
        }
        // A downstream with tables makes this check itself, since it has more to add.
        if (needed != RowFormat.FOR_TABLES && server.has(Trait.MARIADB_GRAMMAR)) {
            round.judge(CheckName.TABLE_KINDS, () -> TableKindsCheck.ofUpstream(server, inventory, startup));
        }
        if (server.isOn("log_bin")) {
            checkOptions(round, omissions, startup.isFirst());
        }
        return listed.map(tables -> new Checked(server, tables, binlog, seen -> seenShapes = seen));
    }

    private CheckedServer connect() {
        return CheckedServer.connect("upstream", endpoint());
    }

    private void checkOptions(CheckRound round, OmissionChecks omissions, boolean firstStart) {
        round.judge(CheckName.BINLOG_FILTER, () -> omissions.binlogFilter(firstStart));
        round.judge(CheckName.REPLICA_UPDATES, () -> {
            Verdict verdict = omissions.replicaUpdates();
            mayBecomeReplica = verdict.level() != Verdict.Level.PASS && !round.waives(CheckName.REPLICA_UPDATES);
            return verdict;
        });
    }

    /**
     * Those options change only with a restart or a failover, which the node notices as a reconnect. But
     * without log_replica_updates, a server may become a replica at any time.
     */
    @Override
    public void recheck(CheckRound round, boolean reconnected) {
        if (reconnected) {
            try (CheckedServer server = connect()) {
                checkOptions(round, omissionsOf(server), false);
            }
        } else if (mayBecomeReplica) {
            replicaWatch.takeTurn(
                    server -> round.judge(CheckName.REPLICA_UPDATES, omissionsOf(server)::replicaUpdates));
        }
    }

    private OmissionChecks omissionsOf(CheckedServer server) {
        return new OmissionChecks(server, filter, () -> Inventory.of(server, filter));
    }

    @Override
    public void disconnect() {
        replicaWatch.disconnect();
    }

    @Override
    public Optional<Position> namedStart() {
        return settings.start() instanceof MySqlSourceSettings.Start.At at
                ? Optional.of(at.position())
                : Optional.empty();
    }

    @Override
    public ShapeWitness witness(UnaryOperator<TableName> claimName) {
        return new UpstreamWitness(binlog, endpoint(), filter, claimName, () -> seenShapes);
    }
}
