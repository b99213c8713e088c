package io.drainer.mysql.ddl;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Mention;
import io.drainer.model.statement.Token;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.Dialect;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The statements of MySQL, and of servers that speak its language. */
public final class MySqlDialect implements Dialect {
    @Override
    public Ddl read(Entry.Sql sql) {
        return DdlReader.read(sql);
    }

    @Override
    public List<Mention> mentions(Entry.Sql sql, Ddl.Define definition) {
        return BodyReader.mentions(sql, definition);
    }

    @Override
    public Set<String> words(Entry.Sql sql) {
        return Statements.tokens(sql).stream().map(Token::unquoted).collect(toImmutableSet());
    }

    @Override
    public boolean mayLoseValues(Entry.Sql sql, Ddl.ChangeTable alter, List<ColumnDefinition> columns) {
        Map<String, String> declarations = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        columns.forEach(column -> declarations.put(column.name(), column.declaration()));
        return ValueChanges.mayLose(sql, alter, column -> declarations.getOrDefault(column, ""));
    }

    @Override
    public String text(Entry.Sql sql) {
        return Statements.text(sql);
    }

    @Override
    public String excerpt(Entry.Sql sql) {
        return Statements.excerpt(sql);
    }

    @Override
    public Entry.Sql corrected(Entry.Sql logged) {
        return ServerWritten.corrected(logged);
    }

    @Override
    public Rewrite rewrite(Entry.Sql sql) {
        return new SqlEditor(sql);
    }

    @Override
    public Entry.Sql drop(Entry.Sql cause, Ddl.ObjectType type, List<TableName> names) {
        return Statements.withText(
                cause, names.stream().map(SqlText::quote).collect(joining(", ", "DROP " + type + " IF EXISTS ", "")));
    }

    @Override
    public List<Entry.Sql> forceDrop(Entry.Sql cause, TableName name) {
        Entry.Sql unchecked = cause.in("").withSetting("foreign_key_checks", "0");
        return Stream.of(Ddl.ObjectType.TABLE, Ddl.ObjectType.VIEW)
                .map(type -> drop(unchecked, type, List.of(name)))
                .toList();
    }

    @Override
    public Entry.Sql rename(Entry.Sql cause, List<Map.Entry<TableName, TableName>> moves) {
        // The cause is not read whole, since TiDB logs it without a default database.
        Cursor in = new Cursor(cause);
        boolean conditional = in.accept("RENAME") && in.acceptAny("TABLE", "TABLES") && in.acceptCondition();
        return Statements.withText(
                cause,
                moves.stream()
                        .map(move -> SqlText.quote(move.getKey()) + " TO " + SqlText.quote(move.getValue()))
                        .collect(joining(", ", conditional ? "RENAME TABLE IF EXISTS " : "RENAME TABLE ", "")));
    }
}
