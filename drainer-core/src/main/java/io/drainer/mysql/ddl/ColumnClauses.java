package io.drainer.mysql.ddl;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Entry;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.table.Shape;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/** Finds the columns that a statement about a table names. It reads nothing of their definitions but lists of members. */
public final class ColumnClauses {
    /** Reserved words that stand in the place of a column's name, in a clause about something else. */
    private static final Set<String> NOT_COLUMNS = Set.of(
            "CONSTRAINT", "PRIMARY", "UNIQUE", "INDEX", "KEY", "FULLTEXT", "SPATIAL", "FOREIGN", "CHECK", "PARTITION");

    private final Cursor in;
    private final Set<String> appended = new HashSet<>();
    private final Set<String> moved = new HashSet<>();
    private final Set<String> relabelled = new HashSet<>();

    private ColumnClauses(Entry.Sql sql, Name table) {
        this.in = new Cursor(sql);
        while (!in.previous().equals(table.last())) {
            in.next();
        }
    }

    /**
     * The shape that a CREATE TABLE spells out; none for one with LIKE. Members that are not written as the catalog prints
     * them make it differ from the real table's, so that only an agreement proves anything.
     */
    public static Shape declared(Entry.Sql sql, Ddl.CreateTable create) {
        ColumnClauses clauses = new ColumnClauses(sql, create.table());
        return create.like() == null && clauses.in.accept("(") ? new Shape(clauses.list()) : Shape.NONE;
    }

    public static ColumnChanges changed(Entry.Sql sql, Ddl.ChangeTable change) {
        if (change.change() != Ddl.Change.ALTER) {
            return ColumnChanges.NONE;
        }
        ColumnClauses clauses = new ColumnClauses(sql, change.table());
        do {
            clauses.clause();
            clauses.skipItem();
        } while (clauses.in.accept(","));
        return new ColumnChanges(clauses.appended, clauses.moved, clauses.relabelled);
    }

    private void clause() {
        if (in.accept("RENAME", "COLUMN")) {
            String from = key(name());
            in.expect("TO");
            renamed(from, key(name()));
        } else if (acceptVerb("DROP")) {
            moved.add(key(name()));
        } else if (acceptVerb("ADD")) {
            if (in.accept("(")) {
                list().forEach(column -> appended.add(key(column.name())));
            } else {
                String name = key(name());
                (skipItem() ? moved : appended).add(name);
            }
        } else if (acceptVerb("CHANGE")) {
            renamed(key(name()), redefined());
        } else if (acceptVerb("MODIFY")) {
            var unused = redefined();
        }
    }

    /** Whether the clause begins with this word, and is about a column. */
    private boolean acceptVerb(String verb) {
        if (!in.accept(verb) || NOT_COLUMNS.contains(in.keyword())) {
            return false;
        }
        in.accept("COLUMN");
        in.accept("IF", "EXISTS");
        in.accept("IF", "NOT", "EXISTS");
        return true;
    }

    private void renamed(String from, String to) {
        if (!from.equals(to)) {
            moved.addAll(List.of(from, to));
        }
    }

    private String redefined() {
        Shape.Slot column = column();
        String name = key(column.name());
        if (!column.members().isEmpty()) {
            relabelled.add(name);
        }
        if (skipItem()) {
            moved.add(name);
        }
        return name;
    }

    /** The columns up to the closing parenthesis. */
    private List<Shape.Slot> list() {
        List<Shape.Slot> columns = new ArrayList<>();
        do {
            if (!NOT_COLUMNS.contains(in.keyword())) {
                columns.add(column());
            }
            skipItem();
        } while (in.accept(","));
        in.expect(")");
        return columns;
    }

    private Shape.Slot column() {
        String name = name();
        String type = in.keyword();
        if (!in.accept("ENUM", "(") && !in.accept("SET", "(")) {
            return new Shape.Slot(name, "");
        }
        StringJoiner members = new StringJoiner("", type.toLowerCase(Locale.ROOT) + "(", ")");
        while (!in.atEnd() && !in.accept(")")) {
            members.add(in.written(in.next()));
        }
        return new Shape.Slot(name, members.toString());
    }

    private String name() {
        String name = in.identifier(in.next());
        while (in.accept(".")) {
            name = in.identifier(in.next());
        }
        return name;
    }

    /** Goes to the end of a clause or of an item in a list, and tells whether it ends in FIRST or AFTER. */
    @CanIgnoreReturnValue
    private boolean skipItem() {
        boolean placed = false;
        while (!in.atEnd() && !in.sees(",") && !in.sees(")")) {
            placed |= in.sees("FIRST") || in.sees("AFTER");
            if (in.sees("(")) {
                in.skipParentheses();
            } else {
                in.next();
            }
        }
        return placed;
    }

    private static String key(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
