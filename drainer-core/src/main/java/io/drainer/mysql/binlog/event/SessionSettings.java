package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Note;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.ddl.Replacements;
import io.drainer.mysql.ddl.SessionCollations;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.TimeSettings;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.SessionZone;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the settings that are logged beside one statement, as session variables with SQL literals. */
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
    private static final int MARIADB_MICROSECONDS = 128;
    private static final int MARIADB_XID = 129;
    private static final int ALTER_PHASE = 130;
    private static final int COLLATION_MAP = 131;

    private static final long AUTO_IS_NULL = 1 << 14;
    private static final long NO_CHECKS = 1 << 15;
    private static final long EXPLICIT_DEFAULTS_ON = 1 << 24;
    private static final long NO_FOREIGN_KEY_CHECKS = 1 << 26;
    private static final long NO_UNIQUE_CHECKS = 1 << 27;
    private static final long IF_EXISTS = 1 << 28;
    /** The phases of an ALTER that name the GTID of its start. */
    private static final int COMMIT_OR_ROLLBACK = 4 | 8;
    /** Up to here, MySQL and MariaDB number their collations alike. */
    private static final int LAST_COMMON_COLLATION = 247;

    private static final int TOO_MANY_DATABASES = 254;
    private static final Pattern ZONE_NAME = Pattern.compile("[\\w/:+.-]+");

    private final ByteReader logged;
    private final long seconds;
    private final UpstreamLookups upstream;
    private final Flavour writer;
    private final Map<String, String> session = new HashMap<>();
    private boolean atomic;

    SessionSettings(ByteReader logged, long seconds, UpstreamLookups upstream, Flavour writer) {
        this.logged = logged;
        this.seconds = seconds;
        this.upstream = upstream;
        this.writer = writer;
    }

    /** Puts the settings beside the statement's text and default database. */
    Entry.Sql beside(Value.Bytes text, String database) {
        // These are logged only where they differ, and must not be left to the downstream's own defaults.
        session.put("auto_increment_increment", "1");
        session.put("auto_increment_offset", "1");
        session.put("lc_time_names", "0");
        session.put("timestamp", Long.toString(seconds));
        // MySQL logs this only beside a statement with a TIMESTAMP, although any ALTER of a table with one heeds it.
        session.put(
                TimeSettings.EXPLICIT_DEFAULTS,
                "OFF".equals(upstream.globals().get(TimeSettings.EXPLICIT_DEFAULTS)) ? "0" : "1");
        if (!writer.has(Trait.ATOMIC_DDL)) {
            session.put("sql_require_primary_key", "0");
            session.put("default_table_encryption", "0");
        }
        while (logged.hasMore()) {
            readOne();
        }
        Entry.Sql sql = Note.WRITER.on(new Entry.Sql(text, database, session), writer.version());
        return atomic || !writer.has(Trait.ATOMIC_DDL) ? sql : Note.NOT_ATOMIC.on(sql, "");
    }

    private void readOne() {
        switch (logged.unsignedByte()) {
            case OPTIONS -> putOptions(logged.littleEndian(4));
            case SQL_MODE -> session.put("sql_mode", SqlMode.literal(logged.littleEndian(8), writer));
            case AUTO_INCREMENT -> {
                session.put("auto_increment_increment", number(2));
                session.put("auto_increment_offset", number(2));
            }
            case CHARACTER_SETS -> {
                session.put("character_set_client", characterSet());
                session.put("collation_connection", collation());
                session.put("collation_server", collation());
            }
            case TIME_ZONE -> putZone(logged.text(logged.unsignedByte()));
            case TIME_NAMES -> session.put("lc_time_names", number(2));
            case MICROSECONDS, MARIADB_MICROSECONDS ->
                session.put("timestamp", seconds + "." + Strings.padStart(number(3), 6, '0'));
            case EXPLICIT_DEFAULTS -> session.put(TimeSettings.EXPLICIT_DEFAULTS, number(1));
            case UTF8MB4_COLLATION -> session.put(SessionCollations.OF_UTF8MB4, number(2));
            case REQUIRE_PRIMARY_KEY -> session.put("sql_require_primary_key", number(1));
            case TABLE_ENCRYPTION -> session.put("default_table_encryption", number(1));
            case CATALOG -> logged.skip(logged.unsignedByte());
            // Logged only where it is not the default database's.
            case DATABASE_COLLATION -> session.put("collation_database", collation());
            // MariaDB's XID says nothing of the engine, nor of whether there was anything to do.
            case UPDATED_TABLES, MARIADB_XID -> logged.skip(8);
            case DDL_XID -> {
                logged.skip(8);
                atomic = true;
            }
            case RELAYED_LENGTH -> logged.skip(4);
            case INVOKER -> {
                logged.skip(logged.unsignedByte());
                logged.skip(logged.unsignedByte());
            }
            case UPDATED_DATABASES -> skipDatabases();
            case ALTER_PHASE -> logged.skip((logged.unsignedByte() & COMMIT_OR_ROLLBACK) == 0 ? 0 : 8);
            case COLLATION_MAP -> putDefaultCollations();
            // Settings carry no length. Newer ones come last, so that a reader can stop at the first unknown one.
            default -> logged.skip(logged.remaining());
        }
    }

    private String number(int length) {
        return Long.toString(logged.littleEndian(length));
    }

    private void putOptions(long options) {
        session.put("sql_auto_is_null", (options & AUTO_IS_NULL) != 0 ? "1" : "0");
        session.put("foreign_key_checks", (options & NO_FOREIGN_KEY_CHECKS) != 0 ? "0" : "1");
        session.put("unique_checks", (options & NO_UNIQUE_CHECKS) != 0 ? "0" : "1");
        if (writer.has(Trait.MARIADB_MODES)) {
            session.put("check_constraint_checks", (options & NO_CHECKS) != 0 ? "0" : "1");
            if ((options & IF_EXISTS) != 0) {
                session.put(Replacements.IF_EXISTS, "1");
            }
            if (writer.has(Trait.LOGS_TIMESTAMP_DEFAULTS)) {
                session.put(TimeSettings.EXPLICIT_DEFAULTS, (options & EXPLICIT_DEFAULTS_ON) != 0 ? "1" : "0");
            }
        }
    }

    /** In the form that {@link SessionCollations} describes. */
    private String collation() {
        int id = logged.unsignedShort();
        return isMySqls(id) ? Integer.toString(id) : "'" + listed(id).name() + "'";
    }

    /** A character set is logged as any of its collations, and stays the number of one that every server knows. */
    private String characterSet() {
        int id = logged.unsignedShort();
        if (isMySqls(id)) {
            return Integer.toString(id);
        }
        String name = listed(id).characterSet();
        return IntStream.rangeClosed(1, LAST_COMMON_COLLATION)
                .filter(common -> upstream.collation(common)
                        .filter(each -> each.characterSet().equals(name))
                        .isPresent())
                .mapToObj(Integer::toString)
                .findFirst()
                .orElseThrow(() -> new MalformedBytesException("a statement is in the unknown character set " + name));
    }

    private boolean isMySqls(int collation) {
        return collation <= LAST_COMMON_COLLATION || !writer.has(Trait.MARIADB_GRAMMAR);
    }

    private Collation listed(int id) {
        return upstream.collation(id)
                .orElseThrow(() -> new MalformedBytesException(
                        "a statement has the collation " + id + ", which the upstream does not list"));
    }

    /** MariaDB logs these beside a statement that names a character set. Each pair is a set's usual default and its present one. */
    private void putDefaultCollations() {
        Map<String, String> defaults = new TreeMap<>();
        for (int left = logged.unsignedByte(); left > 0; left--) {
            logged.skip(2);
            Collation collation = listed(logged.unsignedShort());
            String characterSet = Splitter.on('_').splitToList(collation.name()).get(0);
            defaults.put(characterSet, collation.name());
            if (characterSet.equals("utf8mb4")) {
                session.put(SessionCollations.OF_UTF8MB4, "'" + collation.name() + "'");
            }
        }
        session.put(
                SessionCollations.OF_CHARACTER_SETS,
                "'" + Joiner.on(',').withKeyValueSeparator('=').join(defaults) + "'");
    }

    private void putZone(String name) {
        require(ZONE_NAME.matcher(name).matches(), "a statement has an impossible time zone");
        // Downstream, SYSTEM would mean that machine's zone.
        boolean system = name.equals("SYSTEM");
        session.put("time_zone", "'" + (system ? upstream.systemZoneAt(seconds) : name) + "'");
        if (system) {
            upstream.systemZoneName().ifPresent(zone -> session.put(SessionZone.VARIABLE, "'" + zone + "'"));
        }
    }

    private void skipDatabases() {
        int count = logged.unsignedByte();
        int left = count == TOO_MANY_DATABASES ? 0 : count;
        while (left > 0) {
            if (logged.unsignedByte() == 0) {
                left--;
            }
        }
    }
}
