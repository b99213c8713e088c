package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.TableClause.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts what follows a table's name into {@linkplain TableClause clauses}. Every question about them starts from these. */
final class ClauseReader {
    private static final Set<String> VERBS = Set.of("ADD", "MODIFY", "CHANGE", "ALTER", "RENAME", "DROP");

    /** These words are reserved, so no column has one for its name without quotation marks. */
    private static final Set<String> KEY_WORDS =
            Set.of("CONSTRAINT", "PRIMARY", "UNIQUE", "INDEX", "KEY", "FULLTEXT", "SPATIAL", "FOREIGN", "CHECK");

    private final List<TableClause> clauses = new ArrayList<>();

    /** All tokens of the clause that is being read. */
    private List<Token> whole = List.of();

    private ClauseReader() {}

    static List<TableClause> read(Entry.Sql sql, Ddl.OfTable ddl) {
        Cursor in = Cursor.from(sql, ddl.table().last().end());
        return ddl instanceof Ddl.CreateTable ? ofCreate(in) : ofAlter(in);
    }

    static List<TableClause> ofCreate(Cursor in) {
        ClauseReader reader = new ClauseReader();
        if (!in.sees("(", "LIKE")) {
            reader.readList(in);
        }
        return reader.endingWithOptions(in);
    }

    /** Also for CREATE INDEX, DROP INDEX and TRUNCATE, in which only options follow the table's name. */
    static List<TableClause> ofAlter(Cursor statement) {
        Cursor in = statement.over(statement.rest());
        in.skipWait();
        ClauseReader reader = new ClauseReader();
        List<Token> options = new ArrayList<>();
        do {
            List<Token> item = in.item();
            reader.whole = item;
            if (!reader.readAlteration(in.over(item))) {
                options.addAll(item);
                if (in.sees(",")) {
                    options.add(in.peek(0));
                }
            }
        } while (in.accept(","));
        return reader.endingWithOptions(in.over(options));
    }

    private List<TableClause> endingWithOptions(Cursor in) {
        clauses.add(new TableClause(Kind.OPTIONS, null, null, false, in, List.of(), in.rest()));
        return clauses;
    }

    private void readList(Cursor list) {
        for (Cursor item : list.list()) {
            whole = item.rest();
            Cursor in = item.over(whole);
            boolean isKey = seesKey(in);
            // Nothing depends on a new column's name enough to refuse one that we cannot decode.
            String column = isKey ? null : lastPart(in).unquoted();
            add(isKey ? Kind.ADD_KEY : Kind.ADD_COLUMN, column, null, true, in);
        }
    }

    /** PERIOD and VECTOR may also be the name of a column, but then a type follows. */
    private static boolean seesKey(Cursor in) {
        return KEY_WORDS.contains(in.keyword())
                || (in.sees("PERIOD") && in.peek(1).isAny("FOR", "IF"))
                || (in.sees("VECTOR") && in.peek(1).isAny("INDEX", "KEY", "("));
    }

    /** False for a clause that is about neither a column nor a key. */
    private boolean readAlteration(Cursor in) {
        String verb = in.next().keyword();
        if (!VERBS.contains(verb) || in.atEnd() || in.sees("PARTITION") || in.sees("SYSTEM", "VERSIONING")) {
            return false;
        }
        if (seesKey(in)) {
            Kind kind = verb.equals("ADD") ? Kind.ADD_KEY : verb.equals("DROP") ? Kind.DROP_KEY : Kind.ALTER_KEY;
            add(kind, null, null, in);
            return true;
        }
        if (!in.accept("COLUMN") && verb.equals("RENAME")) {
            return false;
        }
        in.acceptCondition();
        if (verb.equals("ADD") && in.sees("(")) {
            readList(in);
        } else {
            readColumn(verb, in);
        }
        return true;
    }

    private void readColumn(String verb, Cursor in) {
        String name = in.identifier(lastPart(in));
        switch (verb) {
            case "ADD" -> add(Kind.ADD_COLUMN, name, null, in);
            case "ALTER" -> add(Kind.ALTER_COLUMN, name, null, in);
            case "DROP" -> add(Kind.DROP_COLUMN, null, name, in);
            case "MODIFY" -> add(Kind.REDEFINE_COLUMN, name, name, in);
            case "CHANGE" -> add(Kind.REDEFINE_COLUMN, in.identifier(lastPart(in)), name, in);
            default -> {
                in.expect("TO");
                add(Kind.RENAME_COLUMN, in.identifier(lastPart(in)), name, in);
            }
        }
    }

    /** MySQL 5.7 and TiDB let a column's name be qualified. */
    private static Token lastPart(Cursor in) {
        Token name = in.next();
        while (in.accept(".")) {
            name = in.next();
        }
        return name;
    }

    private void add(Kind kind, @Nullable String column, @Nullable String formerly, Cursor in) {
        add(kind, column, formerly, false, in);
    }

    private void add(Kind kind, @Nullable String column, @Nullable String formerly, boolean inList, Cursor in) {
        List<Token> tokens = in.rest();
        List<Token> head = whole.subList(0, whole.size() - tokens.size());
        clauses.add(new TableClause(kind, column, formerly, inList, in, head, tokens));
    }
}
