package io.drainer.tidb.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.tidb.cluster.Http;
import io.drainer.tidb.cluster.StatusPort;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Follows the schema along a stream of binlogs, which name tables and columns by id alone.
 *
 * <p>The whole history of DDL jobs is read once, and applied only as far as the stream has come: before a transaction,
 * up to the schema version that it carries; at a DDL binlog, up to its job. A transaction can commit after DDL that it
 * began before, so a new stream first applies the jobs that earlier ones have passed. Not thread-safe.
 */
public final class Schema {
    private static final int DELETE_ONLY = 1;

    private final StatusPort port;
    private final DdlHistory history;
    private final InfoSchema catalog = new InfoSchema();
    private final Map<Long, Job> jobs = new HashMap<>();
    private final Queue<Job> pending = new PriorityQueue<>(Comparator.comparingLong(Job::version));
    private final Map<Long, JobOutcome> applied = new HashMap<>();
    /** The history has been read since TiDB reached this version. */
    private long versionRead;

    private long versionApplied;

    private Schema(StatusPort port) {
        this.port = port;
        this.history = new DdlHistory(port);
    }

    /**
     * The schema at a position.
     *
     * @param versionPassed the {@link #version} that a stream had there, or 0. Without it, a job whose binlog lies
     *     before the position but which finished after it is applied only by the first transaction that saw it.
     */
    public static Schema at(StatusPort port, long commitTs, long versionPassed) {
        Schema schema = new Schema(port);
        schema.learn(schema.history.all());
        schema.applyUpTo(schema.pending.stream()
                .filter(job -> job.finishedTs() > 0 && job.finishedTs() <= commitTs)
                .mapToLong(Job::version)
                .reduce(versionPassed, Math::max));
        return schema;
    }

    List<TableName> tableNames() {
        return catalog.names().distinct().sorted().toList();
    }

    /**
     * The table that a transaction of this schema version wrote to.
     *
     * @return empty if the rows are to be dropped: the table has been truncated or dropped since, or is TiDB's own
     */
    public Optional<TidbTable> table(long id, long version) {
        if (InfoSchema.isInternal(id)) {
            return Optional.empty();
        }
        if (version > versionRead) {
            // Mostly a step of a running job. But a job that finished just before our start has no binlog to announce
            // it.
            learn(history.recent());
            versionRead = Math.max(versionRead, version);
        }
        applyUpTo(version);
        if (isUnknown(id)) {
            learn(history.all());
            applyUpTo(version);
        }
        if (isUnknown(id)) {
            adoptCurrentDefinition(id);
        }
        return catalog.table(id);
    }

    /**
     * Moves on over a DDL binlog.
     *
     * @param schemaState how far the job had come when it wrote the binlog
     * @return empty if the job is not in the history yet: TiDB writes the binlog first
     */
    public Optional<JobOutcome> ddl(long jobId, int schemaState) {
        notice(jobId);
        Job job = jobs.get(jobId);
        if (job == null) {
            return Optional.empty();
        }
        if (job.succeeded() && job.kind() == JobKind.FLASHBACK_CLUSTER) {
            return Optional.of(
                    JobOutcome.refused("FLASHBACK CLUSTER changed the upstream's rows without logging them"));
        }
        if (job.kind() == JobKind.DROP_COLUMN && schemaState == DELETE_ONLY) {
            return Optional.of(JobOutcome.NOTHING);
        }
        if (job.changesSchema()) {
            applyUpTo(job.version());
        }
        return Optional.of(applied.getOrDefault(jobId, JobOutcome.NOTHING));
    }

    /** Reads a job, so that later rows meet the table that it made even if its binlog is passed over. */
    public void notice(long jobId) {
        if (!jobs.containsKey(jobId)) {
            learn(history.around(jobId));
        }
    }

    /** Of the latest job that has been applied. */
    public long version() {
        return versionApplied;
    }

    public boolean isCurrent(TidbTable table) {
        return catalog.table(table.info().id()).filter(table::equals).isPresent();
    }

    private boolean isUnknown(long id) {
        return catalog.table(id).isEmpty() && !catalog.isDiscarded(id);
    }

    private void learn(List<Job> found) {
        for (Job job : found) {
            if (jobs.putIfAbsent(job.id(), job) == null && job.changesSchema()) {
                pending.add(job);
                versionRead = Math.max(versionRead, job.version());
            }
        }
    }

    private void applyUpTo(long version) {
        while (!pending.isEmpty() && pending.element().version() <= version) {
            Job job = pending.remove();
            applied.put(job.id(), catalog.apply(job));
            versionApplied = Math.max(versionApplied, job.version());
        }
    }

    /** A restore can make a table with no job. Today's definition is the right one only if no job has changed it since. */
    private void adoptCurrentDefinition(long id) {
        Optional<JsonNode> current = pending.stream().anyMatch(job -> job.touches(id))
                ? Optional.empty()
                : port.get("/db-table/" + id, Http.JSON::readTree);
        current.ifPresent(found ->
                catalog.adopt(DatabaseInfo.parse(found.path("db_info")), TableInfo.parse(found.path("table_info"))));
        if (isUnknown(id)) {
            throw new DrainerException(
                    ErrorCode.UNDECODABLE_EVENT,
                    "TiDB's DDL history does not tell what the table with id %d looked like".formatted(id),
                    "copy the tables again and set the checkpoint to the commit ts of the copy, or add this"
                            + " transaction to ignore-txn-commit-ts");
        }
    }
}
