package io.drainer.mysql.ddl;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** Walks the tokens of a statement. It looks only a few ahead, so memory does not grow with the statement. */
public final class Cursor {
    /** Well above the 64 characters of a name and the 256 of an alias. */
    private static final int MAX_NAME_BYTES = 2048;

    private final Entry.Sql sql;

    private final Supplier<Token> source;
    private final List<Token> ahead = new ArrayList<>();
    private Token previous = new Token(Token.Type.END, 0, 0);
    private int depth;

    public Cursor(Entry.Sql sql) {
        this(sql, new Lexer(sql)::next);
    }

    private Cursor(Entry.Sql sql, Supplier<Token> source) {
        this.sql = sql;
        this.source = source;
    }

    /** A new cursor that sees just these tokens of the statement. */
    public Cursor over(List<Token> tokens) {
        Iterator<Token> each = tokens.iterator();
        int end = tokens.isEmpty() ? 0 : tokens.get(tokens.size() - 1).end();
        return new Cursor(sql, () -> each.hasNext() ? each.next() : new Token(Token.Type.END, end, end));
    }

    /** Starts at this byte. What comes before is read too, since it may open a version comment. */
    public static Cursor from(Entry.Sql sql, int start) {
        Cursor in = new Cursor(sql);
        while (!in.atEnd() && in.peek(0).start() < start) {
            in.next();
        }
        return in;
    }

    public String defaultDatabase() {
        return sql.database();
    }

    public Flavour writer() {
        return Statements.writer(sql);
    }

    /** How many parentheses are open. */
    public int depth() {
        return depth;
    }

    public Token previous() {
        return previous;
    }

    public Token peek(int distance) {
        while (ahead.size() <= distance) {
            ahead.add(source.get());
        }
        return ahead.get(distance);
    }

    @CanIgnoreReturnValue
    public Token next() {
        if (sees("(")) {
            depth++;
        } else if (sees(")")) {
            depth--;
        }
        previous = ahead.remove(0);
        return previous;
    }

    public boolean atEnd() {
        return peek(0).type() == Token.Type.END;
    }

    /** Whether a statement without a body goes on. A second statement would escape the filters, so it is refused. */
    public boolean hasMore() {
        if (accept(";")) {
            skipAll(";");
            if (!atEnd()) {
                throw unreadable("a second statement follows it");
            }
        }
        return !atEnd();
    }

    public void skipRest() {
        while (hasMore()) {
            next();
        }
    }

    /** Reads all tokens up to the end of a statement without a body. */
    public List<Token> rest() {
        List<Token> tokens = new ArrayList<>();
        while (hasMore()) {
            tokens.add(next());
        }
        return tokens;
    }

    /** Reads one token, or a whole group in parentheses. */
    @CanIgnoreReturnValue
    public List<Token> term() {
        int outside = depth;
        List<Token> tokens = new ArrayList<>();
        do {
            tokens.add(next());
        } while (depth > outside && !atEnd());
        return tokens;
    }

    /** Reads up to the next comma that is not in parentheses of its own, or to the end of the list that the cursor is in. */
    public List<Token> item() {
        List<Token> tokens = new ArrayList<>();
        while (!atEnd() && !sees(",") && !(depth > 0 && sees(")"))) {
            tokens.addAll(term());
        }
        return tokens;
    }

    /** Reads a list in parentheses, and gives a cursor over each of its items; none if no list comes next. */
    public List<Cursor> list() {
        List<Cursor> items = new ArrayList<>();
        if (accept("(") && !accept(")")) {
            do {
                items.add(over(item()));
            } while (accept(","));
            expect(")");
        }
        return items;
    }

    /** Goes to the next place outside parentheses where these keywords stand, or else to the end. */
    public boolean seek(String... sequence) {
        while (!atEnd() && !sees(sequence)) {
            term();
        }
        return !atEnd();
    }

