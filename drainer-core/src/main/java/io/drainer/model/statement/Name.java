package io.drainer.model.statement;

import io.drainer.checkpoint.TableName;
import java.util.List;

/**
 * An object's name, and where the statement spells it.
 *
 * @param value with the database that the server takes an unqualified name to be in
 */
public record Name(TableName value, List<Token> tokens) {
    public boolean isQualified() {
        return tokens.size() > 1;
    }

    /** What the name would stand for if this were the default database. */
    public TableName in(String database) {
        return isQualified() ? value : new TableName(database, value.table());
    }

    public Token last() {
        return tokens.get(tokens.size() - 1);
    }
}
