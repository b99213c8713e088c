package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Token;
import java.util.ArrayList;
import java.util.List;

/**
 * A token with its spelling, for readers that want a statement whole.
 *
 * @param text as written, with any quotation marks. Bytes that are no text in their character set are in hexadecimal.
 */
public record Lexeme(Token token, String text) {
    /** All tokens of the statement, without its comments. */
    public static List<Lexeme> of(Entry.Sql sql) {
        Cursor in = new Cursor(sql);
        List<Lexeme> all = new ArrayList<>();
        while (!in.atEnd()) {
            all.add(in.lexeme(in.next()));
        }
        return all;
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
