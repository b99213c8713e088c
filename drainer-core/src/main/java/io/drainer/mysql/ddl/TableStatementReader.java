package io.drainer.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.Change;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.TableClauses;
import io.drainer.model.statement.Token;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads statements about tables, from after their first words. Names are found by the reserved words before them, which
 * cannot occur bare in any other role.
 */
final class TableStatementReader {
    private final Cursor in;
    private final List<Name> parents = new ArrayList<>();

    TableStatementReader(Cursor in) {
        this.in = in;
    }

    Ddl create() {
        Token keyword = in.previous();
        boolean conditional = in.accept("IF", "NOT", "EXISTS");
        Name table = in.name();
        if (in.accept("LIKE") || in.accept("(", "LIKE")) {
            Name like = in.name();
            in.skipRest();
            return new Ddl.CreateTable(
                    keyword, conditional, table, like, List.of(), null, false, List.of(), TableClauses.NONE);
        }
        Token columnsEnd = null;
        boolean ownCharacterSet = false;
        List<Token> startTransaction = List.of();
        while (in.hasMore()) {
            if (in.sees("SELECT") || in.sees("TABLE") || in.sees("VALUES", "ROW")) {
                return new Ddl.Write(table.value());
            }
            if (in.depth() == 0 && in.sees("START", "TRANSACTION")) {
                startTransaction = List.of(in.next(), in.next());
            } else if (in.depth() == 0 && in.acceptAny("CHARSET", "CHARACTER", "CHAR", "COLLATE")) {
                ownCharacterSet = true;
            } else if (!acceptParent(table)) {
                boolean closesColumns = columnsEnd == null && in.depth() == 1 && in.sees(")");
                Token token = in.next();
                columnsEnd = closesColumns ? token : columnsEnd;
            }
        }
        return new Ddl.CreateTable(
                keyword,
                conditional,
                table,
                null,
                parents,
                columnsEnd,
                ownCharacterSet,
                startTransaction,
                TableClauses.NONE);
    }

    Ddl alter() {
        Name table = in.name();
        Change change = Change.ALTER;
        Name newName = null;
        Name partner = null;
        ColumnNames columns = new ColumnNames();
        boolean clauseStart = true;
        while (in.hasMore()) {
            if (clauseStart) {
                change = requireNonNullElse(specialChange(), change);
            }
            clauseStart = in.depth() == 0 && in.sees(",");
            if (in.accept("RENAME", "COLUMN")) {
                String from = column();
                in.expect("TO");
                columns.renamed(from, column());
            } else if (in.accept("CHANGE")) {
                in.accept("COLUMN");
                in.accept("IF", "EXISTS");
                columns.renamed(column(), column());
            } else if (in.accept("DROP")) {
                in.accept("COLUMN");
                in.accept("IF", "EXISTS");
                columns.vacated.add(column());
            } else if (in.accept("RENAME")) {
                if (!in.acceptAny("INDEX", "KEY")) {
                    in.acceptAny("TO", "AS", "=");
                    newName = in.name();
                }
            } else if (in.accept("WITH", "TABLE")) {
                partner = in.name();
            } else if (!acceptParent(table)) {
                in.next();
            }
        }
        return new Ddl.ChangeTable(change, table, newName, partner, parents, columns.reused(), TableClauses.NONE);
    }

    Ddl index(Ddl.Verb verb) {
        in.skipPast("ON");
        return simple(verb == Ddl.Verb.CREATE ? Change.CREATE_INDEX : Change.DROP_INDEX);
    }

    Ddl truncate() {
        in.accept("TABLE");
        return simple(Change.TRUNCATE);
    }

    Ddl rename() {
        if (!in.acceptAny("TABLE", "TABLES")) {
            return new Ddl.Unknown();
        }
        List<Ddl.Move> moves = new ArrayList<>();
        do {
            Name from = in.name();
            in.expect("TO");
            moves.add(new Ddl.Move(from, in.name()));
        } while (in.accept(","));
        in.skipRest();
        return new Ddl.Rename(moves);
    }

    private Ddl simple(Change change) {
        Name table = in.name();
        in.skipRest();
        return new Ddl.ChangeTable(change, table, null, null, List.of(), false, TableClauses.NONE);
    }

    private @Nullable Change specialChange() {
        boolean partition = in.keyword(in.peek(1)).equals("PARTITION");
        return switch (in.keyword()) {
            case "ADD" -> partition ? Change.ADD_PARTITION : null;
            case "DROP" -> partition ? Change.DROP_PARTITION : null;
            case "TRUNCATE" -> partition ? Change.TRUNCATE_PARTITION : null;
            case "DISCARD", "IMPORT" -> Change.REPLACE_FILES;
            default -> null;
        };
    }

    /** An unqualified parent is in the child's database, not in the default one. */
    private boolean acceptParent(Name child) {
        if (!in.accept("REFERENCES")) {
            return false;
        }
        parents.add(in.name(child.value().schema()));
        return true;
    }

    /** The next token as a column's name. After DROP it may be a keyword, which at worst costs a needless checksum. */
    private String column() {
        String name = in.identifier(in.next());
        while (in.accept(".")) {
            name = in.identifier(in.next());
        }
        return name.toLowerCase(Locale.ROOT);
    }

    /** The names that one ALTER frees and those that it renames columns to. */
    private static final class ColumnNames {
        final Set<String> vacated = new HashSet<>();
        final Set<String> taken = new HashSet<>();

        void renamed(String from, String to) {
            if (!from.equals(to)) {
                vacated.add(from);
                taken.add(to);
            }
        }

        boolean reused() {
            return !Collections.disjoint(vacated, taken);
        }
    }
}
