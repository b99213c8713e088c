package io.drainer.engine.apply;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.model.statement.Note;
import io.drainer.spi.Lanes;
import io.drainer.spi.PiecewiseWrite;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSession;
import io.drainer.spi.WriteMode;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.CopyState;
import io.drainer.state.ResumeState;
import io.drainer.state.ResumeState.DdlIntent;
import io.drainer.state.TableJournal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies batches to a downstream of tables. */
final class TableDelivery implements Delivery {
    private static final Logger LOG = LoggerFactory.getLogger(TableDelivery.class);

    private final TableSession session;
    private final TableConnection connection;
    private final TableJournal journal;
    private final Optional<Recopier> recopier;
    private final ApplyListener listener;
    private final Committer committer;
    private final DdlRunner ddl;
    private final ShapeGuard shapes;
    private final DeferredDdl deferred;
    private final NonTransactionalWrites nonTransactional;
    /** Empty if batches run one at a time. */
    private final Optional<Dispatcher> dispatcher;

    private final Supplier<BatchLimit> batchLimit;

    TableDelivery(Applier.Parts parts, TableSession session, ShapeGuard.Memory known, Pacer pacer) {
        this.session = session;
        this.connection = session.connection();
        this.journal = session.journal();
        this.recopier = parts.recopier();
        this.listener = parts.listener();
        this.committer = new Committer(
                parts,
                journal,
                journal::commit,
                end -> journal.save(journal.state().advancedTo(end)));
        this.ddl = new DdlRunner(session, journal, parts.filter(), recopier);
        this.shapes = new ShapeGuard(parts, session, known, committer);
        this.deferred = new DeferredDdl(session, parts.filter(), recopier, shapes);
        this.nonTransactional = new NonTransactionalWrites(session);
        this.dispatcher = (parts.settings().lanes() > 1 ? connection.lanes() : Optional.<Lanes>empty())
                .map(lanes -> new Dispatcher(parts, lanes, pacer, committer, journal));
        this.batchLimit = dispatcher.isPresent() ? pacer::batchLimit : () -> BatchLimit.of(parts.settings());
        Optional<Instant> applied = journal.state().progress().time();
        applied.ifPresent(
                time -> refill(connection.emptiedSince(time, session.ownClaims().held())));
    }

