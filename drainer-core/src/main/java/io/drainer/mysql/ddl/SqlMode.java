package io.drainer.mysql.ddl;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import io.drainer.model.Entry;
import java.util.List;
import java.util.stream.IntStream;

/** The {@code sql_mode}, which the binlog holds as a number. */
public final class SqlMode {
    static final String VARIABLE = "sql_mode";
    static final String NO_ESCAPES = "NO_BACKSLASH_ESCAPES";

    /** By bit. Modes that MySQL 8.0 removed have no name here: no current server accepts them. */
    private static final List<String> BITS = Splitter.on(',')
            .splitToList("REAL_AS_FLOAT,PIPES_AS_CONCAT,ANSI_QUOTES,IGNORE_SPACE,,ONLY_FULL_GROUP_BY,"
                    + "NO_UNSIGNED_SUBTRACTION,NO_DIR_IN_CREATE,,,,,,,,,,,ANSI,NO_AUTO_VALUE_ON_ZERO,"
                    + "NO_BACKSLASH_ESCAPES,STRICT_TRANS_TABLES,STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,"
                    + "ALLOW_INVALID_DATES,ERROR_FOR_DIVISION_BY_ZERO,TRADITIONAL,,HIGH_NOT_PRECEDENCE,"
                    + "NO_ENGINE_SUBSTITUTION,PAD_CHAR_TO_FULL_LENGTH,TIME_TRUNCATE_FRACTIONAL");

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
        return IntStream.range(0, BITS.size())
                .filter(bit -> (bits >>> bit & 1) != 0)
                .mapToObj(BITS::get)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    static boolean backslashEscapes(Entry.Sql sql) {
        return !of(sql).contains(NO_ESCAPES);
    }

    static String withBackslashEscapes(String literal) {
        return names(literal).stream().filter(name -> !name.equals(NO_ESCAPES)).collect(joining(",", "'", "'"));
    }
}
