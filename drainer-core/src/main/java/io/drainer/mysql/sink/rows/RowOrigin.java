package io.drainer.mysql.sink.rows;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.SessionZone;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Asks a MySQL upstream what its log leaves out about its rows. Only tables that compute values, FEDERATED ones, and text for a
 * JSON column ever make us ask. Each method opens a session of its own, and as a rule throws an outage while the upstream is down.
 *
 * @param takesRows whether the filter passes on an upstream table's rows
 * @param route the downstream name of an upstream table
 */
public record RowOrigin(Endpoint upstream, Predicate<TableName> takesRows, UnaryOperator<TableName> route) {
    private static final int UTF8MB4_BIN = 46;

    /** The global values of the variables that expressions read, as SQL literals. The zone is given as an offset. */
    Map<String, String> settings() {
        return ask(session -> session.one(
                "SELECT QUOTE(@@global.lc_time_names), @@global.default_week_format, @@global.div_precision_increment,"
                        + (session.has(Trait.CIPHER_MODES)
                                ? " QUOTE(@@global.block_encryption_mode),"
                                : " QUOTE('aes-128-ecb'),")
                        + " TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(),"
                        + " CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone))",
                row -> Map.of(
                        WriterSettings.LOCALE, row.getString(1),
                        WriterSettings.WEEK_FORMAT, row.getString(2),
                        WriterSettings.DIVISION_DIGITS, row.getString(3),
                        WriterSettings.CIPHER, row.getString(4),
                        WriterSettings.ZONE, WriterSettings.zone(row.getInt(5)))));
    }

    /** Those of the global zone, if its offset ever changes and it is one that we know. */
    Optional<ZoneRules> zoneRules() {
        return ask(session -> new SessionZone(session, "@@GLOBAL.time_zone").identify())
                .filter(ZoneId.getAvailableZoneIds()::contains)
                .map(name -> ZoneId.of(name).getRules());
    }

    /** False if every upstream table that goes to this downstream one is FEDERATED, or there is none any more. */
    boolean keepsRowsOf(TableName target) {
        // Routes cannot be followed backwards, so this takes all tables.
        String query = "SELECT table_schema, table_name FROM information_schema.tables WHERE engine <> 'FEDERATED'";
        return ask(session -> session.names(query)).stream()
                .filter(takesRows)
                .map(route)
                .anyMatch(target::equals);
    }

    /**
     * Which LONGTEXT columns may be JSON: none on a server that has a type for it. While the upstream is down, it is those in the
     * collation of MariaDB's JSON, so that a recovery does not have to wait.
     */
    Predicate<Column> jsonAmongTexts() {
        try {
            boolean keepsJsonAsText = ask(session -> !session.has(Trait.JSON_TYPE));
            return text -> keepsJsonAsText;
        } catch (OutageException down) {
            return text -> text.collation() == UTF8MB4_BIN;
        }
    }

    private <T> T ask(Function<Session, T> question) {
        try (Session session = Session.open("upstream", upstream)) {
            return question.apply(session);
        }
    }
}
