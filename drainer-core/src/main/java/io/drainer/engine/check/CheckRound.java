package io.drainer.engine.check;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.check.CheckSettings.DownstreamKind;
import io.drainer.engine.check.CheckSettings.UpstreamKind;
import io.drainer.engine.node.NodeParts;
import io.drainer.model.Progress;
import io.drainer.mysql.checks.binlog.BinlogCheck;
import io.drainer.mysql.checks.binlog.BinlogFilterCheck;
import io.drainer.mysql.checks.binlog.CascadesCheck;
import io.drainer.mysql.checks.binlog.FormatCheck;
import io.drainer.mysql.checks.binlog.GtidModeCheck;
import io.drainer.mysql.checks.binlog.ReplicaUpdatesCheck;
import io.drainer.mysql.checks.binlog.RetentionCheck;
import io.drainer.mysql.checks.binlog.RowImageCheck;
import io.drainer.mysql.checks.binlog.RowMetadataCheck;
import io.drainer.mysql.checks.definition.DefinitionsCheck;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.PendingAlters;
import io.drainer.mysql.checks.facts.PendingDdl;
import io.drainer.mysql.checks.facts.Startup;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.checks.facts.TablePair;
import io.drainer.mysql.checks.loop.LoopCheck;
import io.drainer.mysql.checks.server.AccountLimitsCheck;
import io.drainer.mysql.checks.server.ConnectionCheck;
import io.drainer.mysql.checks.server.DownstreamPrivilegesCheck;
import io.drainer.mysql.checks.server.DownstreamVersionCheck;
import io.drainer.mysql.checks.server.LetterCaseCheck;
import io.drainer.mysql.checks.server.PacketSizeCheck;
import io.drainer.mysql.checks.server.ReadOnlySchemasCheck;
import io.drainer.mysql.checks.server.SameServerCheck;
import io.drainer.mysql.checks.server.UpstreamPrivilegesCheck;
import io.drainer.mysql.checks.server.UpstreamVersionCheck;
import io.drainer.mysql.checks.shape.Sightings;
import io.drainer.mysql.checks.table.ColumnComparison;
import io.drainer.mysql.checks.table.ConstraintNamesCheck;
import io.drainer.mysql.checks.table.EnginesCheck;
import io.drainer.mysql.checks.table.EventsCheck;
import io.drainer.mysql.checks.table.ForeignKeysCheck;
import io.drainer.mysql.checks.table.KeysCheck;
import io.drainer.mysql.checks.table.MergeTablesCheck;
import io.drainer.mysql.checks.table.ReplayCheck;
import io.drainer.mysql.checks.table.RoutesCheck;
import io.drainer.mysql.checks.table.TablesCheck;
import io.drainer.mysql.checks.table.TriggersCheck;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.CheckName;
import io.drainer.spi.Verdict;
import io.drainer.state.StartPoint;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One round of checks, chosen by the kinds of the two sides. It holds one connection to each SQL server, and leaves out
 * the checks that need a server which it could not use.
 */
final class CheckRound implements AutoCloseable {
    private final NodeParts node;
    private final CheckSettings settings;
    private final @Nullable StartPoint start;
    private final Startup startup;
    private final Verdicts verdicts;
    private final Sightings sightings;
    private @Nullable CheckedServer upstream;
    private @Nullable CheckedServer downstream;

    /** The start is null if it could not be found. */
    CheckRound(NodeParts node, CheckSettings settings, @Nullable StartPoint start, Verdicts verdicts) {
        this.node = node;
        this.settings = settings;
        this.start = start;
        this.startup = new Startup(node, start, !verdicts.areForARun());
        this.verdicts = verdicts;
        this.sightings = new Sightings(node);
    }

    /** Every check but those of position and identity. */
    void checkBothSides() {
        Optional<Inventory> inventory = settings.upstream() instanceof UpstreamKind.MySql mysql
                ? checkMySql(mysql.endpoint())
                : checkOther((UpstreamKind.Other) settings.upstream());
        inventory.ifPresent(known -> verdicts.judge(
                CheckName.FILTER,
                new FilterCheck(node.filter(), settings.filter(), known, startup.isFirstCopy() ? upstream : null)));
        inventory
                .filter(known -> node.filter().hasRoutes())
                .ifPresent(known -> verdicts.judge(CheckName.ROUTES, new RoutesCheck(node.filter(), known)));
        checkTheRest(inventory.orElseGet(this::claimedTables), inventory.isPresent());
    }

    void checkWithoutUpstream() {
        checkTheRest(claimedTables(), false);
    }

    Optional<String> downstreamId() {
        return Optional.ofNullable(downstream)
                .map(server -> server.variable("server_uuid"))
                .filter(id -> !id.isEmpty());
    }

    Sightings sightings() {
        return sightings;
    }

