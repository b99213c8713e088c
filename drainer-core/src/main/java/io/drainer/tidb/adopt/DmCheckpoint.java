package io.drainer.tidb.adopt;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.state.ResumeState;
import io.drainer.state.ResumeState.ReplayWindow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The global row that a DM task keeps downstream for one source. It is only ever read.
 *
 * <p>DM writes rows first and its checkpoint later. When it pauses or stops, it adds an exit-safe position: how far its
 * rows may have got. After a crash there is none, and nothing short of the upstream's end bounds them.
 */
public record DmCheckpoint(String name, Location applied, Location exitSafe) {
    public static final String DEFAULT_SCHEMA = "dm_meta";

    /** DM's name for the file binlog.000003 in the second folder of its relay log is binlog|000002.000003. */
    private static final Pattern RELAY_SUFFIX = Pattern.compile("\\|([0-9]+)(?=\\.[0-9]+$)");

    private static final Set<String> NO_GTIDS = Set.of("", "00000000-0000-0000-0000-000000000000:0", "0-0-0");

    private static final String SAY_WHICH =
            "add --by offset if DM's source has enable-gtid: false, and otherwise --by gtid";

    /** Which of the row's two positions counts. DM knows that from its source's enable-gtid, which the row lacks. */
    public enum By {
        GTID,
        OFFSET
    }

    /** One position in both of its spellings. Text that DM left out is empty. */
    record Location(String file, long offset, String gtids) {
        Optional<Position> by(By kind) {
            if (kind == By.GTID) {
                return NO_GTIDS.contains(gtids) ? Optional.empty() : Optional.of(parseGtids());
            }
            if (file.isEmpty()) {
                return Optional.empty();
            }
            return Optional.of(Position.parse(RELAY_SUFFIX.matcher(file).replaceFirst("") + ":" + offset));
        }

        /** Nothing says in which order DM lists the servers of a MariaDB domain, so the highest number counts as the last. */
        private Position parseGtids() {
            if (gtids.contains(":")) {
                return GtidSet.parse(gtids);
            }
            return DomainGtids.of(Gtid.parseAll(gtids).stream()
                    .sorted(Comparator.comparing(Gtid::sequence, Long::compareUnsigned))
                    .toList());
        }

        /** DM begins a new folder for each server that its source has led to. */
        String relayFolder() {
            Matcher suffix = RELAY_SUFFIX.matcher(file);
            return suffix.find() ? suffix.group(1) : "";
        }
    }

    /** Reads the row from the downstream, where DM keeps it. */
    public static DmCheckpoint read(Endpoint downstream, String schema, String task, String source) {
        TableName table = new TableName(schema, task + "_syncer_checkpoint");
        Map<String, Map<String, String>> bySource = new TreeMap<>();
        try (Session session = Session.open("downstream", downstream)) {
            // All columns, because the exit-safe ones came only with DM 2.0.
            String query = "SELECT * FROM %s WHERE is_global".formatted(SqlText.quote(table));
            ServerError.unless(ServerError.MISSING_TABLE, () -> session.list(query, DmCheckpoint::columns))
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.CHECKPOINT_UNUSABLE,
                            "%s has no table %s".formatted(session.name(), table),
                            "give the task's name as --dm-task, and its meta-schema, if it has one, as --schema"))
                    .forEach(row -> bySource.put(row.getOrDefault("id", ""), row));
        }
        Map<String, String> row = bySource.get(source);
        if (row == null) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "%s has no global row for the source '%s'".formatted(table, source),
                    bySource.isEmpty()
                            ? "let DM finish its full copy and reach the Sync unit, then stop the task"
                            : "give one of these as --dm-source: " + String.join(", ", bySource.keySet()));
        }
        return new DmCheckpoint(
                "the row of source '%s' in %s".formatted(source, table),
                location(row, ""),
                location(row, "exit_safe_"));
    }

    private static Map<String, String> columns(ResultSet row) throws SQLException {
        Map<String, String> columns = new HashMap<>();
        for (int index = 1; index <= row.getMetaData().getColumnCount(); index++) {
            columns.put(
                    row.getMetaData().getColumnName(index),
                    Strings.nullToEmpty(row.getString(index)).strip());
        }
        return columns;
    }

    private static Location location(Map<String, String> row, String prefix) {
        return new Location(
                row.getOrDefault(prefix + "binlog_name", ""),
                requireNonNullElse(Longs.tryParse(row.getOrDefault(prefix + "binlog_pos", "")), 0L),
                row.getOrDefault(prefix + "binlog_gtid", ""));
    }

    /**
     * Makes this the node's checkpoint. It is bound to an upstream at its next run.
     *
     * @param chosen null for the GTID set if the row has one
     */
    public Adoption adopt(NodeId node, Adoption.Editor editor, @Nullable By chosen) {
        ResumeState state = toState(chosen);
        Optional<String> note = new ReplayWindow(null).equals(state.replay())
                ? Optional.of(
                        "DM has recorded no stop, so it crashed or still runs. Make sure that the task is stopped.")
                : Optional.empty();
        return new Adoption(name, Adoption.store(node, editor, state, () -> {}), state, note);
    }

    ResumeState toState(@Nullable By chosen) {
        try {
            By kind = chosen != null ? chosen : evidentKind();
            Position position = applied.by(kind)
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.CHECKPOINT_UNUSABLE,
                            "%s has no %s".formatted(name, kind == By.GTID ? "GTID set" : "binlog file"),
                            "choose the other position with --by; if it has neither, DM has applied nothing, so give"
                                    + " the task's own start as start under [source]"));
            return ResumeState.at(Progress.at("", position)).withReplay(window(kind, position));
        } catch (IllegalArgumentException e) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "%s holds no position of a MySQL server: %s".formatted(name, e.getMessage()),
                    "state the position with 'drainer checkpoint set'",
                    e);
        }
    }

    private By evidentKind() {
        Position gtids = applied.by(By.GTID).orElse(null);
        if (gtids instanceof DomainGtids) {
            // A domain that a task by offset has never seen would be applied from its start.
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "%s has MariaDB's GTIDs %s, which may leave out a domain".formatted(name, gtids),
                    SAY_WHICH);
        }
        if (!(gtids instanceof GtidSet held)) {
            return By.OFFSET;
        }
        // A task that goes by offset may note only the GTIDs that it has seen. Going on from such a set would apply the
        // upstream's older transactions over their successors.
        if (held.intervals().values().stream()
                .anyMatch(intervals -> intervals.get(0).first() > 1)) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "%s has the GTID set %s, which leaves out the first transactions of a server".formatted(name, held),
                    SAY_WHICH);
        }
        return By.GTID;
    }

    private @Nullable ReplayWindow window(By kind, Position position) {
        boolean sameServer = kind == By.GTID || exitSafe.relayFolder().equals(applied.relayFolder());
        // One that lies behind the checkpoint is left over from an earlier stop, and says nothing of the last.
        Position through = exitSafe.by(kind)
                .filter(end -> sameServer && end.covers(position))
                .orElse(null);
        return position.equals(through) ? null : new ReplayWindow(through);
    }
}
