package io.drainer.tidb;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.tidb.cluster.StatusPort;
import io.drainer.tidb.cluster.Timestamps;
import io.drainer.tidb.pump.Merge;
import io.drainer.tidb.row.MutationDecoder;
import io.drainer.tidb.schema.JobOutcome;
import io.drainer.tidb.schema.Schema;
import io.drainer.tidb.schema.TidbTable;
import io.drainer.tidb.wire.Binlogs;
import io.drainer.tidb.wire.Binlogs.Binlog;
import io.github.resilience4j.core.IntervalFunction;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns each binlog into one unit of the change stream. */
final class BinlogTranslator {
    private static final Logger LOG = LoggerFactory.getLogger(BinlogTranslator.class);
    /** TiDB logs the progress of a sequence as DDL, with the id of a job that exists nowhere. */
    private static final String SEQUENCE_PROGRESS = "select setval";

    private static final IntervalFunction JOB_PAUSES =
            IntervalFunction.ofExponentialBackoff(Duration.ofMillis(100), 2, Duration.ofSeconds(1));

    private final TidbSourceSettings settings;
    private final Predicate<TableName> wanted;
    private final CancellableCalls calls;
    private final Supplier<Schema> schema;
    private final Map<Long, MutationDecoder> decoders = new HashMap<>();

    private final Predicate<TableName> filteredByKind;
    /** As the position has it stored. */
    private StreamMemory remembered;

    private long schemaVersion;

    BinlogTranslator(
            TidbSourceSettings settings,
            Predicate<TableName> wanted,
            Predicate<TableName> filteredByKind,
            StatusPort port,
            CancellableCalls calls,
            long start,
            StreamMemory memory) {
        this.settings = settings;
        this.wanted = wanted;
        this.filteredByKind = filteredByKind;
        this.calls = calls;
        this.remembered = memory;
        this.schemaVersion = memory.schemaVersion();
        this.schema = Suppliers.memoize(() -> Schema.at(calls.through(port), start, memory.schemaVersion()));
    }

    void translate(Binlog binlog, EntryOutput output) {
        CommitTimestamp position = new CommitTimestamp(binlog.getCommitTs());
        if (Merge.isHeartbeat(binlog)) {
            remember(0, output);
            output.write(new Entry.Advance(position));
            return;
        }
        output.write(new Entry.Begin(new TransactionId(position, Timestamps.millisOf(position.value()) * 1000, 0)));
        try {
            if (settings.ignoredCommitTs().contains(position.value())) {
                passOver(binlog);
            } else if (binlog.getDdlJobId() > 0) {
                statement(binlog).ifPresent(output::write);
            } else {
                writeRows(parse(binlog.getPrewriteValue()), output);
            }
        } catch (DrainerException e) {
            throw e.in(position);
        }
        remember(0, output);
        output.write(new Entry.Commit());
    }

    /** Writes a unit that stores the loss with the position, so that a restart does not go on as if nothing were missing. */
    void recordLoss(long missedCommitTs, long position, EntryOutput output) {
        remember(missedCommitTs, output);
        output.write(new Entry.Advance(new CommitTimestamp(position)));
    }

    private void remember(long missedCommitTs, EntryOutput output) {
        if (schemaVersion != remembered.schemaVersion() || missedCommitTs != remembered.missedCommitTs()) {
            remembered = new StreamMemory(schemaVersion, missedCommitTs);
            output.write(remembered.toBookmark());
        }
    }

    private void passOver(Binlog binlog) {
        LOG.warn("Passing over the transaction with commit ts {}, as ignore-txn-commit-ts says", binlog.getCommitTs());
        if (binlog.getDdlJobId() > 0) {
            schema.get().notice(binlog.getDdlJobId());
        }
    }

    private void writeRows(Binlogs.Transaction transaction, EntryOutput output) {
        long version = transaction.getSchemaVersion();
        for (Binlogs.TableMutation mutation : transaction.getMutationsList()) {
            schema.get()
                    .table(mutation.getTableId(), version)
                    .filter(table -> wanted.test(table.name()))
                    .ifPresent(table -> writeRows(table, mutation, version, output));
        }
    }

    private void writeRows(TidbTable table, Binlogs.TableMutation mutation, long version, EntryOutput output) {
        try {
            decoders.compute(
                            table.info().id(),
                            (id, known) -> known != null && known.table().equals(table)
                                    ? known
                                    : new MutationDecoder(table, filteredByKind.test(table.name())))
                    .decode(mutation, version, output);
        } catch (MalformedBytesException e) {
            throw undecodable(e.getMessage() + ", in " + table.name(), e);
        } catch (DrainerException e) {
            boolean aboutRows = e.code() == ErrorCode.UNDECODABLE_EVENT || e.code() == ErrorCode.UNSUPPORTED_CHANGE;
            throw aboutRows ? new DrainerException(e.code(), e.problem() + ", in " + table.name(), e.remedy(), e) : e;
        }
    }

    private Optional<Entry.Sql> statement(Binlog binlog) {
        ByteString query = binlog.getDdlQuery();
        ByteString opening = query.substring(0, Math.min(query.size(), SEQUENCE_PROGRESS.length()));
        if (opening.toStringUtf8().equalsIgnoreCase(SEQUENCE_PROGRESS)) {
            return Optional.empty();
        }
        JobOutcome outcome = awaitJob(binlog);
        schemaVersion = Math.max(schemaVersion, schema.get().version());
        // Else the decoders of dropped and truncated tables would pile up.
        decoders.values().removeIf(decoder -> !schema.get().isCurrent(decoder.table()));
        return outcome.statement(logged(query), wanted);
    }

    private Entry.Sql logged(ByteString text) {
        Map<String, String> session = new HashMap<>();
        // TiDB has accepted the statement, and before 6.6 it did so without looking at foreign keys.
        session.put("foreign_key_checks", "0");
        if (!settings.sqlModes().isEmpty()) {
            session.put("sql_mode", "'" + String.join(",", settings.sqlModes()) + "'");
        }
        return new Entry.Sql(new Value.Bytes(text.toByteArray()), "", session);
    }

    /** A job reaches the history only after its binlog, once every TiDB server has the new schema. */
    private JobOutcome awaitJob(Binlog binlog) {
        Duration waited = Duration.ZERO;
        for (int attempt = 1; ; attempt++) {
            Optional<JobOutcome> outcome = schema.get().ddl(binlog.getDdlJobId(), binlog.getDdlSchemaState());
            if (outcome.isPresent()) {
                return outcome.get();
            }
            if (waited.compareTo(settings.silenceLimit()) >= 0) {
                throw new OutageException(
                        "DDL job %d, logged at commit ts %d, is not in TiDB's history yet"
                                .formatted(binlog.getDdlJobId(), binlog.getCommitTs()),
                        null);
            }
            Duration pause = Duration.ofMillis(JOB_PAUSES.apply(attempt));
            calls.run(() -> Uninterruptibles.sleepUninterruptibly(pause));
            waited = waited.plus(pause);
        }
    }

    private static Binlogs.Transaction parse(ByteString bytes) {
        CodedInputStream input = bytes.newCodedInput();
        // The rows stay where they are, or a large transaction would be in memory twice.
        input.enableAliasing(true);
        try {
            return Binlogs.Transaction.parseFrom(input);
        } catch (IOException e) {
            throw undecodable("a binlog does not hold a transaction", e);
        }
    }

    private static DrainerException undecodable(String problem, Exception cause) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                problem,
                "look for damage in the Pump's log; to go on without this transaction, add its commit ts to"
                        + " ignore-txn-commit-ts and mend its rows by hand",
                cause);
    }
}
