package io.drainer.engine.apply;

import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Phrases;
import io.drainer.model.statement.Note;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.TableSession;
import io.drainer.spi.WriteMode;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.Claims;
import io.drainer.state.Journal;
import io.drainer.state.ResumeState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs DDL exactly once, although it cannot share a transaction with the checkpoint.
 *
 * <pre>
 * 1. store an intent, with evidence of the downstream's state     crash after: the evidence is unchanged, so run it
 * 2. run the statement                                            crash after: the evidence has changed, so do not
 * 3. store the position, which drops the intent                   by the caller, with any rows of the transaction
 * </pre>
 *
 * A statement outlives a dead client, but the sink's connection is granted only once it has ended, so the evidence is
 * never taken too early.
 */
final class DdlRunner {
    private static final Logger LOG = LoggerFactory.getLogger(DdlRunner.class);
    private static final String BY_HAND =
            "make the change on the downstream by hand, with the values that the upstream's rows got, and pass over it with `drainer skip`";

    private final TableSession session;
    private final Journal journal;
    private final Claims claims;
    private final Filter filter;
    private final Optional<Recopier> recopier;

    DdlRunner(TableSession session, Filter filter, Optional<Recopier> recopier) {
        this.session = session;
        this.journal = session.journal();
        this.claims = session.ownClaims();
        this.filter = filter;
        this.recopier = recopier;
    }

    void run(Batch batch) {
        Position transaction = batch.transaction();
        ResumeState.DdlIntent left = journal.state().intent();
        if (left != null && !left.transaction().equals(transaction)) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "the DDL at %s was interrupted, and the upstream now sends other DDL before it"
                            .formatted(left.transaction()),
                    "see whether it ran downstream, and state the position with 'drainer checkpoint set'");
        }
        int first = left == null ? 0 : left.statement();
        for (int index = first; index < batch.statements.size(); index++) {
            Entry.Sql statement = batch.statements.get(index).sql();
            SchemaChange change = session.connection().plan(statement, session);
            claims.requireNotOthers(change.referenced());
            claims.require(change.written());
            int number = index;
            String evidence = left != null && index == first ? left.evidence() : null;
            Runnable step = () -> runOnce(statement, change, transaction, number, evidence);
            // The replay windows that a node opens itself hold no DDL, so this one comes from an older tool.
            if (batch.mode == WriteMode.REPLAY && evidence == null) {
                DoubtfulDdl.attempt(
                        batch.statements.get(index).ddl(), filter.dialect().excerpt(statement), transaction, step);
            } else {
                step.run();
            }
            // A table that was renamed out of the filter goes stale. If it stayed claimed, a wider filter would take it
            // for current.
            claims.release(Sets.union(change.finish(), Sets.filter(change.written(), table -> !filter.mayWrite(table)))
                    .immutableCopy());
            journal.amend(journal.state()
                    .withDatabaseDefaults(change.databaseDefaults())
                    .withIntent(new ResumeState.DdlIntent(transaction, index + 1, null)));
        }
        if (!batch.rows.isEmpty()) {
            // The rows of a CREATE TABLE ... SELECT are a second step, which can fail by itself.
            journal.save(journal.state());
        }
    }

    /** The intent stores this, because once the statement has run, the reason can no longer be seen. */
    private void copyAfterwards(Entry.Sql statement, Set<TableName> tables, String reason) {
        if (Note.OTHER_ROWS.of(statement).isPresent()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    reason + ", and a route or an event filter may have given the table other rows than the upstream's",
                    BY_HAND);
        }
        Recopier copier = recopier.orElseThrow(() -> new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE, reason + ", and this node cannot copy from its upstream", BY_HAND));
        List<String> lost =
                copier.lostByCopying(tables, claims.held(), filter.dialect().words(statement));
        if (!lost.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "%s, and a new copy would destroy what only the downstream has: %s"
                            .formatted(reason, Phrases.list(lost)),
                    "save that, drop it downstream, and start again; or " + BY_HAND);
        }
        copier.requireReplaceable(tables);
        LOG.warn("Copying {} again: {}.", Phrases.list(tables), reason);
        journal.amend(journal.state().withCopy(journal.state().copy().restarting(tables)));
    }

    private void runOnce(
            Entry.Sql statement,
            SchemaChange change,
            Position transaction,
            int index,
            @Nullable String evidenceBeforeCrash) {
        if (evidenceBeforeCrash != null && change.hasRunSince(evidenceBeforeCrash)) {
            LOG.info("The DDL at {} had run before the interruption.", transaction);
            return;
        }
        change.whyUnrepeatable().ifPresent(reason -> copyAfterwards(statement, change.written(), reason));
        String evidence = requireNonNullElseGet(evidenceBeforeCrash, change::evidence);
        journal.save(journal.state().withIntent(new ResumeState.DdlIntent(transaction, index, evidence)));
        try {
            change.run();
        } catch (DrainerException | OutageException failure) {
            if (failure instanceof DrainerException || change.wasTurnedAway()) {
                // It did not run. Left in place, the evidence would take a change by hand for the statement itself.
                journal.save(journal.state().withIntent(new ResumeState.DdlIntent(transaction, index, null)));
            }
            throw failure;
        }
    }
}
