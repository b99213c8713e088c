package io.drainer.engine.verify;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.definition.Definition;
import io.drainer.engine.verify.lag.ChangeLog;
import io.drainer.engine.verify.lag.Finding;
import io.drainer.engine.verify.lag.Influences;
import io.drainer.engine.verify.lag.Patience;
import io.drainer.engine.verify.lag.PendingCommits;
import io.drainer.engine.verify.lag.Settler;
import io.drainer.engine.verify.lag.Unsettled;
import io.drainer.engine.verify.rows.RowComparison;
import io.drainer.engine.verify.rows.RowReport;
import io.drainer.engine.verify.rows.Servers;
import io.drainer.engine.verify.rows.VerifiedServer;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.TableDefinition;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;

/** One attempt at one table or view: its definitions, then its rows, under definitions that stay the same throughout. */
final class TableCheck {
    /** A definition has changed, so what was compared under the old one counts for nothing. */
    static final class Redefined extends RuntimeException {}

    /** The definitions that exist, and how they differ. */
    private record Definitions(
            Map<TableName, Definition> upstream, Optional<Definition> downstream, List<String> differences) {
        boolean agree() {
            return differences.isEmpty() && upstream.isEmpty() == downstream.isEmpty();
        }

        /** The rows that MERGE and FEDERATED tables show are compared in the tables that hold them. */
        boolean areTables() {
            return !upstream.isEmpty()
                    && downstream.isPresent()
                    && !downstream.get().isView()
                    && upstream.values().stream().noneMatch(Definition::isView)
                    && (downstream.get().holdsRows()
                            || upstream.values().stream().anyMatch(Definition::holdsRows));
        }
    }

    private final Verification job;
    private final Servers servers;
    private final TableName target;
    private final RowReport rows;
    private final AtomicReference<VerifiedTables> newest;
    private VerifiedTables inventory;

    TableCheck(
            Verification job,
            Servers servers,
            AtomicReference<VerifiedTables> newest,
            TableName target,
            RowReport rows) {
        this.job = job;
        this.servers = servers;
        this.newest = newest;
        this.inventory = requireNonNull(newest.get());
        this.target = target;
        this.rows = rows;
    }

    /**
     * Empty if the table has been dropped on both sides.
     *
     * @throws Unsettled if the definitions are
     */
    Optional<TableReport> run() {
        Definitions definitions = settleDefinitions();
        if (definitions.upstream().isEmpty() && definitions.downstream().isEmpty()) {
            return Optional.empty();
        }
        if (definitions.areTables()) {
            compareRows(definitions);
        }
        boolean complete = !definitions.areTables() || rows.complete();
        TableReport.Result result = result(definitions, complete);
        return Optional.of(new TableReport(
                target,
                List.copyOf(definitions.upstream().keySet()),
                result,
                rows.rows(),
                complete,
                definitions.differences(),
                rows.differences(),
                rows.unsettled(),
                rows.doubts(),
                switch (result) {
                    case EQUAL -> "";
                    case UNSETTLED -> Remedies.forUnsettled(target);
                    case EXTRA -> Remedies.forExtra(target, job.filter());
                    case DIFFERS, MISSING -> Remedies.forDamage(damage(definitions), job.filter());
                }));
    }

    private Remedies.Damage damage(Definitions definitions) {
        List<Definition> sources = List.copyOf(definitions.upstream().values());
        boolean isTable = definitions.downstream().filter(Definition::holdsRows).isPresent();
        return new Remedies.Damage(
                target,
                List.copyOf(definitions.upstream().keySet()),
                sources.get(0).isView(),
                !definitions.agree(),
                !job.partialColumns() && Set.copyOf(sources).size() > 1,
                rows.keysCollide(),
                definitions.agree() && rows.membersDiffer(),
                isTable && servers.downstream().hasRows(target));
    }

    private TableReport.Result result(Definitions definitions, boolean complete) {
        if (definitions.downstream().isEmpty()) {
            return TableReport.Result.MISSING;
        } else if (definitions.upstream().isEmpty()) {
            return TableReport.Result.EXTRA;
        } else if (!definitions.agree() || rows.differs()) {
            return TableReport.Result.DIFFERS;
        }
        return complete && rows.doubts().isEmpty() ? TableReport.Result.EQUAL : TableReport.Result.UNSETTLED;
    }

