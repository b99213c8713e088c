package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.TableClauses.Label;
import io.drainer.model.statement.TableClauses.Reference;
import io.drainer.model.statement.TableClauses.Use;
import io.drainer.model.statement.Token;
import io.drainer.model.table.ForeignKey.Action;
import java.util.ArrayList;
import java.util.List;

/**
 * The foreign keys and CHECKs that a statement about one table adds or names.
 *
 * @param keys the foreign keys that it adds
 */
public record Constraints(List<Reference> keys, List<Label> labels) {

    /** Reads a CREATE TABLE, an ALTER TABLE or a DROP INDEX, whose unqualified parents are in the table's database. */
    public static Constraints of(Entry.Sql sql, Name table) {
        Cursor in = new Cursor(sql);
        Constraints found = new Constraints(new ArrayList<>(), new ArrayList<>());
        while (in.hasMore()) {
            if (in.acceptAny("DROP", "ALTER", "RENAME")) {
                found.readExisting(in);
            } else if (in.accept("CONSTRAINT")) {
                if (in.peek(0).isName() && List.of("FOREIGN", "CHECK").contains(in.keyword(in.peek(1)))) {
                    found.readLabel(in, Use.NEW_CONSTRAINT);
                }
            } else if (in.accept("FOREIGN", "KEY")) {
                found.readKey(in, table);
            } else {
                in.next();
            }
        }
        return found;
    }

    private void readExisting(Cursor in) {
        if (in.acceptAny("CONSTRAINT", "CHECK") || in.accept("FOREIGN", "KEY")) {
            readLabel(in, Use.EXISTING_CONSTRAINT);
        } else if (in.acceptAny("INDEX", "KEY")) {
            readLabel(in, Use.EXISTING_INDEX);
        }
    }

    private void readLabel(Cursor in, Use use) {
        in.accept("IF", "EXISTS");
        Token token = in.next();
        labels.add(new Label(use, in.identifier(token), token));
    }

    private void readKey(Cursor in, Name table) {
        in.skipPast("REFERENCES");
        Name parent = in.name(table.value().schema());
        in.skipParentheses();
        if (in.accept("MATCH")) {
            in.next();
        }
        Action onDelete = Action.NONE;
        Action onUpdate = Action.NONE;
        while (in.sees("ON", "DELETE") || in.sees("ON", "UPDATE")) {
            if (in.accept("ON", "DELETE")) {
                onDelete = rule(in);
            } else if (in.accept("ON", "UPDATE")) {
                onUpdate = rule(in);
            }
        }
        keys.add(new Reference(parent, onDelete, onUpdate));
    }

    private static Action rule(Cursor in) {
        if (in.accept("CASCADE")) {
            return Action.CASCADE;
        }
        if (in.accept("SET", "NULL")) {
            return Action.SET_NULL;
        }
        in.skipAll("RESTRICT", "NO", "ACTION", "SET", "DEFAULT");
        return Action.NONE;
    }
}
