package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.ContentionException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a stretch of the upstream's binlog may have changed, by SHOW BINLOG EVENTS. */
final class LoggedChanges {
    /** So many characters of a name fit into an event's description, at three bytes each. */
    private static final int SURELY_SHOWN = 70;

    private static final Pattern FRAMES_A_TRANSACTION =
            Pattern.compile("BEGIN|COMMIT|ROLLBACK|SAVEPOINT|XA (START|END)");

    /** MySQL 5.7 logs this although it has logged nothing else of the table. */
    private static final Pattern DROPS_TEMPORARY_TABLE =
            Pattern.compile("(use `[^`]*`; )?DROP (/\\*!40005 )?TEMPORARY ");

    private static final Pattern DOMAIN_GTID = Pattern.compile("GTID (\\d+-\\d+-\\d+)");

    private static final String XA_COMMIT = "XA COMMIT ";
    /** MariaDB commits nothing while it shows its binlog, so it must not be asked for much at a time. */
    private static final int EVENTS_PER_PAGE = 1000;

    /** A row of SHOW BINLOG EVENTS, with no more of a statement than the longest XID needs. */
    private record Shown(long offset, String type, String info) {
        static Shown of(ResultSet row) throws SQLException {
            return new Shown(
                    row.getLong("Pos"),
                    row.getString("Event_type"),
                    Ascii.truncate(Strings.nullToEmpty(row.getString("Info")), 512, ""));
        }

        boolean isStatement() {
            return type.equals("Query") || type.equals("Query_compressed");
        }

        Optional<String> xidAfter(String words) {
            return isStatement() && info.startsWith(words)
                    ? Optional.of(info.substring(words.length()))
                    : Optional.empty();
        }
    }

    private final List<DomainGtids.Gtid> gtids = new ArrayList<>();
    private final Set<String> tables = new HashSet<>();
    private final Set<String> xaCommits = new HashSet<>();
    private boolean statements;

    private LoggedChanges() {}

    static LoggedChanges between(Session upstream, BinlogOffset start, BinlogOffset end) {
        LoggedChanges changes = new LoggedChanges();
        read(upstream, start, end, changes::add);
        return changes;
    }

    /** Those of these XA transactions whose commit is the last that a stretch has of them. An XID may be used again. */
    static Set<String> endingInCommit(Session upstream, BinlogOffset start, BinlogOffset end, Set<String> xids) {
        Set<String> committed = new HashSet<>();
        read(upstream, start, end, event -> {
            event.xidAfter(XA_COMMIT).filter(xids::contains).ifPresent(committed::add);
            event.xidAfter("XA END ").ifPresent(committed::remove);
        });
        return committed;
    }

    private static void read(Session upstream, BinlogOffset start, BinlogOffset end, Consumer<Shown> consumer) {
        if (start.covers(end)) {
            return;
        }
        List<String> files =
                start.file().equals(end.file()) ? List.of(start.file()) : upstream.texts("SHOW BINARY LOGS");
        if (!files.contains(start.file())) {
            throw unreadable();
        }
        for (String file : files.subList(files.indexOf(start.file()), files.indexOf(end.file()) + 1)) {
            long from = file.equals(start.file()) ? start.offset() : 0;
            long limit = file.equals(end.file()) ? end.offset() : Long.MAX_VALUE;
            while (from < limit) {
                // The event after a full page says where the next begins.
                List<Shown> page = page(upstream, file, from);
                page.stream()
                        .limit(EVENTS_PER_PAGE)
                        .filter(event -> event.offset() < limit)
                        .forEach(consumer);
                from = page.size() > EVENTS_PER_PAGE ? page.get(EVENTS_PER_PAGE).offset() : limit;
            }
        }
    }

    private static List<Shown> page(Session upstream, String file, long from) {
        String query = "SHOW BINLOG EVENTS IN %s FROM %d LIMIT %d"
                .formatted(new SqlText().appendQuoted(file.getBytes(UTF_8)), from, EVENTS_PER_PAGE + 1);
        List<Shown> page = new ArrayList<>();
        // It fails if the binlog has been purged, or holds an event that is too large to be shown.
        var unused = ServerError.unless(
                        ServerError.COMMAND_FAILED, () -> upstream.stream(query, row -> page.add(Shown.of(row))))
                .orElseThrow(LoggedChanges::unreadable);
        return page;
    }

    private static ContentionException unreadable() {
        return new ContentionException("the binlog does not show whether it was written meanwhile");
    }

    private void add(Shown event) {
        String info = event.info();
        if (event.type().equals("Table_map")) {
            // Such as "table_id: 90 (shop.orders)". The server cuts it after 255 bytes.
            tables.add(key(info.substring(info.indexOf('(') + 1)));
        } else if (event.isStatement()) {
            statements |= !FRAMES_A_TRANSACTION.matcher(info).lookingAt()
                    && !DROPS_TEMPORARY_TABLE.matcher(info).lookingAt();
            event.xidAfter(XA_COMMIT).ifPresent(xaCommits::add);
        } else if (event.type().equals("Gtid")) {
            Matcher gtid = DOMAIN_GTID.matcher(info);
            if (gtid.find()) {
                gtids.addAll(DomainGtids.Gtid.parseAll(gtid.group(1)));
            }
        }
    }

    boolean wrote(TableName table) {
        return tables.contains(key(table.schema() + "." + table.table() + ")"));
    }

    /** Whether there was DDL or an XA COMMIT, which may concern any table. */
    boolean hasStatements() {
        return statements;
    }

    /** The XIDs that were committed. */
    Set<String> xaCommits() {
        return xaCommits;
    }

    /** MariaDB's, in their order. */
    List<DomainGtids.Gtid> gtids() {
        return gtids;
    }

    /** Taking one table for another only costs an attempt. */
    private static String key(String name) {
        return Ascii.truncate(name, SURELY_SHOWN, "").toLowerCase(Locale.ROOT);
    }
}
