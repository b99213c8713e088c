package io.drainer.mysql.sink.schema;

import static java.util.stream.Collectors.joining;

import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.TableClauses;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlText;
import java.util.List;

/** Sees to it that the foreign keys which a statement adds are the same downstream. */
record AddedForeignKeys(DdlSession downstream) {
    /** MySQL 9 takes a parent without columns to mean its primary key, and earlier versions refuse that. */
    Entry.Sql withParentColumns(Entry.Sql sql) {
        if (!(DdlReader.read(sql) instanceof Ddl.OfTable child)) {
            return sql;
        }
        SqlEditor editor = new SqlEditor(sql);
        for (TableClauses.Reference reference : child.clauses().foreignKeys()) {
            if (reference.listsColumns()) {
                continue;
            }
            Name parent = reference.parent();
            List<String> own = parent.value().equals(child.table().value())
                    ? child.clauses().primaryKey()
                    : List.of();
            List<String> key = own.isEmpty() ? downstream.table(parent.value()).primaryKey() : own;
            if (!key.isEmpty()) {
                editor.insertAfter(
                        parent.last(), key.stream().map(SqlText::quote).collect(joining(", ", "(", ")")));
            }
        }
        return editor.result();
    }

    /** An engine other than InnoDB ignores a foreign key, and the downstream's table may have been made with InnoDB. */
    void requireSameEffect(Entry.Sql sql, Ddl.ChangeTable change) {
        if (!change.parents().isEmpty()
                && Note.NOT_ATOMIC.of(sql).isPresent()
                && change.clauses().engine() == null
                && downstream.table(change.table().value()).isInnoDb()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "the upstream's engine ignores the foreign key in %s, and the downstream's table is InnoDB, where it would act"
                            .formatted(Statements.excerpt(sql)),
                    "make the change on the downstream by hand, with an index in place of the foreign key, and pass over it with `drainer skip`");
        }
    }
}
