package io.drainer.mysql.ddl;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.Dialect;
import java.io.ByteArrayOutputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Changes single tokens of a statement and keeps every other byte, so comments and their markers stay paired. */
public final class SqlEditor implements Dialect.Rewrite {
    private record Edit(int start, int end, String text) {}

    private final Entry.Sql sql;
    private final List<Edit> edits = new ArrayList<>();

    public SqlEditor(Entry.Sql sql) {
        this.sql = sql;
    }

    /** Puts the text in place of the first token and removes the others. */
    @CanIgnoreReturnValue
    public SqlEditor replace(List<Token> tokens, String text) {
        for (int index = 0; index < tokens.size(); index++) {
            replace(tokens.get(index).start(), tokens.get(index).end(), index == 0 ? text : "");
        }
        return this;
    }

    /** Puts the text in place of the bytes from {@code start} up to {@code end}. */
    @CanIgnoreReturnValue
    public SqlEditor replace(int start, int end, String text) {
        edits.add(new Edit(start, end, text));
        return this;
    }

    @CanIgnoreReturnValue
    public SqlEditor insertAfter(Token token, String text) {
        return replace(token.end(), token.end(), " " + text);
    }

    /** Sets a one-word option, with the words that introduce it if it was left out. */
    public void set(Ddl.Option option, String introduction, String value) {
        if (option.value().isEmpty()) {
            insertAfter(option.token(), introduction + value);
        } else if (!option.value().equals(value)) {
            replace(List.of(option.token()), value);
        }
    }

    @Override
    public void rename(Name name, TableName target) {
        replace(name.tokens(), SqlText.quote(target));
    }

    @Override
    public void rename(List<Token> spelling, String name) {
        replace(spelling, SqlText.quote(name));
    }

    @Override
    public void alias(Name table, String alias) {
        insertAfter(table.last(), "AS " + SqlText.quote(alias));
    }

    @Override
    public void makeConditional(Ddl.CreateTable create) {
        insertAfter(create.keyword(), "IF NOT EXISTS");
    }

    @Override
    public void disable(Ddl.Option status) {
        set(status, "", "DISABLE");
    }

    @Override
    public Entry.Sql result() {
        if (edits.isEmpty()) {
            return sql;
        }
        byte[] original = sql.text().bytes();
        ByteArrayOutputStream edited = new ByteArrayOutputStream(original.length + 64);
        edits.sort(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end));
        int copied = 0;
        for (Edit edit : edits) {
            edited.write(original, copied, edit.start() - copied);
            if (edit.start() < edit.end() && wouldJoin(original, edit.start() - 1, edit)) {
                edited.write(' ');
            }
            edited.writeBytes(encode(edit.text()));
            if (wouldJoin(original, edit.end(), edit)) {
                edited.write(' ');
            }
            copied = edit.end();
        }
        edited.write(original, copied, original.length - copied);
        return new Entry.Sql(new Value.Bytes(edited.toByteArray()), sql.database(), sql.session());
    }

    /** Whether a neighbouring byte could run together with the new text into one token. */
    private static boolean wouldJoin(byte[] original, int index, Edit edit) {
        return !edit.text().isBlank()
                && index >= 0
                && index < original.length
                && (original[index] == '`' || Lexer.isWordByte(original[index] & 0xFF));
    }

    byte[] encode(String text) {
        CharacterSet charset = CharacterSet.of(sql);
        try {
            return charset.encode(text);
        } catch (CharacterCodingException e) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "%s cannot be written in %s, the character set of the statement %s"
                            .formatted(text, charset, Statements.excerpt(sql)),
                    "make the change on the downstream by hand, then pass over it with `drainer skip`",
                    e);
        }
    }
}
