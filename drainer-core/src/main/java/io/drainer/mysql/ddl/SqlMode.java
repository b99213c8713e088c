package io.drainer.mysql.ddl;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import io.drainer.model.Entry;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The {@code sql_mode}, which the binlog holds as a number. */
public final class SqlMode {
    static final String VARIABLE = "sql_mode";
    static final String NO_ESCAPES = "NO_BACKSLASH_ESCAPES";

    static final String TRUNCATES = "TIME_TRUNCATE_FRACTIONAL";
    /** The names of the bits that all servers agree on. */
    private static final String COMMON_BITS =
            "REAL_AS_FLOAT,PIPES_AS_CONCAT,ANSI_QUOTES,IGNORE_SPACE,%s,ONLY_FULL_GROUP_BY,"
                    + "NO_UNSIGNED_SUBTRACTION,NO_DIR_IN_CREATE,POSTGRESQL,ORACLE,MSSQL,DB2,MAXDB,NO_KEY_OPTIONS,NO_TABLE_OPTIONS,"
                    + "NO_FIELD_OPTIONS,MYSQL323,MYSQL40,ANSI,NO_AUTO_VALUE_ON_ZERO,NO_BACKSLASH_ESCAPES,STRICT_TRANS_TABLES,"
                    + "STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ALLOW_INVALID_DATES,ERROR_FOR_DIVISION_BY_ZERO,TRADITIONAL,"
                    + "NO_AUTO_CREATE_USER,HIGH_NOT_PRECEDENCE,NO_ENGINE_SUBSTITUTION,PAD_CHAR_TO_FULL_LENGTH,%s";

    private static final List<String> MYSQL_BITS = Splitter.on(',').splitToList(COMMON_BITS.formatted("", TRUNCATES));
    private static final List<String> MARIADB_BITS = Splitter.on(',')
            .splitToList(COMMON_BITS.formatted(
                    "IGNORE_BAD_TABLE_OPTIONS", "EMPTY_STRING_IS_NULL,SIMULTANEOUS_ASSIGNMENT,TIME_ROUND_FRACTIONAL"));
    /** The bits of MySQL 8.0. It refuses the others, which are retired or internal. */
    private static final long CURRENT_BITS = 0x1_EFFC_00EFL;
    /** The modes that MySQL 8.0 removed, and that MariaDB has kept. */
    static final Set<String> RETIRED = Set.copyOf(named(~CURRENT_BITS, MYSQL_BITS));
    /** The modes that decide how a statement's text is read. */
    private static final Set<String> GRAMMAR = Set.of(
            "REAL_AS_FLOAT",
            "PIPES_AS_CONCAT",
            "ANSI_QUOTES",
            "IGNORE_SPACE",
            "ORACLE",
            "ANSI",
            NO_ESCAPES,
            "HIGH_NOT_PRECEDENCE",
            "EMPTY_STRING_IS_NULL");

    private SqlMode() {}

    /** The modes that a statement ran under. */
    public static List<String> of(Entry.Sql sql) {
        return names(sql.session().getOrDefault(VARIABLE, "0"));
    }

    /** The modes in an SQL literal, which is a number or a quoted list. */
    public static List<String> names(String literal) {
        Long bits = Longs.tryParse(literal);
        if (bits == null) {
            return Splitter.on(',')
                    .trimResults()
                    .omitEmptyStrings()
                    .splitToList(Ascii.toUpperCase(literal.replace("'", "")));
        }
        return named(bits & CURRENT_BITS, MYSQL_BITS);
    }

    /** The literal for the bits that a server has logged. A number always has MySQL 8's meaning, so others' are named. */
    public static String literal(long bits, Flavour writer) {
        if (writer.has(Trait.TRUNCATE_FRACTIONAL_MODE)) {
            return Long.toString(bits & CURRENT_BITS);
        }
        return literal(named(bits, writer.has(Trait.MARIADB_MODES) ? MARIADB_BITS : MYSQL_BITS));
    }

    public static String literal(Collection<String> modes) {
        return "'" + String.join(",", modes) + "'";
    }

    private static List<String> named(long bits, List<String> names) {
        return IntStream.range(0, names.size())
                .filter(bit -> (bits >>> bit & 1) != 0)
                .mapToObj(names::get)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** The modes that give the statement the same meaning on this server. Throws if there are none. */
    public static Set<String> on(Entry.Sql sql, Flavour downstream) {
        return new ModeTranslation(sql, downstream).modes();
    }

    /** Whether it is in MariaDB's second grammar. MySQL 5.7's mode of that name only stands for some others. */
    public static boolean isOracle(Entry.Sql sql) {
        return of(sql).contains("ORACLE") && Statements.writer(sql).has(Trait.MARIADB_MODES);
    }

    /** Whether its writer cut off the digits of a second that a column has no room for, and did not round them. */
    public static boolean truncatesFractions(Entry.Sql sql) {
        return Statements.writer(sql).has(Trait.MARIADB_MODES)
                ? !of(sql).contains("TIME_ROUND_FRACTIONAL")
                : of(sql).contains(TRUNCATES);
    }

    /** The statement under its own modes, but with its text read as under those of this list. */
    static Entry.Sql withGrammarOf(Entry.Sql sql, String modes) {
        return sql.withSetting(
                VARIABLE,
                literal(Stream.concat(
                                of(sql).stream().filter(mode -> !GRAMMAR.contains(mode)),
                                names(modes).stream().filter(GRAMMAR::contains))
                        .toList()));
    }

    static boolean backslashEscapes(Entry.Sql sql) {
        return !of(sql).contains(NO_ESCAPES);
    }

    static String withBackslashEscapes(String literal) {
        return literal(
                names(literal).stream().filter(name -> !name.equals(NO_ESCAPES)).toList());
    }
}
