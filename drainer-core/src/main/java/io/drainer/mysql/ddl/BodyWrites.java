package io.drainer.mysql.ddl;

import io.drainer.checkpoint.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the body of an event or a routine changes, as far as its text tells. Tables that it only reads are left out.
 *
 * @param procedures those that it calls
 * @param functions every name that stands before a parenthesis, and so may be a stored function's
 * @param dynamic whether it runs statements that it builds as strings
 */
public record BodyWrites(Set<TableName> tables, Set<TableName> procedures, Set<TableName> functions, boolean dynamic) {
    /** Names without a database are those of {@code database}. */
    public static BodyWrites of(String body, String database, String sqlMode) {
        return new Reader(new Cursor(Statements.printed(body, database, sqlMode))).read();
    }

    private static final class Reader {
        private final Cursor in;
        private final Set<TableName> tables = new HashSet<>();
        private final Set<TableName> procedures = new HashSet<>();
        private final Set<TableName> functions = new HashSet<>();
        private boolean dynamic;

        Reader(Cursor in) {
            this.in = in;
        }

        BodyWrites read() {
            while (!in.atEnd()) {

                boolean isFunction = in.peek(1).is("(");
                if (!in.previous().isAny("KEY", "FOR", "ON") && in.accept("UPDATE")) {
                    update();
                } else if (!in.previous().is("ON") && in.accept("DELETE")) {
                    delete();
                } else if ((!isFunction && in.acceptAny("INSERT", "REPLACE", "TRUNCATE"))
                        || in.accept("ALTER", "TABLE")) {
                    in.skipAll("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO", "TABLE");
                    addName(tables);
                } else if (in.accept("DROP", "TABLE") || in.accept("RENAME", "TABLE")) {
                    in.accept("IF", "EXISTS");
                    do {
                        addName(tables);
                    } while (in.acceptAny(",", "TO"));
                } else if (in.accept("CALL")) {
                    addName(procedures);
                } else {
                    dynamic |= in.sees("PREPARE");
                    pass();
                }
            }
            return new BodyWrites(tables, procedures, functions, dynamic);
        }

        /** In a join, only the tables of the assigned columns are written. A bare column may be of any. */
        private void update() {
            in.skipAll("LOW_PRIORITY", "IGNORE");
            int depth = in.depth();
            Map<String, TableName> joined = tablesUpTo("SET");
            while (in.acceptAny("SET", ",")) {
                List<String> column = path();
                TableName owner = column.size() < 2 ? null : joined.get(column.get(column.size() - 2));
                tables.addAll(owner == null ? joined.values() : List.of(owner));
                while (!endsStatement() && !(in.depth() == depth && in.peek(0).isAny(",", "ORDER"))) {
                    pass();
                }
            }
        }

        /** The tables to delete from come first, and may be aliases of a join that follows FROM or USING. */
        private void delete() {
            in.skipAll("LOW_PRIORITY", "QUICK", "IGNORE", "FROM");
            List<TableName> named = new ArrayList<>();
            do {
                addName(named);
            } while (in.accept(","));
            Map<String, TableName> joined = in.acceptAny("FROM", "USING") ? tablesUpTo("WHERE") : Map.of();
            named.forEach(name -> tables.add(joined.getOrDefault(name.table(), name)));
        }

        /** The tables of a join, each by its alias or else by its name. */
        private Map<String, TableName> tablesUpTo(String end) {
            Map<String, TableName> joined = new HashMap<>();
            int depth = in.depth();
            boolean tableNext = true;
            while (!endsStatement() && !(in.depth() == depth && in.sees(end))) {
                if (tableNext && in.peek(0).isName() && !in.sees("SELECT")) {
                    TableName table = table(path());
                    in.accept("AS");
                    joined.put(table.table(), table);
                    // A keyword that is taken for an alias does no harm, since no column is qualified by it.
                    if (in.peek(0).isName()) {
                        joined.put(in.identifier(in.peek(0)), table);
                    }
                    tableNext = false;
                } else {
                    tableNext = in.peek(0).isAny("JOIN", "STRAIGHT_JOIN")
                            || (in.sees(",") && in.depth() == depth)
                            || (in.sees("(") && tableNext);
                    pass();
                }
            }
            return joined;
        }

        private boolean endsStatement() {
            return in.atEnd() || in.sees(";");
        }

        private void addName(Collection<TableName> names) {
            List<String> name = path();
            if (!name.isEmpty()) {
                names.add(table(name));
            }
        }

        /** Goes over a token or a name, and notes a function. */
        private void pass() {
            List<String> name = path();
            if (name.isEmpty()) {
                in.next();
            } else if (in.sees("(")) {
                functions.add(table(name));
            }
        }

        /** The parts of a name that dots join; none if no name comes next. */
        private List<String> path() {
            List<String> parts = new ArrayList<>();
            do {
                if (in.peek(0).isName()) {
                    parts.add(in.identifier(in.next()));
                } else if (!parts.isEmpty()) {
                    in.accept("*");
                }
            } while (!parts.isEmpty() && in.accept("."));
            return parts;
        }

        private TableName table(List<String> name) {
            return name.size() == 1
                    ? new TableName(in.defaultDatabase(), name.get(0))
                    : new TableName(name.get(0), name.get(1));
        }
    }
}
