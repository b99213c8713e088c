package io.drainer.mysql.sink.rows;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Flavour;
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
 * Asks a MySQL upstream what its log leaves out about its rows. Only tables that compute values, FEDERATED ones, text for a
 * JSON column and a MariaDB downstream ever make us ask. Each method opens a session of its own, and as a rule throws an outage
 * while the upstream is down.
 *
 * @param takesRows whether the filter passes on an upstream table's rows
 * @param route the downstream name of an upstream table
 */
public record RowOrigin(Endpoint upstream, Predicate<TableName> takesRows, UnaryOperator<TableName> route) {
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

    /** Empty if the upstream cannot be asked, so that a recovery need not wait for this. */
    Optional<Flavour> flavour() {
        try {
            return Optional.of(ask(Session::flavour));
        } catch (OutageException | DrainerException unanswered) {
            return Optional.empty();
        }
    }

    private <T> T ask(Function<Session, T> question) {
        try (Session session = Session.open("upstream", upstream)) {
            return question.apply(session);
        }
    }
}
