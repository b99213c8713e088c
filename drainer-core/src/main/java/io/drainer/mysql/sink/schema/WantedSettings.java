package io.drainer.mysql.sink.schema;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.table.Engine;
import io.drainer.mysql.ddl.SessionCollations;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TimeSettings;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Collation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The settings under which a statement means to this downstream what it meant upstream. */
record WantedSettings(DdlSession downstream, Entry.Sql sql, Ddl ddl) {
    static final String GENERATES_KEYS = "sql_generate_invisible_primary_key";

    private static final Logger LOG = LoggerFactory.getLogger(WantedSettings.class);
    private static final Pattern VARIABLE = Pattern.compile("[a-z0-9_]+");
    private static final Pattern TIME_TYPE = Pattern.compile("TIME|DATETIME|TIMESTAMP");
    private static final Pattern NAMES_TIMES = Pattern.compile("DATE_FORMAT|DAYNAME|MONTHNAME|FROM_UNIXTIME");
    private static final String NO_SUBSTITUTION = "NO_ENGINE_SUBSTITUTION";

    /** With names in place of numbers, which TiDB does not take and which cannot be compared with what is set. */
    Map<String, String> values() {
        Map<String, String> wanted = new TreeMap<>(
                Maps.filterKeys(sql.session(), name -> VARIABLE.matcher(name).matches()));
        // Where the upstream generated a key, it logged the definition with that key in it.
        wanted.put(GENERATES_KEYS, "0");
        // This is not logged, and only refuses definitions: the upstream has taken this one.
        wanted.put("innodb_strict_mode", "0");
        // Nor is this, without which TiDB refuses to take AUTO_INCREMENT off a column.
        wanted.put("tidb_allow_remove_auto_inc", "1");
        wanted.computeIfPresent("sql_mode", (name, mode) -> SqlMode.literal(modes()));
        // Only CONVERT TO CHARACTER SET DEFAULT reads it, and that is rewritten.
        wanted.remove("collation_database");
        new StatementZone(downstream, sql, ddl)
                .substitute()
                .ifPresent(zone -> wanted.put("time_zone", "'" + zone + "'"));
        wanted.replace("lc_time_names", "0", "'en_US'");
        for (String name : List.of(
                "character_set_client", "collation_connection", "collation_server", SessionCollations.OF_UTF8MB4)) {
            Integer id = Ints.tryParse(wanted.getOrDefault(name, ""));
            if (id != null) {
                nameCollation(wanted, name, id);
            }
        }
        if (downstream.session().has(Trait.COLLATION_MAP)) {
            wanted.putIfAbsent(
                    SessionCollations.OF_CHARACTER_SETS,
                    wanted.getOrDefault(SessionCollations.OF_UTF8MB4, "''").replaceFirst("^'(?=\\w)", "'utf8mb4="));
        }
        return wanted;
    }

    /**
     * InnoDB may stand in for an engine that the downstream has disabled and that nobody asked for. It must not for a table
     * with foreign keys, which would cascade on this side alone.
     */
    private Set<String> modes() {
        Set<String> modes = SqlMode.on(sql, downstream.session().flavour());
        if (!downstream.session().has(Trait.EXPRESSION_SETTINGS)
                && !(ddl instanceof Ddl.OfTable && mentions(TIME_TYPE))) {
            // TiDB refuses this mode, which only decides how a time loses digits.
            modes.remove("TIME_TRUNCATE_FRACTIONAL");
        }
        if (ddl instanceof Ddl.CreateTable create && hasPlainEngine(create)) {
            if (!create.parents().isEmpty()) {
                modes.add(NO_SUBSTITUTION);
            } else if (Note.IMPLIED_ENGINE.of(sql).isPresent()) {
                modes.removeAll(Set.of(NO_SUBSTITUTION, "TRADITIONAL"));
            }
        }
        if (getsEnforcedEngine()) {
            modes.removeAll(Set.of(NO_SUBSTITUTION, "TRADITIONAL"));
        }
        return modes;
    }

    /** MariaDB can be told to give every table one engine. That does no harm if it is InnoDB, and keeps the same rows. */
    private boolean getsEnforcedEngine() {
        if (!downstream.session().has(Trait.MARIADB_GRAMMAR) || !(ddl instanceof Ddl.OfTable table)) {
            return false;
        }
        Ddl.Option stated = table.clauses().engine();
        if (stated == null && !(table instanceof Ddl.CreateTable create && create.like() == null)) {
            return false;
        }
        String engine = stated == null ? "innodb" : stated.value();
        String enforced = downstream.session().text("SELECT IFNULL(@@enforce_storage_engine, '')");
        if (enforced.isEmpty() || enforced.equalsIgnoreCase(engine)) {
            return false;
        }
        if (Engine.named(enforced) == Engine.TRANSACTIONAL
                && Engine.named(engine).holdsRows()
                && table.parents().isEmpty()) {
            return true;
        }
        throw new DrainerException(
                ErrorCode.SERVER_REJECTED,
                "the downstream's enforce_storage_engine would give the table of the statement %s the engine %s, in which its rows could come to differ"
                        .formatted(Statements.excerpt(sql), enforced),
                "SET GLOBAL enforce_storage_engine = NULL there, and start again");
    }

    static boolean hasPlainEngine(Ddl.CreateTable create) {
        Ddl.Option engine = create.clauses().engine();
        return engine != null && Engine.isPlain(engine.value());
    }

    private void nameCollation(Map<String, String> wanted, String variable, int id) {
        Collation collation = downstream.catalog().collation(id).orElse(null);
        if (collation != null) {
            String name = variable.equals("character_set_client") ? collation.characterSet() : collation.name();
            wanted.put(variable, "'" + name + "'");
        } else if (id >= 255) {
            // The collations that MySQL 8.0 added. All are of utf8mb4, as the connection is.
            LOG.debug("The downstream has no collation {} for {}, and keeps its own", id, variable);
            wanted.remove(variable);
        }
    }

    /** Whether the statement could succeed with another result if the variable kept the downstream's value. */
    boolean matters(String name) {
        return switch (name) {
            case "default_table_encryption", "sql_auto_is_null", "unique_checks" -> false;
            case SessionCollations.OF_UTF8MB4 ->
                // Any other writer's is spelt out wherever a stored value depends on it.
                Statements.writer(sql).has(Trait.UTF8MB4_DEFAULT_SETTING)
                        && Ascii.toLowerCase(Statements.text(sql)).contains("utf8mb4");
            case TimeSettings.CLOCK -> TimeSettings.needsClock(sql);
            // TiDB lets nobody set these two.
            case "lc_time_names" -> mentions(NAMES_TIMES);
            case TimeSettings.EXPLICIT_DEFAULTS -> TimeSettings.needsItsDefaults(sql);
            default -> true;
        };
    }

    private boolean mentions(Pattern keywords) {
        return Statements.tokens(sql).stream()
                .anyMatch(word -> keywords.matcher(word.keyword()).matches());
    }
}
