package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * MySQL writes parts of some statements itself, in UTF-8 and with backslash escapes, yet logs the client's settings
 * beside them. Run as logged, they would create objects under garbled names.
 */
public final class ServerWritten {
    private static final String QUOTED = "(?:`[^`]*+`|\"[^\"]*+\")++";
    private static final String DEFINER = "DEFINER=" + QUOTED + "@" + QUOTED;
    private static final String NAME = QUOTED + "(?:\\." + QUOTED + ")?";

    private static final Pattern HEAD = Pattern.compile("(?:CREATE|CREATE OR REPLACE|ALTER) ALGORITHM=\\w++ " + DEFINER
            + " SQL SECURITY \\w++ VIEW " + NAME + "(?:\\((?:" + QUOTED + "|[, ])++\\))?"
            + "|CREATE " + DEFINER + " (?:PROCEDURE|FUNCTION) (?:IF NOT EXISTS )?" + NAME);

    private static final String STRING = "'(?:[^'\\\\]++|''|\\\\.)*+'";
    private static final Pattern STRINGS = Pattern.compile(STRING, Pattern.DOTALL);

    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);

    /** What the server writes between a routine's parameters and its body. */
    private static final Pattern CHARACTERISTICS = Pattern.compile(
            "(?: RETURNS [^\n]*+)?\n(?:    (?:NO SQL|(?:READS|MODIFIES) SQL DATA|DETERMINISTIC|SQL SECURITY INVOKER|LANGUAGE \\w++)\n)*+"
                    + "(?:    COMMENT " + STRING + "\n)?",
            Pattern.DOTALL);

    /** How SHOW CREATE TABLE lays a definition out. */
    private static final Pattern PRINTED_TABLE =
            Pattern.compile("CREATE TABLE (?:IF NOT EXISTS )?(?:" + NAME + "|\\S++) \\((?:\n  \\S[^\n]*+)++\n\\)");

    private ServerWritten() {}

    /** The statement with bytes and settings that agree, as far as the statement itself shows who wrote it. */
    public static Entry.Sql corrected(Entry.Sql sql) {
        if (agreesWithServer(sql)) {
            return sql;
        }
        Matcher head = HEAD.matcher(bytesOf(sql));
        if (head.lookingAt()) {
            return withClientsHead(sql, head.end());
        }
        return asPrinted(sql)
                .filter(printed -> DdlReader.read(printed) instanceof Ddl.CreateTable create
                        && !create.startTransaction().isEmpty())
                .orElse(sql);
    }

    /**
     * Also corrects a CREATE TABLE that the server wrote without a sign of it: one with a generated invisible key, LIKE a
     * temporary table, or with a SELECT outside InnoDB. A client can send the same bytes, if it replays SHOW CREATE TABLE
     * under the wrong character set. Then the upstream's table has the garbled text itself.
     *
     * @param present what the upstream now prints for a table, if it still has it
     */
    public static Entry.Sql corrected(Entry.Sql logged, Function<TableName, Optional<String>> present) {
        Entry.Sql sql = corrected(logged);
        return agreesWithServer(sql)
                ? sql
                : asPrinted(sql).filter(printed -> !isClients(sql, present)).orElse(sql);
    }

    /** Marks a statement whose bytes are all in the client's character set already. */
    public static Entry.Sql inClientsCharset(Entry.Sql sql) {
        return Note.HEAD_CONVERTED.on(sql, "1");
    }

    private static boolean agreesWithServer(Entry.Sql sql) {
        return (CharacterSet.of(sql).isUtf8() && SqlMode.backslashEscapes(sql))
                || Note.HEAD_CONVERTED.of(sql).isPresent();
    }

    /** A CREATE TABLE under the server's own settings, if the server can have written it. */
    private static Optional<Entry.Sql> asPrinted(Entry.Sql sql) {
        if (!PRINTED_TABLE.matcher(bytesOf(sql)).lookingAt()
                || !Utf8.isWellFormed(sql.text().bytes())) {
            return Optional.empty();
        }
        Map<String, String> session = Statements.inUtf8(sql);
        if (!CharacterSet.of(sql).isUtf8()) {
            // Strings pass through this character set, which may lack their letters.
            session.put("collation_connection", session.get(CharacterSet.VARIABLE));
        }
        session.computeIfPresent(SqlMode.VARIABLE, (name, modes) -> SqlMode.withBackslashEscapes(modes));
        return Optional.of(new Entry.Sql(sql.text(), sql.database(), session));
    }

    private static boolean isClients(Entry.Sql sql, Function<TableName, Optional<String>> present) {
        try {
            boolean escapes = SqlMode.backslashEscapes(sql);
            boolean utf8 = CharacterSet.of(sql).isUtf8();
            // The strings and names that the two readings differ in, as the server would print the client's.
            List<String> telling = new ArrayList<>();
            for (Token word : Statements.tokens(sql)) {
                if (!escapes && word.type() == Token.Type.STRING && word.text().contains("\\")) {
                    telling.add(word.text().replace("\\", "\\\\"));
                } else if (!utf8 && !CharMatcher.ascii().matchesAllOf(word.text())) {
                    telling.add(word.unquoted());
                }
            }
            return (telling.isEmpty() && CharMatcher.ascii().matchesAllOf(bytesOf(sql)))
                    || !(DdlReader.read(sql) instanceof Ddl.CreateTable create)
                    || present.apply(create.table().value())
                            .filter(definition -> telling.stream().anyMatch(definition::contains))
                            .isPresent();
        } catch (DrainerException e) {
            if (e.code() != ErrorCode.UNDECODABLE_EVENT) {
                throw e;
            }
            return false;
        }
    }

    /** One character for each byte, so that a pattern finds offsets in bytes. */
    private static String bytesOf(Entry.Sql sql) {
        return new String(sql.text().bytes(), ISO_8859_1);
    }

    /** A view or routine is the server's up to its name. After that, only a routine's type and comment are. */
    private static Entry.Sql withClientsHead(Entry.Sql sql, int length) {
        String head = new String(sql.text().bytes(), 0, length, UTF_8);

        SqlEditor editor = new SqlEditor(sql).replace(0, length, head);
        if (head.startsWith("CREATE DEFINER")) {
            rewriteCharacteristics(sql, length, editor);
        }
        Entry.Sql converted = editor.result();
        return converted.equals(sql) ? sql : inClientsCharset(converted);
    }

    private static void rewriteCharacteristics(Entry.Sql sql, int parametersStart, SqlEditor editor) {
        byte[] text = sql.text().bytes();
        Cursor parameters = new Cursor(new Entry.Sql(
                new Value.Bytes(Arrays.copyOfRange(text, parametersStart, text.length)),
                sql.database(),
                sql.session()));
        parameters.skipParentheses();
        String bytes = bytesOf(sql);
        Matcher written = CHARACTERISTICS
                .matcher(bytes)
                .region(parametersStart + parameters.previous().end(), text.length);
        if (!written.lookingAt()) {
            return;
        }

        Matcher string = STRINGS.matcher(bytes).region(written.start(), written.end());
        while (string.find()) {
            String literal = new String(text, string.start(), string.end() - string.start(), UTF_8);
            editor.replace(
                    string.start(), string.end(), SqlMode.backslashEscapes(sql) ? literal : withoutEscapes(literal));
        }
    }

    private static String withoutEscapes(String literal) {
        return ESCAPE.matcher(literal).replaceAll(escape -> switch (escape.group(1)) {
            case "0" -> "\0";
            case "n" -> "\n";
            case "r" -> "\r";
            default -> "$1";
        });
    }
}
