package io.drainer.mysql.ddl;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Entry;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Trait;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a statement about a table takes from its session's database and time zone, as far as its words show. In doubt it
 * says too much.
 *
 * @param defaultCharacterSet the last word of CHARACTER SET DEFAULT
 * @param ofSession whether that means the default of the session's database, as in MySQL's CONVERT TO, or else of the table's
 * @param collation the one that follows that word
 * @param times the literals that may be read as a TIMESTAMP
 * @param retyped the columns that it declares anew, in lower case, each with whether it becomes a TIMESTAMP
 * @param readsClock whether it calls NOW() or the like
 * @param computes whether it has a generated column, or an expression as a default
 */
public record SessionUse(
        @Nullable Token defaultCharacterSet,
        boolean ofSession,
        @Nullable String collation,
        List<LocalDateTime> times,
        Map<String, Boolean> retyped,
        boolean readsClock,
        boolean computes) {
    private static final Pattern CLOCK =
            Pattern.compile("NOW|SYSDATE|LOCALTIME(STAMP)?|CUR(RENT_)?(DATE|TIME)|CURRENT_TIMESTAMP");
    private static final Pattern TIME = Pattern.compile(
            "['\"]? *((?:19|20)\\d\\d)\\p{Punct}?(\\d\\d?)\\p{Punct}?(\\d\\d?)(?:\\D?(\\d\\d?)(?:\\D?(\\d\\d?))?)?");

    public static SessionUse of(Entry.Sql sql) {
        Cursor in = new Cursor(sql);
        Token defaultCharacterSet = null;
        boolean ofSession = false;
        String collation = null;
        List<LocalDateTime> times = new ArrayList<>();
        boolean readsClock = false;
        boolean computes = false;
        while (!in.atEnd()) {
            boolean converts = in.accept("CONVERT", "TO");
            if (in.acceptCharacterSet()) {
                in.accept("=");
                if (in.sees("DEFAULT")) {
                    ofSession = converts && !in.writer().has(Trait.MARIADB_GRAMMAR);
                    defaultCharacterSet = in.next();
                    collation = in.accept("COLLATE") ? in.optionValue() : null;
                }
            } else if (in.accept("COMMENT") && in.peek(0).type() == Token.Type.STRING) {
                in.next();
            } else {
                readsClock |= CLOCK.matcher(in.keyword()).matches();
                computes |= in.sees("AS", "(") || in.sees("DEFAULT", "(") || callsInDefault(in);
                time(in.next()).ifPresent(times::add);
            }
        }
        return new SessionUse(defaultCharacterSet, ofSession, collation, times, retyped(sql), readsClock, computes);
    }

    /** MariaDB needs no parentheses around a call. */
    private static boolean callsInDefault(Cursor in) {
        return in.sees("DEFAULT")
                && in.peek(2).is("(")
                && !CLOCK.matcher(in.peek(1).keyword()).matches()
                && in.peek(1).type() == Token.Type.WORD
                && in.writer().has(Trait.MARIADB_GRAMMAR);
    }

    private static Map<String, Boolean> retyped(Entry.Sql sql) {
        Map<String, Boolean> retyped = new HashMap<>();
        for (TableClause clause : TableClause.of(sql)) {
            if (clause.kind() == TableClause.Kind.REDEFINE_COLUMN) {
                retyped.put(requireNonNull(clause.formerly()).toLowerCase(Locale.ROOT), clause.declaresTimestamp());
            }
        }
        return retyped;
    }

    private static Optional<LocalDateTime> time(Token token) {
        return Optional.of(TIME.matcher(token.text()))
                .filter(Matcher::lookingAt)
                .flatMap(TableClause::time)
                .filter(time -> time.getYear() >= 1969 && time.getYear() <= 2038);
    }
}