    /** The stream would go on adding rows to such tables, and never miss the earlier ones. */
    private void refill(Set<TableName> emptied) {
        if (emptied.isEmpty()) {
            return;
        }
        if (recopier.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.ROW_MISSING,
                    "a restart of the downstream has emptied the MEMORY tables %s, and there is no upstream to copy them from"
                            .formatted(Phrases.list(emptied)),
                    "use 'drainer run' with a MySQL upstream; or do without those rows, and convert the tables to InnoDB downstream");
        }
        LOG.info("Copying {} again, since a restart of the downstream empties MEMORY tables.", emptied);
        journal.save(journal.state().withCopy(journal.state().copy().restarting(emptied)));
    }

    TableSession session() {
        return session;
    }

    @Override
    public Committer committer() {
        return committer;
    }

    @Override
    public BatchLimit batchLimit() {
        return batchLimit.get();
    }

    /** A unit with deferred DDL is left until it is due, since only then is it known which statements it has. */
    @Override
    public void classify(Batch unit) {
        if (!DeferredDdl.isIn(unit)) {
            leaveOutWhatIsThere(unit);
        }
    }

    private void leaveOutWhatIsThere(Batch unit) {
        CopyState copy = journal.state().copy();
        if (copy.isUnderWay()) {
            new CopiedChanges(copy, session, unit).remove();
        }
        nonTransactional.removeWritten(unit);
        if (unit.statements.isEmpty()) {
            lookUpEngines(unit);
        }
    }

    private void lookUpEngines(Batch unit) {
        for (Entry.Rows rows : unit.rows) {
            unit.transactional &= isTransactional(rows);
        }
    }

    private boolean isTransactional(Entry.Rows rows) {
        return connection.isTransactional(rows.table().name());
    }

    @Override
    public boolean passOver(Batch batch) {
        return batch.isEmpty();
    }

    @Override
    public void deliver(Batch batch, boolean oneByOne) {
        if (dispatcher.isPresent() && !batch.runsAlone() && !oneByOne && batch.mode != WriteMode.REPLAY) {
            admit(batch);
            dispatcher.get().launch(batch);
            return;
        }
        Optional<Runnable> write;
        if (DeferredDdl.isIn(batch)) {
            committer.await();
            UnaryOperator<ResumeState> outcome = decide(batch);
            leaveOutWhatIsThere(batch);
            write = batch.isEmpty() ? Optional.empty() : prepare(batch, oneByOne);
            // Only now, or an intent would store it, and a crash would lead to another decision.
            journal.amend(outcome.apply(journal.state()));
        } else {
            write = prepare(batch, oneByOne);
        }
        rest();
        write.ifPresentOrElse(rows -> committer.launch(batch, rows), () -> committer.saveNow(batch));
    }

    @Override
    public void rest() {
        dispatcher.ifPresentOrElse(Dispatcher::settle, committer::await);
    }

    @Override
    public void closeFurtherLanes() {
        dispatcher.ifPresent(Dispatcher::closeFurtherLanes);
    }

    @Override
    public void abort() {
        dispatcher.ifPresent(Dispatcher::abort);
    }

    private UnaryOperator<ResumeState> decide(Batch batch) {
        List<Batch.Statement> logged = List.copyOf(batch.statements);
        try {
            return deferred.decide(batch);
        } catch (DrainerException e) {
            throw atOwnPosition(e, logged);
        }
    }

    private void runStatements(Batch batch) {
        if (batch.continues) {
            // The statement would commit the earlier slices without their checkpoint.
            throw new DrainerException(
                            ErrorCode.UNSUPPORTED_CHANGE,
                            "a CREATE TABLE ... SELECT wrote more rows to other tables than one batch holds, and they are logged before it",
                            "pass over it with `drainer skip`, then bring in the new table and those others with `drainer recopy`")
                    .in(batch.transaction());
        }
        try {
            ApplyListener.Stage.DDL.time(listener, () -> shapes.follow(batch.statements, () -> ddl.run(batch)));
        } catch (DrainerException e) {
            throw atOwnPosition(e, batch.statements);
        }
    }

    /** The failure of a statement that was moved into a transaction must not invite a skip of that one's rows. */
    private DrainerException atOwnPosition(DrainerException failure, List<Batch.Statement> statements) {
        DdlIntent intent = journal.state().intent();
        int failed = intent == null ? 0 : Math.min(intent.statement(), statements.size() - 1);
        return Note.OWN_POSITION
                .of(statements.get(failed).sql())
                .map(Position::parse)
                .map(failure::in)
                .orElse(failure);
    }

    /** Runs the batch's DDL, and builds the write of its rows. Empty if nothing is left but to store the position. */
    private Optional<Runnable> prepare(Batch batch, boolean oneByOne) {
        if (!batch.restarts.isEmpty()) {
            committer.await();
            restartCopies(batch.restarts);
        }
        if (!batch.statements.isEmpty()) {
            committer.await();
            runStatements(batch);
            if (batch.rows.isEmpty() && batch.commits) {
                return Optional.empty();
            }
            // Only now is the table of a CREATE TABLE ... SELECT there. MariaDB logs one transaction for it in any
            // engine.
            lookUpEngines(batch);
        }
        admit(batch);
        if (batch.transactional) {
            return Optional.of(prepare(batch, batch.rows, oneByOne)::run);
        }
        // With enforce_gtid_consistency, the server refuses such rows after others. No foreign key links the two kinds.
        List<Entry.Rows> lasting = new ArrayList<>();
        List<Entry.Rows> others = new ArrayList<>();
        batch.rows.forEach(rows -> (isTransactional(rows) ? others : lasting).add(rows));
        TableConnection.Write write = prepare(batch, ImmutableList.copyOf(Iterables.concat(lasting, others)), oneByOne);
        return Optional.of(() -> nonTransactional.run(batch, lasting, write));
    }

    private void admit(Batch batch) {
        session.ownClaims().require(targets(batch));
        shapes.standAt(batch.end.position());
    }

    private TableConnection.Write prepare(Batch batch, List<Entry.Rows> rows, boolean oneByOne) {
        Optional<PiecewiseWrite.Driver> driver = batch.transactional && !oneByOne
                ? dispatcher.flatMap(lanes -> lanes.driverFor(batch))
                : Optional.empty();
        if (driver.isPresent()) {
            return connection.prepareInPieces(rows, batch.mode, batch.continues, driver.get());
        }
        return batch.continues
                ? connection.prepareNextSlice(rows, batch.mode, oneByOne)
                : connection.prepare(rows, batch.mode, oneByOne);
    }

    private void restartCopies(Set<TableName> tables) {
        CopyState copy = journal.state().copy();
        Set<TableName> complete =
                Sets.difference(tables, Sets.union(copy.pending(), copy.ahead().keySet()));
        recopier.ifPresent(copier -> copier.requireReplaceable(complete));
        journal.amend(journal.state().withCopy(copy.restarting(tables)));
    }

    private Set<TableName> targets(Batch batch) {
        // A table's layout is one instance, so that is the quickest way to tell them apart.
        Set<TableLayout> layouts = Sets.newIdentityHashSet();
        for (Entry.Rows rows : batch.rows) {
            layouts.add(rows.table());
        }
        return layouts.stream().map(TableLayout::name).map(session::fold).collect(toImmutableSet());
    }
}
