package io.drainer.mysql.ddl;

import io.drainer.model.statement.Name;
import io.drainer.model.statement.TableClauses.Reference;
import io.drainer.model.statement.TableClauses.Use;
import io.drainer.model.statement.TableClauses.WrittenName;
import io.drainer.model.statement.Token;
import io.drainer.model.table.ForeignKey.Action;
import io.drainer.mysql.ddl.TableClause.Kind;
import java.util.ArrayList;
import java.util.List;

/** What the clauses of a statement say about the table's indexes and constraints. */
record KeyClauses(Name table, List<TableClause> clauses) {

    List<String> primaryKey() {
        for (TableClause clause : clauses) {
            Cursor in = clause.words();
            if (clause.kind() == Kind.ADD_KEY && in.find("PRIMARY", "KEY") && in.seek("(")) {
                return in.list().stream().map(part -> part.next().unquoted()).toList();
            }
            // In a column's definition, KEY alone means PRIMARY KEY.
            while (clause.column() != null && in.seek("KEY")) {
                if (!in.previous().is("UNIQUE")) {
                    return List.of(clause.column());
                }
                in.next();
            }
        }
        return List.of();
    }

    List<Reference> foreignKeys() {
        List<Reference> keys = new ArrayList<>();
        for (TableClause clause : clauses) {
            for (Cursor in = clause.words(); in.seek("REFERENCES"); ) {
                keys.add(reference(clause, in));
            }
        }
        return keys;
    }

    /** Reads from REFERENCES to the end of its rules. An unqualified parent is in the child's database, not in the default one. */
    Reference reference(TableClause clause, Cursor in) {
        in.expect("REFERENCES");
        Name parent = in.name(table.value().schema());
        boolean listsColumns = in.sees("(");
        in.skipParentheses();
        if (in.accept("MATCH")) {
            in.next();
        }
        Action onDelete = Action.NONE;
        Action onUpdate = Action.NONE;
        while (in.sees("ON", "DELETE") || in.sees("ON", "UPDATE")) {
            if (in.accept("ON", "DELETE")) {
                onDelete = action(in);
            } else if (in.accept("ON", "UPDATE")) {
                onUpdate = action(in);
            }
        }
        return new Reference(parent, listsColumns, clause.column() != null, onDelete, onUpdate);
    }

    private static Action action(Cursor in) {
        if (in.accept("CASCADE")) {
            return Action.CASCADE;
        }
        if (in.accept("SET", "NULL")) {
            return Action.SET_NULL;
        }
        in.skipAll("RESTRICT", "NO", "ACTION", "SET", "DEFAULT");
        return Action.NONE;
    }

    boolean dropsForeignKey() {
        return clauses.stream()
                .filter(clause -> clause.kind() == Kind.DROP_KEY)
                .anyMatch(clause -> clause.words().acceptAny("FOREIGN", "CONSTRAINT"));
    }

    List<WrittenName> labels() {
        List<WrittenName> labels = new ArrayList<>();
        for (TableClause clause : clauses) {
            Cursor in = clause.words();
            if (clause.kind() != Kind.DROP_KEY && clause.kind() != Kind.ALTER_KEY) {
                while (in.find("CONSTRAINT")) {
                    in.acceptCondition();
                    if (in.peek(0).isName() && in.peek(1).isAny("FOREIGN", "CHECK")) {
                        labels.add(label(in, Use.NEW_CONSTRAINT));
                    }
                }
            } else if (in.acceptAny("CONSTRAINT", "CHECK") || in.accept("FOREIGN", "KEY")) {
                labels.add(label(in, Use.EXISTING_CONSTRAINT));
            } else if (in.acceptAny("INDEX", "KEY")) {
                labels.add(label(in, Use.EXISTING_INDEX));
            }
        }
        return labels;
    }

    static WrittenName label(Cursor in, Use use) {
        in.accept("IF", "EXISTS");
        Token token = in.next();
        return new WrittenName(use, token.unquoted(), token);
    }

    /** Whether it adds an index or a constraint for which the server makes up a name, a new one each time. */
    boolean addsUnnamed() {
        return clauses.stream().anyMatch(KeyClauses::addsUnnamed);
    }

    private static boolean addsUnnamed(TableClause clause) {
        if (clause.kind() != Kind.ADD_KEY) {
            return clause.kind() == Kind.REDEFINE_COLUMN && (clause.has("UNIQUE") || clause.has("CHECK"));
        }
        Cursor in = clause.words();
        in.accept("CONSTRAINT");
        in.acceptCondition();
        // A name after FOREIGN KEY is only that of its index.
        if (in.sees("FOREIGN")) {
            return true;
        }
        in.skipAll("UNIQUE", "FULLTEXT", "SPATIAL", "INDEX", "KEY", "CHECK");
        in.acceptCondition();
        return in.sees("(") || in.sees("USING");
    }
}
