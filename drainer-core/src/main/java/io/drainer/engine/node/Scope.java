package io.drainer.engine.node;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.copy.Copier;
import io.drainer.mapping.Filter;
import io.drainer.mapping.FilterChange;
import io.drainer.mapping.TableMap;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Phrases;
import io.drainer.spi.Source;
import io.drainer.spi.TableSink;
import io.drainer.state.Claims;
import io.drainer.state.CopyState;
import io.drainer.state.Journal;
import io.drainer.state.Placement;
import io.drainer.state.ResumeState;
import io.drainer.state.StartPoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a node's tables in step with its filter: those that join it are copied, and those that leave it are released.
 * One instance serves one start, and lists the upstream's tables at most once after the start position is known.
 */
final class Scope {
    private static final Logger LOG = LoggerFactory.getLogger(Scope.class);

    private final NodeParts node;
    private final Filter filter;
    private final Source source;
    private final boolean hasTables;
    private final @Nullable Copier copier;
    private @Nullable TableMap listing;

    Scope(NodeParts node, UpstreamParts upstream) {
        this.node = node;
        this.filter = node.filter();
        this.source = upstream.source();
        this.hasTables = node.sink() instanceof TableSink;
        this.copier = upstream.copier().orElse(null);
    }

    /** The names to claim for the upstream's tables that the filter matches now. */
    Set<TableName> targetTables() {
        return hasTables ? tables().targets() : Set.of();
    }

    private TableMap tables() {
        if (listing == null) {
            listing = map(source.tables().orElse(List.of()));
        }
        return listing;
    }

    private TableMap map(List<TableName> listed) {
        return filter.map(listed, node.sink()::claimName);
    }

    /** The state to begin with. Changes nothing. */
    ResumeState atFirstStart() {
        CopyState nothing = CopyState.NONE.under(filter.digest(), name -> true);
        if (copier == null || !copier.copiesAtFirstStart()) {
            return placed(ResumeState.at(configuredStart()).withCopy(nothing));
        }
        // Listed on both sides of the position, so as to have every table that exists at it.
        Set<TableName> before = targetTables();
        Progress start = configuredStart();
        return placed(ResumeState.at(start).withCopy(adding(nothing, Sets.union(before, targetTables()), Set.of())));
    }

    /** A listing from before this position may lack tables that exist at it, so it is not used again. */
    private Progress configuredStart() {
        listing = null;
        return source.configuredStart();
    }

    /** The stored state under the present filter. Changes nothing, and needs the upstream only if the filter is another. */
    ResumeState resuming(ResumeState stored) {
        CopyState copy = stored.copy();
        // After 'checkpoint set' or an adoption, the operator has said that the tables are complete.
        boolean takenAsComplete = copy.filter() == null;
        if (filter.digest().equals(copy.filter())
                || (takenAsComplete && !copy.isUnderWay() && claims().isEmpty())
                || !hasTables) {
            return withKnownPlacement(stored.withCopy(copy.under(filter.digest(), name -> true)));
        }
        Set<TableName> targets = targetTables();
        CopyState kept = copy.under(filter.digest(), stillOurs());
        Set<TableName> claims = claims();
        if (!takenAsComplete && !claims.isEmpty() && tables().listed().isEmpty()) {
            throw new DrainerException(
                    ErrorCode.CHECK_FAILED,
                    "the filter has changed, and %s lists no tables, so any that it adds would lack their earlier rows"
                            .formatted(source.location()),
                    "load any added tables as they were at the position that 'drainer checkpoint show' prints, and confirm with 'drainer checkpoint set POSITION'");
        }
        if (takenAsComplete) {
            return placed(stored.withCopy(kept));
        }
        CopyState refilled = refilling(
                kept, stored.placement(), Sets.difference(Sets.intersection(targets, claims), kept.pending()), claims);
        return placed(stored.withCopy(
                adding(refilled, Sets.difference(targets, Sets.union(claims, kept.pending())), claims)));
    }

