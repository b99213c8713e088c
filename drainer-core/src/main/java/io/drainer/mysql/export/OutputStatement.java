package io.drainer.mysql.export;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.mysql.ddl.CharacterSet;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import java.util.List;
import java.util.stream.Stream;

/**
 * A DDL statement as the formats describe it.
 *
 * @param schema the database to run it in, which is its object's own wherever that makes no difference
 * @param table empty for a statement about a database
 * @param text in UTF-8
 */
public record OutputStatement(String schema, String table, Value.Bytes text, boolean createsDatabase) {
    static OutputStatement of(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        if (ddl instanceof Ddl.Database database) {
            return new OutputStatement(database.name(), "", inUtf8(sql), database.verb() == Ddl.Verb.CREATE);
        }
        List<Name> names = names(ddl);
        TableName object = names.isEmpty()
                ? new TableName(sql.database(), "")
                : names.get(0).value();
        boolean needsDefault = ddl instanceof Ddl.Define || !names.stream().allMatch(Name::isQualified);
        Entry.Sql runnable = ddl instanceof Ddl.CreateTable create
                ? new SqlEditor(sql).replace(create.startTransaction(), "").result()
                : sql;
        return new OutputStatement(
                needsDefault && !sql.database().isEmpty() ? sql.database() : object.schema(),
                object.table(),
                inUtf8(runnable),
                false);
    }

    /** The names that resolve in the default database, with the statement's object first. */
    private static List<Name> names(Ddl ddl) {
        if (ddl instanceof Ddl.Rename rename) {
            return rename.moves().stream()
                    .flatMap(move -> Stream.of(move.to(), move.from()))
                    .toList();
        }
        return ddl instanceof Ddl.CreateTable create && create.like() != null
                ? List.of(create.table(), create.like())
                : ddl.changed();
    }

    private static Value.Bytes inUtf8(Entry.Sql sql) {
        return OutputColumn.inUtf8(sql.text(), CharacterSet.of(sql), "the statement " + Statements.excerpt(sql));
    }
}
