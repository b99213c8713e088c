package io.drainer.engine.apply;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.spi.TableConnection;
import io.drainer.state.Claims;
import io.drainer.state.CopyState;
import io.drainer.state.TableJournal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies batches to a downstream of tables. */
final class TableDelivery implements Delivery {
    private static final Logger LOG = LoggerFactory.getLogger(TableDelivery.class);

    private final Applier.Parts parts;
    private final TableConnection connection;
    private final TableJournal journal;
    private final Claims claims;
    private final DdlRunner ddl;
    private final ShapeGuard shapes;
    private final WriteSlot writes;

    private final LastingWrites lastingWrites;

    TableDelivery(
            Applier.Parts parts,
            TableConnection connection,
            TableJournal journal,
            Claims claims,
            DdlRunner ddl,
            ShapeGuard shapes,
            WriteSlot writes) {
        this.parts = parts;
        this.connection = connection;
        this.journal = journal;
        this.claims = claims;
        this.ddl = ddl;
        this.shapes = shapes;
        this.writes = writes;
        this.lastingWrites = new LastingWrites(journal, parts.sink()::claimName, connection);
        journal.state().progress().time().ifPresent(time -> refill(connection.emptiedSince(time, claims.held())));
    }

    /** The stream would go on adding rows to such tables, and never miss the earlier ones. */
    private void refill(Set<TableName> emptied) {
        if (emptied.isEmpty()) {
            return;
        }
        if (parts.copier().isEmpty()) {
            throw new DrainerException(
                    ErrorCode.ROW_MISSING,
                    "a restart of the downstream has emptied the MEMORY tables %s, and there is no upstream to copy them from"
                            .formatted(Phrases.list(emptied)),
                    "use 'drainer run' with a MySQL upstream; or do without those rows, and convert the tables to InnoDB downstream");
        }
        LOG.info("Copying {} again, since a restart of the downstream empties MEMORY tables.", emptied);
        journal.save(journal.state().withCopy(journal.state().copy().restarting(emptied)));
    }

    @Override
    public void screen(Batch unit) {
        CopyState copy = journal.state().copy();
        if (copy.isUnderWay()) {
            new CopyScreen(copy, parts.sink()::claimName, claims::holds, unit.transaction()).screen(unit);
        }
        lastingWrites.screen(unit);
        for (Entry.Rows rows : unit.rows) {
            // The table of a CREATE TABLE ... SELECT does not exist yet, and is transactional.
            unit.transactional &= !unit.statements.isEmpty()
                    || connection.isTransactional(rows.table().name());
        }
    }

    @Override
    public boolean passOver(Batch batch) {
        return batch.isEmpty();
    }

    @Override
    public Optional<Runnable> prepare(Batch batch, boolean oneByOne) {
        if (!batch.restarts.isEmpty()) {
            writes.await();
            restartCopies(batch.restarts);
        }
        if (!batch.statements.isEmpty()) {
            writes.await();
            parts.timed(Applier.Stage.DDL, () -> shapes.follow(batch.statements, () -> ddl.run(batch)));
            if (batch.rows.isEmpty() && batch.commits) {
                return Optional.empty();
            }
        }
        claims.require(targets(batch));
        shapes.standAt(batch.end.position());
        if (batch.transactional) {
            return Optional.of(prepare(batch, batch.rows, oneByOne)::run);
        }
        // With enforce_gtid_consistency, the server refuses such rows after others. No foreign key links the two kinds.
        Map<Boolean, List<Entry.Rows>> byKind = batch.rows.stream()
                .collect(partitioningBy(
                        rows -> connection.isTransactional(rows.table().name())));
        List<Entry.Rows> lasting = requireNonNull(byKind.get(false));
        TableConnection.Write write = prepare(
                batch, ImmutableList.copyOf(Iterables.concat(lasting, requireNonNull(byKind.get(true)))), oneByOne);
        return Optional.of(() -> lastingWrites.run(batch, lasting, write));
    }

    private TableConnection.Write prepare(Batch batch, List<Entry.Rows> rows, boolean oneByOne) {
        return batch.continues
                ? connection.prepareNextSlice(rows, batch.mode, oneByOne)
                : connection.prepare(rows, batch.mode, oneByOne);
    }

    private void restartCopies(Set<TableName> tables) {
        CopyState copy = journal.state().copy();
        parts.copier()
                .ifPresent(copier -> copier.requireReplaceable(Sets.difference(
                        tables, Sets.union(copy.pending(), copy.ahead().keySet()))));
        journal.amend(journal.state().withCopy(copy.restarting(tables)));
    }

    private Set<TableName> targets(Batch batch) {
        // A table's layout is one instance, so that is the quickest way to tell them apart.
        Set<TableLayout> layouts = Sets.newIdentityHashSet();
        for (Entry.Rows rows : batch.rows) {
            layouts.add(rows.table());
        }
        return layouts.stream()
                .map(TableLayout::name)
                .map(parts.sink()::claimName)
                .collect(toImmutableSet());
    }

    @Override
    public void commit(Progress end) {
        journal.commit(end);
    }

    @Override
    public void savePosition(Progress end) {
        journal.save(journal.state().advancedTo(end));
    }
}