    /** Has those of the filled targets copied again whose sources are not what they were. */
    private CopyState refilling(CopyState state, Placement earlier, Set<TableName> filled, Set<TableName> claims) {
        Optional<FilterChange> known = tables().changeSince(earlier);
        if (known.isEmpty()) {
            if (filter.hasRoutes() && !filled.isEmpty()) {
                throw new DrainerException(
                        ErrorCode.CHECK_FAILED,
                        "the filter has changed, and the checkpoint does not say under which routes the tables were filled",
                        "start the node once with its earlier filter, and then change that");
            }
            return state;
        }
        FilterChange change = known.get();
        Set<TableName> outdated = ImmutableSortedSet.copyOf(Sets.filter(filled, change::outdates));
        Set<TableName> dependents =
                copier == null ? Set.of() : Sets.intersection(copier.dependents(change.rerouted(claims)), filled);
        Set<TableName> again = ImmutableSortedSet.copyOf(Sets.union(outdated, dependents));
        if (again.isEmpty()) {
            return state;
        }
        Set<TableName> histories = Sets.filter(again, change::mayHoldKeptRows);
        if (!histories.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.TABLE_NOT_EMPTY,
                    "the filter has changed for %s, and a new copy would lose the rows that an event filter has kept there"
                            .formatted(Phrases.list(histories)),
                    "save those rows, empty the tables downstream, and use 'drainer recopy' on them; or, if the tables are as you want them, confirm that with 'drainer checkpoint set' to the position that 'drainer checkpoint show' prints");
        }
        if (copier != null) {
            copier.requireReplaceable(again);
        }
        // A table that keeps one of its sources keeps its definition.
        return adding(state, again, claims)
                .restarting(Sets.union(dependents, Sets.filter(outdated, change::replacesSources)));
    }

    private CopyState adding(CopyState state, Set<TableName> tables, Set<TableName> claims) {
        if (copier == null && !tables.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.CHECK_FAILED,
                    "the filter has changed and now adds %s, and only a MySQL upstream can be copied from"
                            .formatted(Phrases.list(new TreeSet<>(tables))),
                    "load the tables as they were at the position that 'drainer checkpoint show' prints (from TiDB: dumpling --snapshot POSITION), leaving out any"
                            + " that were created later; then confirm with 'drainer checkpoint set POSITION'");
        }
        return copier == null ? state : copier.adding(state, tables, claims);
    }

    private ResumeState placed(ResumeState state) {
        if (!hasTables) {
            return state;
        }
        TableMap map = filter.hasRoutes() ? tables() : map(List.of());
        return state.withPlacement(map.placement(state.placement()));
    }

    /** A start must not depend on the upstream for this. It is made up for at the next. */
    private ResumeState withKnownPlacement(ResumeState state) {
        try {
            return state.placement().rules() == null ? placed(state) : state;
        } catch (OutageException e) {
            LOG.debug("The upstream's tables cannot be listed", e);
            return state;
        }
    }

    /** A table that the upstream has dropped since the checkpoint is no longer listed, but still has changes to come. */
    private Predicate<TableName> stillOurs() {
        Set<TableName> targets = targetTables();
        if (tables().listed().isEmpty()) {
            return name -> name.table().isEmpty() || filter.mayWrite(name);
        }
        Set<String> databases = targets.stream().map(TableName::schema).collect(toImmutableSet());
        return name -> name.table().isEmpty()
                ? filter.includesDatabase(name.schema()) || databases.contains(name.schema())
                : targets.contains(name)
                        || (filter.includes(name) && filter.route(name).equals(name));
    }

    /** Refuses if the copy that is due would overwrite rows. Changes nothing. */
    void requireRoomForCopy(StartPoint start) {
        Map<TableName, NodeId> claims = node.store().claims();
        boolean isFirstStart = start.origin() == StartPoint.Origin.CONFIG;
        // Another node's table is left to the check of claims, which can name the node.
        Set<TableName> tables = Sets.filter(
                start.state().copy().pending(),
                name -> !name.table().isEmpty()
                        && (!claims.containsKey(name)
                                || (isFirstStart && node.id().equals(claims.get(name)))));
        if (copier != null) {
            copier.requireEmpty(tables);
        }
    }

    /** Stores a change of the filter. That comes before the claims, which would make the added tables look complete. */
    void adopt(Lease lease, ResumeState stored, StartPoint start) {
        CopyState next = start.state().copy();
        if (next.equals(stored.copy()) && start.state().placement().equals(stored.placement())) {
            return;
        }
        if (!next.equals(stored.copy()) && hasTables && (stored.copy().filter() != null || !claims().isEmpty())) {
            source.requireContinues(start.receiveFrom());
            Claims.requireNoOverlap(node.store().claims(), node.id(), targetTables());
            Set<TableName> leaving =
                    ImmutableSortedSet.copyOf(Sets.filter(claims(), stillOurs().negate()::test));
            node.store().release(lease, leaving);
            if (!leaving.isEmpty()) {
                LOG.info("Released the tables that have left the filter: {}.", leaving);
            }
        }
        Journal.rewrite(node.store(), lease, old -> start.state());
    }

    private Set<TableName> claims() {
        return Claims.heldBy(node.store(), node.id());
    }
}
