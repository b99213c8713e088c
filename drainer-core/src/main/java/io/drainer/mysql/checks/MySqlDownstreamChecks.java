package io.drainer.mysql.checks;

import io.drainer.mapping.Filter;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.checks.MySqlUpstreamChecks.Checked;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.checks.definition.DefinitionsCheck;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.checks.facts.TablePair;
import io.drainer.mysql.checks.loop.LoopCheck;
import io.drainer.mysql.checks.loop.LoopWatch;
import io.drainer.mysql.checks.server.AccountLimits;
import io.drainer.mysql.checks.server.DdlSettingChecks;
import io.drainer.mysql.checks.server.DownstreamPrivilegesCheck;
import io.drainer.mysql.checks.server.NamedLocksCheck;
import io.drainer.mysql.checks.server.ProxyCheck;
import io.drainer.mysql.checks.server.ServerChecks;
import io.drainer.mysql.checks.shape.SeenShapes;
import io.drainer.mysql.checks.table.ClusterTablesCheck;
import io.drainer.mysql.checks.table.ConstraintNamesCheck;
import io.drainer.mysql.checks.table.EnforcedEngineCheck;
import io.drainer.mysql.checks.table.EnginesCheck;
import io.drainer.mysql.checks.table.ForeignKeysCheck;
import io.drainer.mysql.checks.table.KeyChecks;
import io.drainer.mysql.checks.table.OtherWriterChecks;
import io.drainer.mysql.checks.table.TableKindsCheck;
import io.drainer.mysql.checks.table.TablesCheck;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.ExactMembers;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.CheckedUpstream;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.UpstreamChecks;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.check.Watch;
import io.drainer.state.StartPoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Says which checks a MySQL or TiDB downstream gets. With a MySQL upstream, they include those that need both servers.
 *
 * @param sessionVariables those that the user sets for the node's writes
 * @param partialColumns whether a downstream table may have other columns than its source
 * @param collations the user's {@code [syncer.collations]}
 */
