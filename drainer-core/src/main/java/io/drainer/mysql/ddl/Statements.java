package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Flavour;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Operations on a logged statement as a whole. */
public final class Statements {
    private static final int EXCERPT_BYTES = 200;
    private static final String UTF8MB4_GENERAL_CI = String.valueOf(CharacterSet.UTF8MB4);
    private static final Flavour MYSQL_8 = Flavour.ofLogged(8_04_00);

    private Statements() {}

    /** The server whose grammar it is in. What TiDB has logged, or an older release has stored, counts as MySQL 8's. */
    public static Flavour writer(Entry.Sql sql) {
        return Note.WRITER.of(sql).map(Flavour::of).orElse(MYSQL_8);
    }

    /** The statement as characters. */
    public static String text(Entry.Sql sql) {
        byte[] bytes = sql.text().bytes();
        return CharacterSet.of(sql).display(bytes, bytes.length);
    }

    /** Its start on one line and in quotation marks, for a message. */
    public static String excerpt(Entry.Sql sql) {
        byte[] bytes = sql.text().bytes();
        String start = CharacterSet.of(sql).display(bytes, Math.min(bytes.length, EXCERPT_BYTES));
        return '"'
                + start.replaceAll("[\\s\\p{Cntrl}]+", " ").strip()
                + (bytes.length > EXCERPT_BYTES ? "...\"" : "\"");
    }

    /** All of its tokens, without its comments. */
    public static List<Token> tokens(Entry.Sql sql) {
        return Stream.generate(new Lexer(sql)::next)
                .takeWhile(token -> token.type() != Token.Type.END)
                .toList();
    }

    /** Another statement under the same settings, but in UTF-8. */
    public static Entry.Sql withText(Entry.Sql sql, String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), sql.database(), inUtf8(sql));
    }

    /** The statement without one of its settings. */
    public static Entry.Sql without(Entry.Sql sql, String variable) {
        return new Entry.Sql(
                sql.text(), sql.database(), Maps.filterKeys(sql.session(), name -> !name.equals(variable)));
    }

    /** TiDB ignores the letter case of names. Of MySQL it is known only if the statement has a note of it. */
    public static boolean ignoresCase(Entry.Sql sql) {
        return Note.CASE_RULE.of(sql).map(rule -> !rule.equals("0")).orElse(isFromTidb(sql));
    }

    /** MySQL always logs a character set, and TiDB never does. */
    public static boolean isFromTidb(Entry.Sql sql) {
        return !sql.session().containsKey(CharacterSet.VARIABLE);
    }

    static DrainerException unreadable(Entry.Sql sql, String reason) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                "the statement %s cannot be read: %s".formatted(excerpt(sql), reason),
                "make the change on the downstream by hand if it is needed there, then pass over it with `drainer skip`");
    }

    /** A definition or a body as a server has printed it, in which names without a database are those of this one. */
    public static Entry.Sql printed(String text, String database, String sqlMode) {
        return new Entry.Sql(
                new Value.Bytes(text.getBytes(UTF_8)),
                database,
                Map.of(CharacterSet.VARIABLE, UTF8MB4_GENERAL_CI, SqlMode.VARIABLE, "'" + sqlMode + "'"));
    }

    static Map<String, String> inUtf8(Entry.Sql sql) {
        Map<String, String> session = new HashMap<>(sql.session());
        if (!CharacterSet.of(sql).isUtf8()) {
            session.put(CharacterSet.VARIABLE, UTF8MB4_GENERAL_CI);
        }
        return session;
    }
}
