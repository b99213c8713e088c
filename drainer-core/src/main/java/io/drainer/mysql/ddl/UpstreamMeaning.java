package io.drainer.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.drainer.model.Entry;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.List;

/**
 * The first of the two steps that DDL takes between servers: it makes a statement say what it meant to the server that
 * logged or printed it. The second restates it for the downstream.
 */
public final class UpstreamMeaning {
    private UpstreamMeaning() {}

    /** The statement with a {@linkplain Statements#writer note of its writer}, and with nothing left to that server's habits. */
    public static Entry.Sql explicit(Entry.Sql sql, Flavour writer) {
        Entry.Sql labelled = Note.WRITER.on(sql, writer.version());
        if (writer.has(Trait.UTF8MB4_DEFAULT_SETTING)) {
            // MySQL 8 logs its habits. Its version comments stay, since readers of the outputs may count on them.
            return labelled;
        }
        Entry.Sql plain = VersionComments.resolved(labelled);
        Entry.Sql settled = plain.session().containsKey(SessionCollations.OF_UTF8MB4)
                ? plain
                : plain.withSetting(SessionCollations.OF_UTF8MB4, String.valueOf(CharacterSet.UTF8MB4));
        Entry.Sql explicit = DefaultCollations.spelledOut(
                DefaultCollations.withoutDefaultAsName(IgnoredClauses.removed(settled, writer)));
        return writer.has(Trait.MARIADB_GRAMMAR) ? withParentColumns(withForeignKeysNamed(explicit)) : explicit;
    }

    /** A parent without columns means to MariaDB those that have the child's names, and to MySQL 9 its primary key. */
    private static Entry.Sql withParentColumns(Entry.Sql sql) {
        SqlEditor editor = new SqlEditor(sql);
        for (TableClause clause : TableClause.of(sql)) {
            Cursor in = clause.words();
            if (!in.find("REFERENCES")) {
                continue;
            }
            do {
                in.next();
            } while (in.accept("."));
            if (!in.sees("(")) {
                List<String> columns =
                        clause.column() == null ? KeyDefinition.of(clause).columns() : List.of(clause.column());
                editor.insertAfter(
                        in.previous(), columns.stream().map(SqlText::quote).collect(joining(", ", "(", ")")));
            }
        }
        return editor.result();
    }

    /** MariaDB takes the name after FOREIGN KEY for the constraint's, and MySQL only for that of its index. */
    private static Entry.Sql withForeignKeysNamed(Entry.Sql sql) {
        SqlEditor editor = new SqlEditor(sql);
        for (TableClause clause : TableClause.of(sql)) {
            Cursor in = clause.words();
            boolean introduced = in.accept("CONSTRAINT");
            Token foreign = in.peek(0);
            if (clause.kind() == TableClause.Kind.ADD_KEY && in.accept("FOREIGN", "KEY")) {
                in.acceptCondition();
                if (in.peek(0).isName()) {
                    String name = SqlText.quote(in.identifier(in.peek(0)));
                    editor.replace(List.of(foreign), (introduced ? "" : "CONSTRAINT ") + name + " FOREIGN");
                }
            }
        }
        return editor.result();
    }
}
