package io.drainer.engine.apply;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.ddl.Decision;
import io.drainer.mapping.ddl.Deferred;
import io.drainer.mapping.ddl.DownstreamState;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.spi.TableSession;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.Claims;
import io.drainer.state.Placement;
import io.drainer.state.ResumeState;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the filter decide about {@linkplain Deferred deferred} statements when they are due. The new {@link Placement} is
 * stored with the position, so after a crash the same decision is made.
 */
record DeferredDdl(TableSession session, Filter filter, Optional<Recopier> recopier, ShapeGuard shapes) {
    private static final Logger LOG = LoggerFactory.getLogger(DeferredDdl.class);

    static boolean isIn(Batch batch) {
        return !batch.statements.isEmpty() && batch.statements.stream().anyMatch(each -> Deferred.is(each.sql()));
    }

    /**
     * Replaces the batch's deferred statements by those that are to run. No write may be under way.
     *
     * @return the change that the checkpoint needs once they have run
     */
    UnaryOperator<ResumeState> decide(Batch batch) {
        List<Batch.Statement> logged = List.copyOf(batch.statements);
        batch.statements.clear();
        Placement placement = session.journal().state().placement();
        Set<TableName> toCopy = new HashSet<>();
        for (Batch.Statement statement : logged) {
            if (Deferred.is(statement.sql())) {
                Decision decision = filter.decide(statement.sql(), downstreamState(batch, placement));
                recopier.ifPresent(copier -> copier.requireReplaceable(decision.toCopy()));
                dropLeftovers(decision.obsolete(), statement.sql());
                decision.statements().forEach(sql -> batch.statements.add(new Batch.Statement(sql, filter.dialect())));
                toCopy.addAll(decision.toCopy());
                shapes.doubt(
                        decision.diverging(), statement, decision.statements().isEmpty());
                placement = decision.placement();
            } else {
                batch.statements.add(statement);
            }
        }
        if (!toCopy.isEmpty()) {
            LOG.info(
                    "Copying {}, since {} draws on what the filter left out.",
                    toCopy,
                    filter.dialect().excerpt(logged.get(0).sql()));
        }
        Placement decided = placement;
        return state -> state.withPlacement(decided).withCopy(state.copy().restarting(toCopy));
    }

    private DownstreamState downstreamState(Batch batch, Placement placement) {
        ResumeState.DdlIntent intent = session.journal().state().intent();
        return new DownstreamState(
                placement,
                session.connection().tables(),
                session::fold,
                session.ownClaims()::holds,
                table -> session.journal().state().copy().holds(table, batch.transaction()),
                batch.statements.stream()
                        .map(Batch.Statement::ddl)
                        .filter(ddl ->
                                ddl instanceof Ddl.Drop drop && drop.type().isTableLike())
                        .flatMap(drop -> drop.changed().stream())
                        .map(Name::value)
                        .collect(toImmutableSet()),
                recopier.filter(Recopier::copiesAtFirstStart).isPresent(),
                intent != null && intent.hasBegun());
    }

    /** Stored at once: after a crash, the name of a dropped leftover may be that of a new one. */
    private void dropLeftovers(Set<TableName> leftovers, Entry.Sql cause) {
        if (!leftovers.isEmpty()) {
            leftovers.forEach(leftover -> drop(leftover, cause));
            ResumeState state = session.journal().state();
            session.journal().save(state.withPlacement(state.placement().without(leftovers)));
        }
    }

    /** Another node may have taken the table over, or the account may not drop it. It then stays, and is forgotten. */
    private void drop(TableName leftover, Entry.Sql cause) {
        try {
            filter.dialect().forceDrop(cause, leftover).forEach(session::execute);
            LOG.info("Dropped {}, which had been renamed out of the filter.", leftover);
        } catch (DrainerException e) {
            Claims claims = session.ownClaims();
            claims.release(Sets.intersection(claims.held(), Set.of(session.fold(leftover))));
            LOG.warn("{}, which had been renamed out of the filter, stays downstream: {}.", leftover, e.problem());
        }
    }
}