    private Definitions settleDefinitions() {
        Definitions first = read();
        if (first.agree()) {
            return first;
        }
        AtomicReference<Definitions> latest = new AtomicReference<>(first);
        List<Finding<Definitions>> findings = new Settler(job.node(), job.patience(), () -> {}).settle(moment -> {
            if (first.upstream().isEmpty() || first.upstream().values().stream().anyMatch(Definition::isView)) {
                listAgain();
            }
            Definitions now = read();
            latest.set(now);
            if (now.agree()) {
                return Map.of();
            }
            try (ChangeLog log = openLog()) {
                var unused = log.read(moment.window());
            }
            return Map.of(target, new Finding<>(now, null));
        });
        for (Finding<Definitions> finding : findings) {
            if (finding.doubt() != null) {
                throw new Unsettled(finding.doubt());
            }
        }
        return requireNonNull(latest.get());
    }

    private Definitions read() {
        boolean alike = inventory.sameSeries() && !job.partialColumns();
        Optional<Definition> downstream = servers.downstream()
                .call((connection, catalog) -> Definition.read(connection, target, inventory.downstreamNames(), alike));
        Map<TableName, Definition> upstream = new TreeMap<>();
        Set<String> differences = new LinkedHashSet<>();
        // The upstream does not list what our account may not see, but it refuses to say that it has no such table.
        List<TableName> listed = inventory.pair(target).sources();
        for (TableName source : listed.isEmpty() ? inventory.possibleSources(target) : listed) {
            servers.upstream()
                    .call((connection, catalog) ->
                            Definition.read(connection, source, inventory.upstreamNames(), alike))
                    .ifPresent(definition -> upstream.put(source, definition));
        }
        for (Definition source : upstream.values()) {
            if (downstream.isPresent()
                    && (!job.partialColumns()
                            || source.isView()
                            || downstream.get().isView())) {
                differences.addAll(source.differencesFrom(downstream.get()));
            }
        }
        return new Definitions(upstream, downstream, List.copyOf(differences));
    }

    private void compareRows(Definitions definitions) {
        Runnable requireUnchanged = () -> {
            if (!read().equals(definitions)) {
                throw new Redefined();
            }
        };
        try (ChangeLog log = openLog()) {
            RowComparison.run(
                    definitions.upstream().keySet().stream()
                            .map(source -> table(servers.upstream(), source))
                            .toList(),
                    table(servers.downstream(), target),
                    new RowComparison.Tools(
                            servers,
                            new Settler(job.node(), job.patience(), () -> {
                                requireUnchanged.run();
                                awaitCommits();
                            }),
                            log,
                            job.chunkRows()),
                    rows);
        } catch (Unsettled e) {
            rows.giveUp(String.valueOf(e.getMessage()));
        } catch (DrainerException e) {
            if (e.getCause() instanceof SQLException failure && lostToDdl(failure)) {
                throw new Redefined();
            }
            rows.giveUp(e.problem());
        }
        if (rows.differs() && !definitions.upstream().keySet().equals(Set.of(target))) {
            // The rows may be those of one more table that routes merge into this one.
            listAgain();
        }
        requireUnchanged.run();
    }

    private void awaitCommits() {
        if (job.node().goesByOffset()) {
            PendingCommits.await(
                    () -> servers.upstream().call((connection, catalog) -> PendingCommits.read(connection)),
                    new Patience(job.node(), job.patience()));
        }
    }

    /** Tables may have come and gone since they were listed. */
    private void listAgain() {
        inventory = new VerifiedTables(servers, job.filter());
        newest.set(inventory);
    }

    /** Errors that DDL gives a query under way, even if it leaves the definition as it was. */
    private static boolean lostToDdl(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 1049, 1054, 1146, 1412 -> true; // no such database, column or table; rebuilt since the snapshot
            default -> false;
        };
    }

    private static TableDefinition table(VerifiedServer server, TableName name) {
        return server.call((connection, catalog) ->
                catalog.withExactMembers(catalog.table(name).orElseThrow(Redefined::new)));
    }

    private ChangeLog openLog() {
        return new ChangeLog(
                job.node().source(),
                () -> servers.upstream()
                        .call((connection, catalog) -> new Influences(
                                connection,
                                catalog,
                                job.filter(),
                                inventory.pair(target).sources(),
                                target)),
                job.logBytes() / job.threads());
    }
}