    private Inventory claimedTables() {
        // Without a start the store may be what is wrong, and the position check says so.
        return start == null
                ? Inventory.NOTHING
                : verdicts.obtain(CheckName.CLAIMS, () -> Inventory.claimedBy(node, settings.filter()))
                        .orElse(Inventory.NOTHING);
    }

    private Optional<Inventory> checkMySql(Endpoint endpoint) {
        CheckedServer server = verdicts.obtain(CheckName.UPSTREAM, () -> CheckedServer.connect("upstream", endpoint))
                .orElse(null);
        if (server == null) {
            return Optional.empty();
        }
        verdicts.judge(CheckName.UPSTREAM, new ConnectionCheck(server, false));
        verdicts.judge(CheckName.UPSTREAM_VERSION, new UpstreamVersionCheck(server.name(), server.version()));
        if (server.version().objection(server.name()).isPresent()) {
            server.close();
            return Optional.empty();
        }
        upstream = server;
        Optional<Inventory> listed =
                verdicts.obtain(CheckName.UPSTREAM, () -> Inventory.of(server, node.filter(), settings.filter()));
        Inventory inventory = listed.orElse(Inventory.NOTHING);
        boolean wholeRows = settings.downstream() instanceof DownstreamKind.Messages messages && messages.wholeRows();
        verdicts.judge(
                CheckName.UPSTREAM_PRIVILEGES,
                new UpstreamPrivilegesCheck(
                        server,
                        inventory,
                        node.filter(),
                        settings.filter(),
                        startup,
                        wholeRows || settings.downstream() instanceof DownstreamKind.Sql));
        verdicts.judge(CheckName.BINLOG, new BinlogCheck(server));
        verdicts.judge(CheckName.BINLOG_FORMAT, new FormatCheck(server));
        verdicts.judge(CheckName.BINLOG_ROW_IMAGE, new RowImageCheck(server, wholeRows));
        verdicts.judge(CheckName.MERGE_TABLES, new MergeTablesCheck(server, inventory, node.filter()));
        verdicts.judge(CheckName.GTID_MODE, new GtidModeCheck(server, start));
        verdicts.judge(CheckName.BINLOG_RETENTION, new RetentionCheck(server));
        if (wholeRows) {
            verdicts.judge(CheckName.BINLOG_ROW_METADATA, new RowMetadataCheck(server));
            verdicts.judge(CheckName.FOREIGN_KEYS, new CascadesCheck(server, node.filter()));
        }
        if (server.isOn("log_bin")) {
            verdicts.judge(CheckName.BINLOG_FILTER, new BinlogFilterCheck(server, () -> inventory, startup.isFirst()));
            verdicts.judge(CheckName.REPLICA_UPDATES, new ReplicaUpdatesCheck(server));
        }
        return listed;
    }

    private Optional<Inventory> checkOther(UpstreamKind.Other kind) {
        Optional<List<TableName>> tables = verdicts.obtain(CheckName.UPSTREAM, node.source()::tables);
        if (tables.isPresent()) {
            verdicts.judge(
                    CheckName.UPSTREAM,
                    () -> Verdict.pass("connected to " + node.source().location()));
            kind.own().forEach(verdicts::judge);
        }
        return tables.filter(unused -> kind.listsTables())
                .map(all -> Inventory.of(all, node.filter(), settings.filter()));
    }

    private void checkTheRest(Inventory inventory, boolean fromUpstream) {
        if (settings.downstream() instanceof DownstreamKind.Sql sql) {
            downstream = verdicts.obtain(
                            CheckName.DOWNSTREAM, () -> CheckedServer.connect("downstream", sql.endpoint()))
                    .orElse(null);
            if (downstream != null) {
                checkServer(downstream, sql, inventory);
                checkTables(downstream, sql, inventory, fromUpstream);
            }
        } else if (settings.downstream() instanceof DownstreamKind.Messages messages) {
            messages.own().forEach(verdicts::judge);
        }
        if (upstream != null || downstream != null) {
            verdicts.judge(
                    CheckName.ACCOUNT_LIMITS,
                    new AccountLimitsCheck(upstream, downstream, node.store().joinsTransactions(), startup.copies()));
        }
        if (start != null) {
            verdicts.judge(CheckName.CONFIGURED_START, new ConfiguredStartCheck(settings.configuredStart(), start));
        }
        if (fromUpstream) {
            verdicts.judge(CheckName.CLAIMS, new ClaimsCheck(node, inventory));
        }
        verdicts.judge(CheckName.RELAY_SPACE, new RelaySpaceCheck(settings.dataDirectory(), node.relayMaxBytes()));
    }