public record MySqlDownstreamChecks(
        Endpoint endpoint,
        Map<String, String> sessionVariables,
        boolean partialColumns,
        Map<String, String> collations,
        Filter filter)
        implements DownstreamChecks {
    @Override
    public RowFormat rowFormat() {
        return RowFormat.FOR_TABLES;
    }

    @Override
    public Optional<String> check(CheckRound round, Startup startup, Optional<CheckedUpstream> upstream) {
        CheckedServer server = round.obtain(CheckName.DOWNSTREAM, () -> CheckedServer.connect("downstream", endpoint))
                .orElse(null);
        if (server == null) {
            return Optional.empty();
        }
        round.closeAtEnd(server::close);
        Optional<Checked> mysql = upstream.filter(Checked.class::isInstance).map(Checked.class::cast);
        Inventory inventory = mysql.map(Checked::inventory)
                .or(() -> upstream.map(other -> Inventory.ofNames(other.tables(), filter)))
                // Without a start the store may be what is wrong, and the position check says so.
                .or(() -> startup.start() == null
                        ? Optional.empty()
                        : round.obtain(CheckName.CLAIMS, () -> Inventory.ofClaims(startup.claims(), filter)))
                .orElse(Inventory.NOTHING);
        try (Backlog backlog = new Backlog(mysql.map(Checked::binlog), filter, startup)) {
            CheckedServer source = mysql.map(Checked::server).orElse(null);
            Sides sides = new Sides(source, server, filter, inventory, startup, backlog, partialColumns);
            checkServer(round, sides);
            TablesCheck fit = new TablesCheck(sides);
            TableKindsCheck kinds = new TableKindsCheck(sides);
            Consumer<TablePair> visitor = ((Consumer<TablePair>) fit::compare)
                    .andThen(kinds::examine)
                    .andThen(pair -> checkMembers(round, sides, pair));
            Optional<List<TableOutline>> tables =
                    round.obtain(CheckName.TABLES, () -> readTables(sides, visitor, mysql));
            checkCreations(round, sides, tables.orElse(List.of()));
            // Without an upstream the tables are only known from the node's claims, which outlive a dropped table.
            if (tables.isPresent() && upstream.isPresent()) {
                round.judge(CheckName.TABLES, fit);
            }
            if (source != null && source.has(Trait.MARIADB_GRAMMAR)) {
                round.judge(CheckName.TABLE_KINDS, kinds);
            }
            if (tables.isPresent()) {
                checkOutlines(round, sides, tables.get());
            } else if (round.waives(CheckName.TABLES)) {
                reportUnchecked(round, startup);
            }
        }
        return server.has(Trait.BINLOG)
                ? round.obtain(CheckName.DOWNSTREAM, new BinlogState(server.session())::id)
                        .filter(id -> !id.isEmpty())
                : Optional.empty();
    }

    private void checkServer(CheckRound round, Sides sides) {
        CheckedServer server = sides.downstream();
        Flavour flavour = server.session().flavour();
        round.judge(CheckName.DOWNSTREAM, () -> ServerChecks.writableConnection(server));
        round.judge(
                CheckName.DOWNSTREAM_VERSION,
                () -> ServerChecks.version(server.name(), flavour, flavour.asDownstream()));
        round.judge(CheckName.PROXY, ProxyCheck.ofDownstream(server, sides.startup()));
        round.judge(CheckName.NAMED_LOCKS, new NamedLocksCheck(server));
        boolean holdsStore = sides.startup().store().joinsTransactions();
        round.judge(CheckName.ACCOUNT_LIMITS, () -> AccountLimits.of(server).judge(sides.startup(), holdsStore));
        round.judge(CheckName.READ_ONLY_SCHEMAS, () -> ServerChecks.readOnlyDatabases(sides));
        round.judge(CheckName.LETTER_CASE, () -> ServerChecks.letterCase(sides));
        CheckedServer upstream = sides.upstream();
        if (upstream != null) {
            round.judge(CheckName.SAME_SERVER, () -> ServerChecks.sameServer(sides));
            round.judge(CheckName.PACKET_SIZE, () -> ServerChecks.packetSize(upstream, server));
            if (logsWrites()) {
                round.judge(CheckName.LOOP, new LoopCheck(upstream, server, sides.inventory(), filter));
            }
        }
    }

    /** All checks of tables share this one reading of the definitions, and so do the applier's questions later. */
    private List<TableOutline> readTables(Sides sides, Consumer<TablePair> visitor, Optional<Checked> upstream) {
        SeenShapes shapes = new SeenShapes(filter, sides.startup().claimName());
        List<TableOutline> tables = TablePair.readEach(sides, pair -> {
            visitor.accept(pair);
            shapes.add(pair);
        });
        StartPoint start = sides.startup().start();
        if (upstream.isPresent() && start != null && sides.startup().forRun()) {
            shapes.finish(upstream.get().binlog(), start.state().progress().position());
            upstream.get().onShapes().accept(shapes);
        }
        return tables;
    }

    /** MySQL 5.7 tells some members of an ENUM or SET only to an account that may create a temporary table. */
    private static void checkMembers(CheckRound round, Sides sides, TablePair pair) {
        TableDefinition table = pair.upstream();
        if (table != null
                && !sides.requireUpstream().has(Trait.WITH_CLAUSES)
                && sides.startup().awaitsCopy(pair.target())
                && (pair.downstream() == null || sides.copyReplaces(pair.source(), pair.target()))) {
            var unused = round.obtain(CheckName.UPSTREAM_PRIVILEGES, () -> {
                ExactMembers.requireRevealed(sides.requireUpstream().session(), table);
                return table;
            });
        }
    }

    private void checkCreations(CheckRound round, Sides sides, List<TableOutline> tables) {
        Startup startup = sides.startup();
        Creations creations = sides.upstream() != null && (startup.copies() || startup.looksAhead())
                ? round.obtain(CheckName.DEFINITIONS, () -> new Creations(sides))
                        .orElse(null)
                : null;
        if (creations != null) {
            round.judge(CheckName.DEFINITIONS, new DefinitionsCheck(sides, creations, tables, collations));
            if (filter.hasRoutes()) {
                round.judge(CheckName.CONSTRAINT_NAMES, new ConstraintNamesCheck(sides, creations));
            }
        }
        round.judge(CheckName.DOWNSTREAM_PRIVILEGES, new DownstreamPrivilegesCheck(sides, creations));
        if (sides.syncsDdl()) {
            DdlSettingChecks settings = new DdlSettingChecks(sides, creations);
            round.judge(CheckName.DOWNSTREAM_PRIVILEGES, settings::clock);
            round.judge(CheckName.DOWNSTREAM_PRIVILEGES, settings::timestampDefaults);
            if (!sides.downstream().variable("enforce_storage_engine").isEmpty()) {
                round.judge(CheckName.ENGINES, new EnforcedEngineCheck(sides.downstream(), creations, tables));
            }
        }
    }

    private void checkOutlines(CheckRound round, Sides sides, List<TableOutline> tables) {
        if (sides.downstream().has(Trait.STORED_PROGRAMS)) {
            OtherWriterChecks writers = new OtherWriterChecks(sides, tables);
            round.judge(CheckName.TRIGGERS, writers::triggers);
            round.judge(CheckName.EVENTS, writers::events);
        }
        KeyChecks keys = new KeyChecks(sides, tables);
        round.judge(CheckName.KEYS, keys::keys);
        round.judge(CheckName.REPLAY, keys::replay);
        round.judge(CheckName.ENGINES, new EnginesCheck(sides, tables));
        if (logsWrites()) {
            round.judge(CheckName.GROUP_REPLICATION, new ClusterTablesCheck(sides, tables));
        }
        if (sides.upstream() != null) {
            round.judge(CheckName.FOREIGN_KEYS, new ForeignKeysCheck(sides, tables));
        }
    }

    /** The node would start without these checks against silent differences, which the user has not waived. */
    private static void reportUnchecked(CheckRound round, Startup startup) {
        for (CheckName name :
                List.of(CheckName.TRIGGERS, CheckName.EVENTS, CheckName.ENGINES, CheckName.FOREIGN_KEYS)) {
            String message = "the definitions of the tables cannot be read, so %s cannot be checked".formatted(name);
            String fix = "mend what the check tables reports, or add \"%s\" to ignore-checks".formatted(name);
            round.judge(name, () -> startup.unproven(message, fix));
        }
    }

    @Override
    public Watch watchForLoops(UpstreamChecks upstream, Consumer<Verdict> onLoop) {
        return upstream instanceof MySqlUpstreamChecks mysql && logsWrites()
                ? LoopWatch.start(mysql.endpoint(), endpoint, filter, onLoop)
                : Watch.NONE;
    }

    /** What a node writes under sql_log_bin = 0 goes no further, so it cannot be part of a loop. */
    private boolean logsWrites() {
        return sessionVariables.entrySet().stream()
                .noneMatch(variable -> variable.getKey().equalsIgnoreCase("sql_log_bin")
                        && variable.getValue().matches("(?i)'?(0|off|false)'?"));
    }
}