    /** The same, and goes past them. */
    public boolean find(String... sequence) {
        return seek(sequence) && accept(sequence);
    }

    public String keyword() {
        return peek(0).keyword();
    }

    /** Whether these keywords come next, in this order. */
    public boolean sees(String... sequence) {
        for (int index = 0; index < sequence.length; index++) {
            if (!peek(index).is(sequence[index])) {
                return false;
            }
        }
        return true;
    }

    @CanIgnoreReturnValue
    public boolean accept(String... sequence) {
        if (!sees(sequence)) {
            return false;
        }
        for (int index = 0; index < sequence.length; index++) {
            next();
        }
        return true;
    }

    @CanIgnoreReturnValue
    public boolean acceptAny(String... choices) {
        return peek(0).isAny(choices) && accept(keyword());
    }

    @CanIgnoreReturnValue
    public boolean acceptCondition() {
        return accept("IF", "EXISTS") || accept("IF", "NOT", "EXISTS");
    }

    /** Passes over MariaDB's limit on the wait for a table's lock. */
    public void skipWait() {
        if (accept("WAIT")) {
            accept("+");
            next();
            if (accept(".")) {
                next();
            }
        } else {
            accept("NOWAIT");
        }
    }

    /** The words that come before the name of a sequence in an expression. */
    boolean acceptSequenceCall() {
        return accept("NEXT", "VALUE", "FOR")
                || accept("PREVIOUS", "VALUE", "FOR")
                || (peek(0).isAny("NEXTVAL", "LASTVAL", "SETVAL")
                        && peek(1).is("(")
                        && peek(2).isName()
                        && writer().has(Trait.MARIADB_GRAMMAR)
                        && accept(keyword(), "("));
    }

    /** The three spellings of CHARACTER SET. */
    @CanIgnoreReturnValue
    public boolean acceptCharacterSet() {
        return accept("CHARSET") || accept("CHARACTER", "SET") || accept("CHAR", "SET");
    }

    public void skipAll(String... choices) {
        while (peek(0).isAny(choices)) {
            next();
        }
    }

    public void expect(String keyword) {
        if (!accept(keyword)) {
            throw unreadable(keyword + " was expected at byte " + peek(0).start());
        }
    }

    public void skipPast(String keyword) {
        while (!atEnd() && !sees(keyword)) {
            next();
        }
        expect(keyword);
    }

    public void skipParentheses() {
        if (sees("(")) {
            term();
        }
    }

    public Name name() {
        return name(sql.database());
    }

    /** Reads {@code name} or {@code database.name}. */
    public Name name(String impliedDatabase) {
        Token first = next();
        if (!accept(".")) {
            if (impliedDatabase.isEmpty()) {
                throw unreadable("it has no default database for " + identifier(first));
            }
            return new Name(new TableName(impliedDatabase, identifier(first)), List.of(first));
        }
        Token dot = previous;
        Token second = next();
        return new Name(new TableName(identifier(first), identifier(second)), List.of(first, dot, second));
    }

    /** The value of an option such as {@code COLLATE = 'latin1_bin'}. */
    public String optionValue() {
        accept("=");
        Token value = next();
        return Ascii.toLowerCase(value.type() == Token.Type.STRING ? spelling(value) : identifier(value));
    }

    public String identifier(Token token) {
        if (!token.isName()) {
            throw unreadable("a name was expected at byte " + token.start());
        }
        return spelling(token);
    }

    private String spelling(Token token) {
        if (token.end() - token.start() > MAX_NAME_BYTES) {
            throw unreadable("the name at byte %d is longer than %d bytes".formatted(token.start(), MAX_NAME_BYTES));
        }
        if (token.garbled()) {
            throw unreadable("the name at byte %d is not valid %s".formatted(token.start(), CharacterSet.of(sql)));
        }
        return token.unquoted();
    }

    public DrainerException unreadable(String reason) {
        return Statements.unreadable(sql, reason);
    }
}