    private void checkServer(CheckedServer server, DownstreamKind.Sql kind, Inventory inventory) {
        verdicts.judge(CheckName.DOWNSTREAM, new ConnectionCheck(server, true));
        verdicts.judge(CheckName.DOWNSTREAM_VERSION, new DownstreamVersionCheck(server.name(), server.version()));
        verdicts.judge(CheckName.READ_ONLY_SCHEMAS, new ReadOnlySchemasCheck(upstream, server, inventory, startup));
        verdicts.judge(CheckName.LETTER_CASE, new LetterCaseCheck(server, inventory));
        if (upstream != null) {
            verdicts.judge(CheckName.SAME_SERVER, new SameServerCheck(upstream, server, inventory, node.filter()));
            verdicts.judge(CheckName.PACKET_SIZE, new PacketSizeCheck(upstream, server));
            if (kind.logsWrites()) {
                verdicts.judge(CheckName.LOOP, new LoopCheck(upstream, server, inventory, node.filter()));
            }
        }
    }

    private void checkTables(CheckedServer server, DownstreamKind.Sql kind, Inventory inventory, boolean fromUpstream) {
        // Only a binlog is cheap to search.
        Progress applied =
                start == null || upstream == null ? null : start.state().progress();
        try (PendingDdl pendingDdl = startup.pendingDdl(applied != null)) {
            boolean byName =
                    upstream != null && upstream.variable("binlog_row_metadata").equals("FULL");
            TablesCheck fit = new TablesCheck(
                    server,
                    node.filter(),
                    new ColumnComparison(server, byName, kind.partialColumns()),
                    pendingDdl,
                    settings.filter().syncDdl(),
                    startup);
            Optional<List<TableOutline>> tables = verdicts.obtain(CheckName.TABLES, () -> {
                List<TableOutline> outlines = TablePair.readEach(inventory, upstream, server, pair -> {
                    fit.compare(pair);
                    sightings.add(pair);
                });
                if (applied != null) {
                    sightings.finish(applied.position());
                }
                return outlines;
            });
            checkCreations(server, kind, inventory, tables.orElse(List.of()), pendingDdl);
            if (tables.isEmpty()) {
                return;
            }
            // It opens its dump again if it needs to, and the account may be short of connections.
            pendingDdl.close();
            try (PendingAlters pendingAlters = startup.pendingAlters(applied != null)) {
                checkOutlines(server, inventory, tables.get(), pendingAlters);
            }
            if (fromUpstream) {
                verdicts.judge(CheckName.TABLES, fit);
            }
        }
    }

    private void checkCreations(
            CheckedServer server,
            DownstreamKind.Sql kind,
            Inventory inventory,
            List<TableOutline> tables,
            PendingDdl pendingDdl) {
        CheckedServer source = upstream;
        boolean syncDdl = settings.filter().syncDdl();
        Creations creations = source == null || !(startup.copies() || startup.looksAhead())
                ? null
                : verdicts.obtain(
                                CheckName.DEFINITIONS,
                                () -> new Creations(
                                        source,
                                        server,
                                        inventory,
                                        node.filter(),
                                        startup,
                                        pendingDdl,
                                        syncDdl,
                                        kind.partialColumns()))
                        .orElse(null);
        if (source != null && creations != null) {
            verdicts.judge(
                    CheckName.DEFINITIONS,
                    new DefinitionsCheck(source, server, inventory, node.filter(), creations, tables));
            if (node.filter().hasRoutes()) {
                verdicts.judge(
                        CheckName.CONSTRAINT_NAMES, new ConstraintNamesCheck(source, server, node.filter(), creations));
            }
        }
        verdicts.judge(
                CheckName.DOWNSTREAM_PRIVILEGES,
                new DownstreamPrivilegesCheck(server, inventory, node, syncDdl, startup, creations));
    }

    private void checkOutlines(
            CheckedServer server, Inventory inventory, List<TableOutline> tables, PendingAlters pendingAlters) {
        if (!server.version().isTidb()) {
            verdicts.judge(CheckName.TRIGGERS, new TriggersCheck(server, inventory, tables, startup));
            verdicts.judge(CheckName.EVENTS, new EventsCheck(server, inventory, tables, startup));
        }
        verdicts.judge(CheckName.KEYS, new KeysCheck(tables));
        verdicts.judge(
                CheckName.ENGINES,
                new EnginesCheck(
                        tables, pendingAlters, startup, server.version().isTidb()));
        verdicts.judge(CheckName.REPLAY, new ReplayCheck(start, upstream, tables));
        if (upstream != null) {
            verdicts.judge(
                    CheckName.FOREIGN_KEYS,
                    new ForeignKeysCheck(upstream, server, node.filter(), tables, pendingAlters, startup));
        }
    }

    @Override
    public void close() {
        Stream.of(upstream, downstream).filter(Objects::nonNull).forEach(CheckedServer::close);
    }
}
