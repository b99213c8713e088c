package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Token;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * A token with its spelling, for readers that want a statement whole.
 *
 * @param text as written, with any quotation marks. Bytes that are no text in their character set are in hexadecimal.
 */
public record Lexeme(Token token, String text) {
    /** All tokens of the statement, without its comments. */
    public static List<Lexeme> of(Entry.Sql sql) {
        LexerMode mode = LexerMode.of(sql);
        Lexer lexer = new Lexer(sql, mode);
        List<Lexeme> all = new ArrayList<>();
        for (Token token = lexer.next(); token.type() != Token.Type.END; token = lexer.next()) {
            all.add(of(token, sql.text().bytes(), mode.charset()));
        }
        return all;
    }

    static Lexeme of(Token token, byte[] statement, CharacterSet charset) {
        byte[] bytes = Arrays.copyOfRange(statement, token.start(), token.end());
        try {
            return new Lexeme(token, charset.decode(bytes));
        } catch (CharacterCodingException e) {
            return new Lexeme(token, (char) bytes[0] + HexFormat.of().formatHex(bytes) + (char) bytes[0]);
        }
    }

    public Token.Type type() {
        return token.type();
    }

    /** Whether it is this keyword or symbol, in any letter case. */
    public boolean is(String keyword) {
        return (type() == Token.Type.WORD || type() == Token.Type.SYMBOL) && text.equalsIgnoreCase(keyword);
    }

    /** A name or a string without its quotation marks. Backslashes stay. */
    public String unquoted() {
        if (type() != Token.Type.QUOTED_NAME && type() != Token.Type.STRING) {
            return text;
        }
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }
}
