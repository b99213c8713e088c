package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.base.Strings;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Note;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.server.catalog.SessionZone;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the settings that are logged beside a statement, as session variables with SQL literals. */
final class SessionSettings {
    private static final int OPTIONS = 0;
    private static final int SQL_MODE = 1;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARACTER_SETS = 4;
    private static final int TIME_ZONE = 5;
    private static final int CATALOG = 6;
    private static final int TIME_NAMES = 7;
    private static final int DATABASE_COLLATION = 8;
    private static final int UPDATED_TABLES = 9;
    private static final int RELAYED_LENGTH = 10;
    private static final int INVOKER = 11;
    private static final int UPDATED_DATABASES = 12;
    private static final int MICROSECONDS = 13;
    private static final int EXPLICIT_DEFAULTS = 16;
    private static final int DDL_XID = 17;
    private static final int UTF8MB4_COLLATION = 18;
    private static final int REQUIRE_PRIMARY_KEY = 19;
    private static final int TABLE_ENCRYPTION = 20;

    private static final long AUTO_IS_NULL = 1 << 14;
    private static final long NO_FOREIGN_KEY_CHECKS = 1 << 26;
    private static final long NO_UNIQUE_CHECKS = 1 << 27;

    /** The modes of MySQL 8.0. A server refuses the other bits, which are retired or internal. */
    private static final long SETTABLE_MODES = 0x1_EFFC_00EFL;

    private static final int TOO_MANY_DATABASES = 254;
    private static final Pattern ZONE_NAME = Pattern.compile("[\\w/:+.-]+");

    private SessionSettings() {}

    /** Puts the settings beside the statement's text and default database. */
    static Entry.Sql read(
            Value.Bytes text, String database, ByteReader logged, long seconds, UpstreamLookups upstream) {
        boolean atomic = false;
        Map<String, String> session = new HashMap<>();
        // These are logged only where they differ, and must not be left to the downstream's own defaults.
        session.put("auto_increment_increment", "1");
        session.put("auto_increment_offset", "1");
        session.put("lc_time_names", "0");
        session.put("timestamp", Long.toString(seconds));
        while (logged.hasMore()) {
            switch (logged.unsignedByte()) {
                case OPTIONS -> {
                    long options = logged.littleEndian(4);
                    session.put("sql_auto_is_null", (options & AUTO_IS_NULL) != 0 ? "1" : "0");
                    session.put("foreign_key_checks", (options & NO_FOREIGN_KEY_CHECKS) != 0 ? "0" : "1");
                    session.put("unique_checks", (options & NO_UNIQUE_CHECKS) != 0 ? "0" : "1");
                }
                case SQL_MODE -> session.put("sql_mode", Long.toString(logged.littleEndian(8) & SETTABLE_MODES));
                case AUTO_INCREMENT -> {
                    session.put("auto_increment_increment", number(logged, 2));
                    session.put("auto_increment_offset", number(logged, 2));
                }
                case CHARACTER_SETS -> {
                    session.put("character_set_client", number(logged, 2));
                    session.put("collation_connection", number(logged, 2));
                    session.put("collation_server", number(logged, 2));
                }
                case TIME_ZONE -> putZone(session, logged.text(logged.unsignedByte()), seconds, upstream);
                case TIME_NAMES -> session.put("lc_time_names", number(logged, 2));
                case MICROSECONDS ->
                    session.put("timestamp", seconds + "." + Strings.padStart(number(logged, 3), 6, '0'));
                case EXPLICIT_DEFAULTS -> session.put("explicit_defaults_for_timestamp", number(logged, 1));
                case UTF8MB4_COLLATION -> session.put("default_collation_for_utf8mb4", number(logged, 2));
                case REQUIRE_PRIMARY_KEY -> session.put("sql_require_primary_key", number(logged, 1));
                case TABLE_ENCRYPTION -> session.put("default_table_encryption", number(logged, 1));
                case CATALOG -> logged.skip(logged.unsignedByte());
                // Logged only where it is not the default database's.
                case DATABASE_COLLATION -> session.put("collation_database", number(logged, 2));
                case UPDATED_TABLES -> logged.skip(8);
                case DDL_XID -> {
                    logged.skip(8);
                    atomic = true;
                }
                case RELAYED_LENGTH -> logged.skip(4);
                case INVOKER -> {
                    logged.skip(logged.unsignedByte());
                    logged.skip(logged.unsignedByte());
                }
                case UPDATED_DATABASES -> skipDatabases(logged);
                // Settings carry no length. Newer ones come last, so that a reader can stop at the first unknown one.
                default -> logged.skip(logged.remaining());
            }
        }
        Entry.Sql sql = new Entry.Sql(text, database, session);
        return atomic ? sql : Note.NOT_ATOMIC.on(sql, "");
    }

    private static String number(ByteReader logged, int length) {
        return Long.toString(logged.littleEndian(length));
    }

    private static void putZone(Map<String, String> session, String name, long seconds, UpstreamLookups upstream) {
        require(ZONE_NAME.matcher(name).matches(), "a statement has an impossible time zone");
        // Downstream, SYSTEM would mean that machine's zone.
        boolean system = name.equals("SYSTEM");
        session.put("time_zone", "'" + (system ? upstream.systemZoneAt(seconds) : name) + "'");
        if (system) {
            upstream.systemZoneName().ifPresent(zone -> session.put(SessionZone.VARIABLE, "'" + zone + "'"));
        }
    }

    private static void skipDatabases(ByteReader logged) {
        int count = logged.unsignedByte();
        int left = count == TOO_MANY_DATABASES ? 0 : count;
        while (left > 0) {
            if (logged.unsignedByte() == 0) {
                left--;
            }
        }
    }
}
