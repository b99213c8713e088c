package io.drainer.engine.verify;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.lag.ChangeLog;
import io.drainer.engine.verify.lag.Finding;
import io.drainer.engine.verify.lag.Influences;
import io.drainer.engine.verify.lag.Patience;
import io.drainer.engine.verify.lag.Settler;
import io.drainer.engine.verify.rows.RowComparison;
import io.drainer.engine.verify.rows.RowReport;
import io.drainer.engine.verify.rows.SessionPair;
import io.drainer.model.error.DrainerException;
import io.drainer.spi.ContentionException;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.Unsettled;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** One attempt at one table or view: its definitions, then its rows, under definitions that stay the same throughout. */
final class TableComparison {

    /**
     * The definitions of a target and of its sources, as far as they exist.
     *
     * @param differences a phrase for each
     */
    record Definitions(
            Map<TableName, DefinitionText> upstream, Optional<DefinitionText> downstream, List<String> differences) {
        boolean agree() {
            return differences.isEmpty() && upstream.isEmpty() == downstream.isEmpty();
        }

        List<TableName> sources() {
            return List.copyOf(upstream.keySet());
        }

        List<String> leftOut(TableName target) {
            Stream<String> undecided = downstream.stream()
                    .flatMap(own -> upstream.values().stream().flatMap(source -> source.undecidedAgainst(own).stream()))
                    .map(subject -> subject + " in " + target);
            return Stream.concat(all().flatMap(definition -> definition.leftOut().stream()), undecided)
                    .distinct()
                    .toList();
        }

        /** The rows that MERGE and FEDERATED tables show are compared in the tables that hold them. */
        boolean haveRowsToCompare() {
            return !upstream.isEmpty()
                    && downstream.isPresent()
                    && all().noneMatch(DefinitionText::isView)
                    && all().anyMatch(DefinitionText::holdsRows);
        }

        private Stream<DefinitionText> all() {
            return Stream.concat(upstream.values().stream(), downstream.stream());
        }
    }

    private final Verification job;
    private final SessionPair sessions;
    private final TableName target;
    private final RowReport rows;
    private final AtomicReference<VerifiedTables> newest;
    private VerifiedTables inventory;

    TableComparison(
            Verification job,
            SessionPair sessions,
            AtomicReference<VerifiedTables> newest,
            TableName target,
            RowReport rows) {
        this.job = job;
        this.sessions = sessions;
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
        if (definitions.haveRowsToCompare()) {
            compareRows(definitions);
        }
        boolean complete = !definitions.haveRowsToCompare() || rows.complete();
        TableReport.Result result = result(definitions, complete);
        return Optional.of(new TableReport(
                target,
                definitions.sources(),
                result,
                rows.rows(),
                complete,
                definitions.differences(),
                definitions.leftOut(target),
                rows.differences(),
                rows.unsettled(),
                rows.doubts(),
                switch (result) {
                    case EQUAL -> "";
                    case UNSETTLED -> Remedies.forUnsettled(target);
                    case EXTRA -> Remedies.forExtra(target, job.filter());
                    case DIFFERS, MISSING -> Remedies.forDamage(job, target, definitions, rows, sessions.downstream());
                }));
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
            if (first.upstream().isEmpty() || first.upstream().values().stream().anyMatch(DefinitionText::isView)) {
                listAgain();
            }
            Definitions now = read();
            latest.set(now);
            if (now.agree()) {
                return Map.of();
            }
            try (ChangeLog log = openLog()) {
                // This throws if the node has yet to apply DDL that could explain the difference.
                var unused = log.read(moment.window());
            }
            return Map.of(target, new Finding<>(now, null));
        });
        findings.forEach(Finding::requireCertain);
        return requireNonNull(latest.get());
    }

    private Definitions read() {
        boolean alike =
                sessions.upstream().series().equals(sessions.downstream().series()) && !job.partialColumns();
        Optional<DefinitionText> downstream =
                sessions.downstream().definition(target, inventory.names(Side.DOWNSTREAM), alike, sessions.pairing());
        Map<TableName, DefinitionText> upstream = new TreeMap<>();
        // The upstream does not list what our account may not see, but it refuses to say that it has no such table.
        List<TableName> listed = inventory.sources(target);
        for (TableName source : listed.isEmpty() ? inventory.unlistedSources(target) : listed) {
            sessions.upstream()
                    .definition(source, inventory.names(Side.UPSTREAM), alike, sessions.pairing())
                    .ifPresent(definition -> upstream.put(source, definition));
        }
        Set<String> differences = new LinkedHashSet<>();
        for (DefinitionText source : upstream.values()) {
            if (downstream.isPresent()
                    && (!job.partialColumns()
                            || source.isView()
                            || downstream.get().isView())) {
                source.differencesFrom(downstream.get())
                        .forEach(line -> differences.add(sessions.upstream().withoutPasswords(line)));
            }
        }
        return new Definitions(upstream, downstream, List.copyOf(differences));
    }

    private void compareRows(Definitions definitions) {
        Settler settler = new Settler(job.node(), job.patience(), () -> {
            requireUnchanged(definitions);
            sessions.upstream()
                    .awaitLoggedCommits(job.node().position(), new Patience(job.node(), job.patience())::tryAgain);
        });
        try (ChangeLog log = openLog()) {
            new RowComparison(sessions, definitions.sources(), target, settler, log, rows).run(job.chunkRows());
        } catch (Unsettled | DrainerException e) {
            rows.giveUp(Unsettled.reason(e));
        }
        if (rows.differs() && !definitions.sources().equals(List.of(target))) {
            // The rows may be those of one more table that routes merge into this one.
            listAgain();
        }
        requireUnchanged(definitions);
    }

    private void requireUnchanged(Definitions definitions) {
        if (!read().equals(definitions)) {
            throw new ContentionException("DDL has changed it");
        }
    }

    /** Tables may have come and gone since they were listed. */
    private void listAgain() {
        inventory = new VerifiedTables(sessions, job.filter());
        newest.set(inventory);
    }

    private ChangeLog openLog() {
        return new ChangeLog(
                job.node().source(),
                () -> new Influences(sessions.upstream(), job.filter(), inventory.sources(target), target),
                job.logBytes() / job.threads());
    }
}
