package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.ContentionException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** What a stretch of the upstream's binlog may have changed, by SHOW BINLOG EVENTS. */
final class LoggedChanges {
    /** So many characters of a name fit into an event's description, at three bytes each. */
    private static final int SURELY_SHOWN = 70;

    private static final Pattern FRAMES_A_TRANSACTION =
            Pattern.compile("BEGIN|COMMIT|ROLLBACK|SAVEPOINT|XA (START|END)");

    private final Set<String> tables = new HashSet<>();
    private boolean statements;

    private LoggedChanges() {}

    static LoggedChanges between(Session upstream, BinlogOffset start, BinlogOffset end) {
        LoggedChanges changes = new LoggedChanges();
        if (start.equals(end)) {
            return changes;
        }
        List<String> files =
                start.file().equals(end.file()) ? List.of(start.file()) : upstream.texts("SHOW BINARY LOGS");
        if (!files.contains(start.file())) {
            throw unreadable();
        }
        for (String file : files.subList(files.indexOf(start.file()), files.indexOf(end.file()) + 1)) {
            String query = "SHOW BINLOG EVENTS IN %s FROM %d"
                    .formatted(
                            new SqlText().appendQuoted(file.getBytes(UTF_8)),
                            file.equals(start.file()) ? start.offset() : 0);
            long limit = file.equals(end.file()) ? end.offset() : Long.MAX_VALUE;
            // It fails if the binlog has been purged, or holds an event that is too large to be shown.
            var unused = ServerError.unless(
                            ServerError.COMMAND_FAILED,
                            () -> upstream.stream(query, event -> changes.add(event, limit)))
                    .orElseThrow(LoggedChanges::unreadable);
        }
        return changes;
    }

    private static ContentionException unreadable() {
        return new ContentionException("the binlog does not show whether it was written meanwhile");
    }

    private void add(ResultSet event, long limit) throws SQLException {
        if (event.getLong("Pos") >= limit) {
            return;
        }
        String type = event.getString("Event_type");
        if (type.equals("Table_map")) {
            // Such as "table_id: 90 (shop.orders)". The server cuts it after 255 bytes.
            String info = event.getString("Info");
            tables.add(key(info.substring(info.indexOf('(') + 1)));
        } else if (type.equals("Query")) {
            statements |= !FRAMES_A_TRANSACTION.matcher(event.getString("Info")).lookingAt();
        }
    }

    boolean wrote(TableName table) {
        return tables.contains(key(table.schema() + "." + table.table() + ")"));
    }

    /** Whether there was DDL or an XA COMMIT, which may concern any table. */
    boolean hasStatements() {
        return statements;
    }

    /** Taking one table for another only costs an attempt. */
    private static String key(String name) {
        return Ascii.truncate(name, SURELY_SHOWN, "").toLowerCase(Locale.ROOT);
    }
}
