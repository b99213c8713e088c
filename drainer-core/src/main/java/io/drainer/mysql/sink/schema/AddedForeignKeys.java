package io.drainer.mysql.sink.schema;

import static java.util.stream.Collectors.joining;

import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Declarations;
import io.drainer.mysql.ddl.ForeignKeyClauses;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableOptions;
import io.drainer.mysql.server.SqlText;
import java.util.List;

/** Sees to it that the foreign keys which a statement adds are the same downstream. */
record AddedForeignKeys(DdlSession downstream) {
    /** MySQL 9 takes a parent without columns to mean its primary key, and earlier versions refuse that. */
    Entry.Sql withParentColumns(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        if (ddl instanceof Ddl.CreateTable create) {
            return withParentColumns(sql, create.table(), create.parents());
        }
        return ddl instanceof Ddl.ChangeTable change ? withParentColumns(sql, change.table(), change.parents()) : sql;
    }

    private Entry.Sql withParentColumns(Entry.Sql sql, Name child, List<Name> parents) {
        SqlEditor editor = new SqlEditor(sql);
        for (Name parent : ForeignKeyClauses.withoutColumns(sql, parents)) {
            List<String> own = parent.value().equals(child.value()) ? new Declarations(sql).primaryKey() : List.of();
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
                && TableOptions.engine(sql, change.table()).isEmpty()
                && downstream.table(change.table().value()).isInnoDb()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "the upstream's engine ignores the foreign key in %s, and the downstream's table is InnoDB, where it would act"
                            .formatted(Statements.excerpt(sql)),
                    "make the change on the downstream by hand, with an index in place of the foreign key, and pass over it with `drainer skip`");
        }
    }
}
