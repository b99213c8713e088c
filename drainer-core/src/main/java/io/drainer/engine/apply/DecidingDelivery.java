package io.drainer.engine.apply;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.ddl.Decision;
import io.drainer.mapping.ddl.Deferred;
import io.drainer.mapping.ddl.DownstreamState;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.TableConnection;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.Claims;
import io.drainer.state.Journal;
import io.drainer.state.Placement;
import io.drainer.state.ResumeState;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the filter decide about {@linkplain Deferred deferred} statements when they are due, and hands the result to the
 * delivery of tables. The new {@link Placement} is stored with the position, so after a crash the same decision is made.
 */
record DecidingDelivery(
        Delivery tables,
        Applier.Parts parts,
        TableConnection connection,
        Journal journal,
        Claims claims,
        DdlRunner ddl,
        ShapeGuard shapes,
        WriteSlot writes)
        implements Delivery {
    private static final Logger LOG = LoggerFactory.getLogger(DecidingDelivery.class);

    @Override
    public void screen(Batch unit) {
        if (!isDeferred(unit)) {
            tables.screen(unit);
        }
    }

    @Override
    public Optional<Runnable> prepare(Batch batch, boolean oneByOne) {
        if (!isDeferred(batch)) {
            return tables.prepare(batch, oneByOne);
        }
        writes.await();
        List<Entry.Sql> logged = List.copyOf(batch.statements);
        batch.statements.clear();
        Placement placement = journal.state().placement();
        Set<TableName> toCopy = new HashSet<>();
        for (Entry.Sql statement : logged) {
            if (Deferred.is(statement)) {
                Decision decision = parts.filter().decide(statement, downstreamState(batch, placement));
                parts.copier().ifPresent(copier -> copier.requireReplaceable(decision.toCopy()));
                dropLeftovers(decision.obsolete(), statement);
                batch.statements.addAll(decision.statements());
                toCopy.addAll(decision.toCopy());
                shapes.doubt(
                        decision.diverging(), statement, decision.statements().isEmpty());
                placement = decision.placement();
            } else {
                batch.statements.add(statement);
            }
        }
        tables.screen(batch);
        Optional<Runnable> write = batch.isEmpty() ? Optional.empty() : tables.prepare(batch, oneByOne);
        if (!toCopy.isEmpty()) {
            LOG.info(
                    "Copying {}, since {} draws on what the filter left out.",
                    toCopy,
                    Statements.excerpt(logged.get(0)));
        }
        ResumeState state = journal.state();
        journal.amend(state.withPlacement(placement).withCopy(state.copy().restarting(toCopy)));
        return write;
    }

    private DownstreamState downstreamState(Batch batch, Placement placement) {
        ResumeState.DdlIntent intent = journal.state().intent();
        return new DownstreamState(
                placement,
                connection.tables(),
                parts.sink()::claimName,
                claims::holds,
                table -> journal.state().copy().holds(table, batch.transaction()),
                parts.copier().filter(Recopier::copiesAtFirstStart).isPresent(),
                intent != null && (intent.statement() > 0 || intent.evidence() != null));
    }

    /** Stored at once: after a crash, the name of a dropped leftover may be that of a new one. */
    private void dropLeftovers(Set<TableName> leftovers, Entry.Sql cause) {
        if (!leftovers.isEmpty()) {
            leftovers.forEach(leftover -> drop(leftover, cause));
            journal.save(
                    journal.state().withPlacement(journal.state().placement().without(leftovers)));
        }
    }

    /** Another node may have taken the table over, or the account may not drop it. It then stays, and is forgotten. */
    private void drop(TableName leftover, Entry.Sql cause) {
        // Leftovers may have foreign keys to each other.
        Entry.Sql unchecked = cause.in("").withSetting("foreign_key_checks", "0");
        try {
            for (String kind : List.of("TABLE", "VIEW")) {
                ddl.runRepeatable(Statements.withText(
                        unchecked, "DROP %s IF EXISTS %s".formatted(kind, SqlText.quote(leftover))));
            }
            LOG.info("Dropped {}, which had been renamed out of the filter.", leftover);
        } catch (DrainerException e) {
            claims.release(Sets.intersection(claims.held(), Set.of(parts.sink().claimName(leftover))));
            LOG.warn("{}, which had been renamed out of the filter, stays downstream: {}.", leftover, e.problem());
        }
    }

    private static boolean isDeferred(Batch batch) {
        return !batch.statements.isEmpty() && batch.statements.stream().anyMatch(Deferred::is);
    }

    @Override
    public boolean passOver(Batch batch) {
        return tables.passOver(batch);
    }

    @Override
    public void commit(Progress end) {
        tables.commit(end);
    }

    @Override
    public void savePosition(Progress end) {
        tables.savePosition(end);
    }
}
