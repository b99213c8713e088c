package io.drainer.mysql.checks;

import io.drainer.mapping.Filter;
import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.loop.LoopCheck;
import io.drainer.mysql.checks.loop.LoopWatch;
import io.drainer.mysql.checks.server.AccountLimitsCheck;
import io.drainer.mysql.checks.server.ServerChecks;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Flavour;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.CheckedUpstream;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.UpstreamChecks;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.check.Watch;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The checks of a MySQL or TiDB downstream. With a MySQL upstream, they include those that need both servers.
 *
 * @param sessionVariables those that the user sets for the node's writes
 * @param partialColumns whether a downstream table may have other columns than its source
 */
public record MySqlDownstreamChecks(
        Endpoint endpoint, Map<String, String> sessionVariables, boolean partialColumns, Filter filter)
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
        Optional<CheckedMySql> mysql =
                upstream.filter(CheckedMySql.class::isInstance).map(CheckedMySql.class::cast);
        Inventory inventory = mysql.map(CheckedMySql::inventory)
                .or(() -> upstream.map(other -> Inventory.of(other.tables(), filter)))
                .orElseGet(() -> claimedTables(round, startup));
        Sides sides = new Sides(
                mysql.map(CheckedMySql::server).orElse(null), server, filter, inventory, startup, partialColumns);
        checkServer(round, sides);
        try (Backlog backlog = new Backlog(mysql.map(CheckedMySql::binlog), filter, startup)) {
            new TableChecks(round, sides, mysql, backlog).check(upstream.isPresent());
        }
        return Optional.of(server.variable("server_uuid")).filter(id -> !id.isEmpty());
    }

    private Inventory claimedTables(CheckRound round, Startup startup) {
        // Without a start the store may be what is wrong, and the position check says so.
        return startup.start() == null
                ? Inventory.NOTHING
                : round.obtain(CheckName.CLAIMS, () -> Inventory.ofClaims(startup.claims(), filter))
                        .orElse(Inventory.NOTHING);
    }

    private void checkServer(CheckRound round, Sides sides) {
        CheckedServer server = sides.downstream();
        Flavour flavour = server.session().flavour();
        round.judge(CheckName.DOWNSTREAM, () -> ServerChecks.writableConnection(server));
        round.judge(
                CheckName.DOWNSTREAM_VERSION,
                () -> ServerChecks.version(server.name(), flavour, flavour.asDownstream()));
        round.judge(CheckName.ACCOUNT_LIMITS, AccountLimitsCheck.ofDownstream(server, sides.startup()));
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

    @Override
    public Optional<Watch> watchForLoops(UpstreamChecks upstream, Consumer<Verdict> onLoop) {
        return upstream instanceof MySqlUpstreamChecks mysql && logsWrites()
                ? Optional.of(LoopWatch.start(mysql.endpoint(), endpoint, filter, onLoop))
                : Optional.empty();
    }

    /** What a node writes under sql_log_bin = 0 goes no further, so it cannot be part of a loop. */
    private boolean logsWrites() {
        return sessionVariables.entrySet().stream()
                .noneMatch(variable -> variable.getKey().equalsIgnoreCase("sql_log_bin")
                        && variable.getValue().matches("(?i)'?(0|off|false)'?"));
    }
}
