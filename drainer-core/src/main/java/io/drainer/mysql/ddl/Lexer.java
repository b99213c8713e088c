package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainer.model.Entry;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Trait;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;

/**
 * Cuts a statement into tokens, one at a time, by the server's rules.
 *
 * <p>The content of a version comment is always read as SQL. That is exact: where the upstream did not execute one, it
 * logs a space in place of the exclamation mark, which makes it a plain comment.
 */
final class Lexer {
    private static final int VERSION_DIGITS = 5;

    /** The bytes that open or close a version comment, or the exclamation mark of one that only MariaDB would run. */
    record CommentMark(Sort sort, int start, int end, int version) {
        enum Sort {
            OPENING,
            CLOSING,
            DORMANT
        }
    }

    private final Entry.Sql sql;
    private final Consumer<CommentMark> markers;
    private final byte[] text;
    private final CharacterSet charset;
    private final boolean ansiQuotes;
    private final boolean backslashEscapes;
    private int at;
    private boolean inExecutableComment;

    Lexer(Entry.Sql sql) {
        this(sql, marker -> {});
    }

    Lexer(Entry.Sql sql, Consumer<CommentMark> markers) {
        this.markers = markers;
        this.sql = sql;
        this.text = sql.text().bytes();
        this.charset = CharacterSet.of(sql);
        this.ansiQuotes = !Collections.disjoint(SqlMode.of(sql), List.of("ANSI_QUOTES", "ANSI"));
        this.backslashEscapes = SqlMode.backslashEscapes(sql);
    }

    Token next() {
        skipBlanks();
        int start = at;
        Token.Type type = scan();
        byte[] bytes = Arrays.copyOfRange(text, start, at);
        try {
            return new Token(type, start, at, charset.decode(bytes), false);
        } catch (CharacterCodingException e) {
            // The first byte may be a quotation mark.
            return new Token(
                    type, start, at, (char) bytes[0] + HexFormat.of().formatHex(bytes) + (char) bytes[0], true);
        }
    }

    static boolean isWordByte(int value) {
        return value >= 0x80 || value == '_' || value == '$' || (value >= 0 && Character.isLetterOrDigit(value));
    }

    private Token.Type scan() {
        int first = byteAt(at);
        if (first < 0) {
            return Token.Type.END;
        }
        if (first == '`' || (first == '"' && ansiQuotes)) {
            skipQuoted(first, false);
            return Token.Type.QUOTED_NAME;
        }
        if (first == '\'' || first == '"') {
            skipQuoted(first, backslashEscapes);
            return Token.Type.STRING;
        }
        if (!isWordByte(first)) {
            at++;
            return Token.Type.SYMBOL;
        }
        boolean afterDot = at > 0 && text[at - 1] == '.';
        while (isWordByte(byteAt(at)) && !charset.isSpace(text[at])) {
            at += charset.stride(text, at);
        }
        return afterDot || (byteAt(at) == '.' && isWordByte(byteAt(at + 1))) ? Token.Type.PART : Token.Type.WORD;
    }

    private void skipQuoted(int quote, boolean escapes) {
        at++;
        while (at < text.length) {
            if ((escapes && text[at] == '\\') || (text[at] == quote && byteAt(at + 1) == quote)) {
                at += 2;
            } else if (text[at] == quote) {
                at++;
                return;
            } else {
                at += charset.stride(text, at);
            }
        }
        throw Statements.unreadable(sql, "a quotation does not end");
    }

    private void skipBlanks() {
        while (at < text.length) {
            if (charset.isSpace(text[at])) {
                at++;
            } else if (text[at] == '#' || (sees("--") && (byteAt(at + 2) <= ' ' || byteAt(at + 2) == 0x7F))) {
                while (at < text.length && text[at] != '\n') {
                    at++;
                }
            } else if (sees("/*!")) {
                open(false);
            } else if (sees("/*M!") && Statements.writer(sql).runsComment(true, 0)) {
                open(true);
            } else if (sees("/*T!") && Statements.isFromTidb(sql)) {
                at += 4;
                if (sees("[")) {
                    skipPast("]");
                }
                inExecutableComment = true;
            } else if (sees("/*")) {
                if (sees("/*M!")) {
                    markers.accept(new CommentMark(CommentMark.Sort.DORMANT, at + 3, at + 4, 0));
                }
                at += 2;
                skipPast("*/");
            } else if (inExecutableComment && sees("*/")) {
                markers.accept(new CommentMark(CommentMark.Sort.CLOSING, at, at + 2, 0));
                at += 2;
                inExecutableComment = false;
            } else {
                return;
            }
        }
    }

    private void open(boolean marked) {
        int start = at;
        at += marked ? 4 : 3;
        int digits = versionLength();
        int version = digits == 0 ? 0 : Integer.parseInt(new String(text, at, digits, ISO_8859_1));
        at += digits;
        inExecutableComment = true;
        markers.accept(new CommentMark(CommentMark.Sort.OPENING, start, at, version));
    }

    /** A version has five digits or six, and for MySQL a space must follow the sixth. Any other digits are part of the SQL. */
    private int versionLength() {
        int digits = 0;
        while (digits <= VERSION_DIGITS && byteAt(at + digits) >= '0' && byteAt(at + digits) <= '9') {
            digits++;
        }
        if (digits <= VERSION_DIGITS) {
            return digits == VERSION_DIGITS ? digits : 0;
        }
        return byteAt(at + digits) <= ' ' || Statements.writer(sql).has(Trait.MARIADB_GRAMMAR)
                ? digits
                : VERSION_DIGITS;
    }

    private void skipPast(String end) {
        while (!sees(end)) {
            if (++at >= text.length) {
                throw Statements.unreadable(sql, "a comment does not end");
            }
        }
        at += end.length();
    }

    private boolean sees(String ascii) {
        for (int index = 0; index < ascii.length(); index++) {
            if (byteAt(at + index) != ascii.charAt(index)) {
                return false;
            }
        }
        return true;
    }

    /** Unsigned, and -1 past the end. */
    private int byteAt(int index) {
        return index < text.length ? text[index] & 0xFF : -1;
    }
}
