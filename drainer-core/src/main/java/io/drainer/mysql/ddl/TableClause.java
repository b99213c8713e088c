package io.drainer.mysql.ddl;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What CREATE TABLE or ALTER TABLE says about one column or one key, or about the table itself.
 *
 * @param column the one that it defines or alters, by its new name; null for a key and for the options
 * @param formerly the name that the column had, if the clause redefines, renames or drops it
 * @param inList whether it stands in parentheses, where ADD is left out
 * @param head all that comes before {@code tokens}
 * @param tokens what follows the column's name, or the verb before a key
 */
public record TableClause(
        Kind kind,
        @Nullable String column,
        @Nullable String formerly,
        boolean inList,
        Cursor statement,
        List<Token> head,
        List<Token> tokens) {
    private static final Pattern TIME = Pattern.compile(
            "(\\d{4})\\p{Punct}?(\\d\\d?)\\p{Punct}?(\\d\\d?)(?:[ T]?(\\d\\d?):?(\\d\\d?)(?::?(\\d\\d?)(?:\\.\\d*)?)?)?");

    /** The value after DEFAULT: its tokens, and its text without quotation marks. */
    public record Default(List<Token> tokens, String text) {}

    /** What a clause does. In CREATE TABLE, every column and key is added. */
    public enum Kind {
        ADD_COLUMN,
        /** MODIFY or CHANGE. */
        REDEFINE_COLUMN,
        ALTER_COLUMN,
        RENAME_COLUMN,
        DROP_COLUMN,
        /** A key is an index or a constraint. */
        ADD_KEY,
        /** ALTER or RENAME. */
        ALTER_KEY,
        DROP_KEY,
        /** All that concerns the table as a whole, with its commas: options, partitions and a new name. */
        OPTIONS
    }

    /** None for a statement that is not about one table. The options are the last. */
    public static List<TableClause> of(Entry.Sql sql) {
        return DdlReader.read(sql) instanceof Ddl.OfTable ddl ? ClauseReader.read(sql, ddl) : List.of();
    }

    /** A new cursor over its tokens. */
    public Cursor words() {
        return statement.over(tokens);
    }

    /** Whether these keywords stand in it, outside parentheses. */
    public boolean has(String... sequence) {
        return words().seek(sequence);
    }

    /** The type that it declares, such as {@code enum('a','b')}. Its name is in lower case. */
    public String type() {
        Cursor in = words();
        String name = Ascii.toLowerCase(in.next().keyword());
        // The size of a DOUBLE PRECISION follows both words.
        in.accept("PRECISION");
        return in.sees("(") ? in.term().stream().map(Token::text).collect(joining("", name, "")) : name;
    }

    public boolean isGenerated() {
        return has("AS", "(");
    }

    /** Whether it declares a TIMESTAMP that is another column while {@code explicit_defaults_for_timestamp} is off. */
    public boolean leavesTimestampOpen() {
        return column != null && declaresTimestamp() && (has("NOT", "NULL") ? !has("DEFAULT") : !saysNullable());
    }

    private boolean saysNullable() {
        Cursor in = words();
        while (in.seek("NULL") && in.previous().is("DEFAULT")) {
            in.next();
        }
        return !in.atEnd();
    }

    public boolean setsDefault() {
        return words().sees("SET", "DEFAULT");
    }

    public boolean declaresTimestamp() {
        return words().sees("TIMESTAMP");
    }

    /** The name of a character set that it gives, if it leaves the collation to the server. */
    public Optional<Token> bareCharacterSet() {
        Cursor in = words();
        while (!in.atEnd() && !in.acceptCharacterSet()) {
            in.term();
        }
        in.accept("=");
        return in.atEnd() || has("COLLATE") || has("BINARY") ? Optional.empty() : Optional.of(in.next());
    }

    public Optional<Default> defaultValue() {
        Cursor in = words();
        if (!in.find("DEFAULT") || in.atEnd()) {
            return Optional.empty();
        }
        boolean introduced = in.sees("TIMESTAMP") || in.peek(0).text().startsWith("_");
        List<Token> value = in.term();
        if (introduced && !in.atEnd()) {
            value.addAll(in.term());
        }
        // A number with a fraction is three tokens.
        if (in.sees(".")) {
            value.addAll(List.of(in.next(), in.next()));
        }
        Token shown = value.stream()
                .filter(token -> token.type() == Token.Type.STRING)
                .findFirst()
                .orElse(value.get(0));
        return Optional.of(new Default(value, shown.unquoted()));
    }

    /** A date and time without a zone, to the second. Empty for any other text, a zero date included. */
    public static Optional<LocalDateTime> time(String text) {
        Matcher parts = TIME.matcher(text.strip());
        return parts.matches() ? time(parts) : Optional.empty();
    }

    /** @param parts has matched, with a group for each field from the year on */
    static Optional<LocalDateTime> time(Matcher parts) {
        int[] fields = new int[6];
        for (int group = 1; group <= parts.groupCount(); group++) {
            fields[group - 1] = Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
        }
        try {
            return Optional.of(LocalDateTime.of(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]));
        } catch (DateTimeException zeroDate) {
            return Optional.empty();
        }
    }
}
