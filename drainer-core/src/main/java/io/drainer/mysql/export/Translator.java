package io.drainer.mysql.export;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.TableClauses;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Statements;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns a change stream into what the formats know: a record for each DDL statement, and one for the rows of each
 * transaction, under a commit ts. A transaction without either gives no record.
 *
 * <p>A MySQL transaction has no commit ts, so one is made of its commit time. Readers take a ts that does not rise for
 * a repeat and drop it, so each record gets a higher one than the last, whatever the upstream's clock did. That
 * holds for TiDB too, where a route can make two statements of one, and the next commit ts may be only one higher.
 */
public final class Translator {
    private static final int LOGICAL_BITS = 18;
    private static final int CACHED_TABLES = 4096;

    /** One of the formats. Values reach it as NULL, numbers and bytes. */
    public interface Format {
        void writeStatement(long commitTs, OutputStatement statement) throws IOException;

        void addRow(OutputTable table, RowChange change) throws IOException;

        /** Writes the rows that were added, of which there is at least one. */
        void writeRows(long commitTs) throws IOException;
    }

    private record Projection(TableLayout layout, Set<Integer> omitted) {}

    private final Format format;
    private final ZoneId zone;
    private final BooleanSupplier losesCascades;
    private final Map<Projection, OutputTable> tables = CacheBuilder.newBuilder()
            .maximumSize(CACHED_TABLES)
            .<Projection, OutputTable>build()
            .asMap();

    private @Nullable TransactionId transaction;
    private boolean hasRows;
    private long lastCommitTs;

    /**
     * Starts between two units.
     *
     * @param zone in which TIMESTAMP values are written
     * @param losesCascades whether readers would miss what a foreign key of a MySQL upstream changes; may ask that server
     */
    public Translator(Format format, ZoneId zone, BooleanSupplier losesCascades, long lastCommitTs) {
        this.losesCascades = losesCascades;
        this.format = format;
        this.zone = zone;
        this.lastCommitTs = lastCommitTs;
    }

    /**
     * The commit ts to go on from after the user has stated the position. If that lies before the end of the output,
     * TiDB's transactions come again under their own commit ts, by which readers know them for repeats.
     */
    public static long lastCommitTsAt(Position stated, long lastWritten) {
        return stated instanceof CommitTimestamp timestamp ? Math.min(timestamp.value(), lastWritten) : lastWritten;
    }

    public long lastCommitTs() {
        return lastCommitTs;
    }

    public void write(List<Entry> entries) throws IOException {
        for (Entry entry : entries) {
            write(entry);
        }
    }

    private void write(Entry entry) throws IOException {
        if (entry instanceof Entry.Begin begin) {
            transaction = begin.id();
        } else if (entry instanceof Entry.Sql sql) {
            requireNoHiddenCascade(sql);
            format.writeStatement(nextCommitTs(), OutputStatement.of(withoutSession(sql)));
        } else if (entry instanceof Entry.Rows rows) {
            addRows(rows);
        } else if (entry instanceof Entry.Commit && hasRows) {
            hasRows = false;
            format.writeRows(nextCommitTs());
        }
    }

    private Entry.Sql withoutSession(Entry.Sql sql) {
        Entry.Sql local = Sessionless.inZone(sql, zone, isFromTidb());
        // TiDB's mode is one setting for all statements, which the readers of TiDB Binlog are given too.
        return isFromTidb() ? local : Sessionless.inDefaultMode(local);
    }

    /** The precheck sees only the keys that exist at the start. */
    private void requireNoHiddenCascade(Entry.Sql sql) {
        if (!isFromTidb()
                && DdlReader.read(sql) instanceof Ddl.OfTable table
                && table.clauses().foreignKeys().stream().anyMatch(TableClauses.Reference::acts)
                && losesCascades.getAsBoolean()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "the statement %s adds a cascading foreign key, and the rows that it changes are not logged, so they would be missing from the output"
                            .formatted(Statements.excerpt(sql)),
                    "publish to Kafka with kafka-format = \"relay\"; or, if the readers repeat cascades or the key was"
                            + " dropped before it acted, set ignore-checks = [\"foreign-keys\"]");
        }
    }

    private boolean isFromTidb() {
        return requireNonNull(transaction).position() instanceof CommitTimestamp;
    }

    private void addRows(Entry.Rows rows) throws IOException {
        boolean fromTidb = isFromTidb();
        OutputTable whole = table(rows.table(), Set.of());
        for (RowChange change : rows.changes()) {
            // TiDB's images are always full. They lack only a column that is being added or dropped.
            Set<Integer> omitted = fromTidb ? absentFrom(change) : whole.generatedAbsentFrom(change);
            OutputTable table = omitted.isEmpty() ? whole : table(rows.table(), omitted);
            format.addRow(table, table.plain(change));
            hasRows = true;
        }
    }

    private OutputTable table(TableLayout layout, Set<Integer> omitted) {
        return tables.computeIfAbsent(new Projection(layout, omitted), key -> new OutputTable(layout, omitted, zone));
    }

    private static Set<Integer> absentFrom(RowChange change) {
        Row row = change.firstImage();
        Row after = change.after();
        Set<Integer> places = new HashSet<>();
        for (int place = 0; place < row.size(); place++) {
            if (!row.has(place) || (after != null && !after.has(place))) {
                places.add(place);
            }
        }
        return places;
    }

    private long nextCommitTs() {
        TransactionId id = requireNonNull(transaction);
        long own = id.position() instanceof CommitTimestamp timestamp
                ? timestamp.value()
                : (id.commitMicros() / 1000) << LOGICAL_BITS;
        lastCommitTs = Math.max(lastCommitTs + 1, own);
        return lastCommitTs;
    }
}
