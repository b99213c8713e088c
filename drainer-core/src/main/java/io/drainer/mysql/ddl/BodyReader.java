package io.drainer.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Mention;
import io.drainer.model.statement.Mention.Role;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the tables and routines that a body mentions. A two-part name outside a table's place is a column. */
public final class BodyReader {
    private static final int MAX_DEPTH = 1000;

    private static final Set<String> FUNCTIONS_WITH_FROM = words("EXTRACT TRIM SUBSTRING SUBSTR MID");
    private static final Set<String> ENDS_TABLE_LIST = words(
            "; WHERE GROUP HAVING ORDER LIMIT WINDOW UNION EXCEPT INTERSECT SET SELECT VALUES INTO WITH DUPLICATE");
    private static final Set<String> BEFORE_TABLE =
            words("LOW_PRIORITY HIGH_PRIORITY DELAYED IGNORE INTO IF NOT EXISTS");
    private static final Set<String> NOT_A_TABLE = words("SELECT WITH VALUES TABLE LATERAL DUAL JSON_TABLE");
    private static final Set<String> NOT_AN_ALIAS = Sets.union(
            ENDS_TABLE_LIST,
            words("JOIN INNER CROSS LEFT RIGHT NATURAL STRAIGHT_JOIN ON USING USE FORCE IGNORE FOR LOCK"));

    /** What is known inside one pair of parentheses. */
    private static final class Level {
        boolean functionArguments;
        boolean inTableList;
        boolean inWith;
    }

    private final Cursor in;
    private final Deque<Level> outer = new ArrayDeque<>();
    private final List<Mention> mentions = new ArrayList<>();
    private final Set<String> commonTableExpressions = new HashSet<>();
    private Level scope = new Level();
    private boolean tableNext;

    private BodyReader(Cursor in) {
        this.in = in;
    }

    /** Finds them by the clauses that they stand in. SQL inside strings is not seen. */
    public static List<Mention> mentions(Entry.Sql sql, Ddl.Define definition) {
        return new BodyReader(Cursor.from(sql, definition.bodyStart())).read();
    }

    /** For a body without its head, as a catalog holds that of a trigger. */
    public static List<Mention> mentions(Entry.Sql body) {
        return new BodyReader(new Cursor(body)).read();
    }

    private List<Mention> read() {
        while (!in.atEnd()) {
            step();
        }
        return mentions;
    }

    private void step() {
        String before = in.previous().keyword();
        String word = in.keyword();
        if (tableNext && BEFORE_TABLE.contains(word)) {
            in.next();
        } else if (tableNext && in.peek(0).isName() && !NOT_A_TABLE.contains(word)) {
            tableNext = false;
            table();
        } else if (in.acceptSequenceCall()) {
            if (in.previous().is("(")) {
                var unused = open(before);
            }
            mentions.add(new Mention(Role.ALIASED_TABLE, tableName()));
        } else if (seesQualifiedName()) {
            qualified(before);
        } else {
            if (scope.inWith && in.peek(0).isName() && in.previous().isAny("WITH", "RECURSIVE", ",")) {
                commonTableExpressions.add(in.identifier(in.peek(0)));
            }
            in.next();
            tableNext = leadsToTable(before, word);
        }
    }

    private boolean leadsToTable(String before, String word) {
        if (ENDS_TABLE_LIST.contains(word)) {
            scope.inTableList = false;
            scope.inWith = word.equals("WITH");
            return false;
        }
        return switch (word) {
            case "(" -> open(before);
            case ")" -> {
                scope = requireNonNullElse(outer.poll(), scope);
                yield false;
            }
            case "FROM" -> !scope.functionArguments && startTableList();
            case "UPDATE" -> !Set.of("KEY", "FOR", "ON").contains(before) && startTableList();
            case "TABLE", "TABLES", "VIEW" -> startTableList();
            case "JOIN", "STRAIGHT_JOIN", "," -> scope.inTableList && !before.equals("FOR");
            case "INSERT", "REPLACE", "TRUNCATE", "REFERENCES" -> !in.sees("(");
            default -> false;
        };
    }

    private boolean startTableList() {
        scope.inTableList = true;
        return true;
    }

    private boolean open(String before) {
        if (outer.size() == MAX_DEPTH) {
            throw in.unreadable("its parentheses are nested more than " + MAX_DEPTH + " deep");
        }
        outer.push(scope);
        scope = new Level();
        scope.functionArguments = FUNCTIONS_WITH_FROM.contains(before);
        scope.inTableList = tableNext;
        return tableNext;
    }

    private boolean seesQualifiedName() {
        return in.peek(0).isName() && in.peek(1).is(".") && in.peek(2).isName();
    }

    private void table() {
        Name name = tableName();
        if (!name.isQualified() && commonTableExpressions.contains(name.value().table())) {
            return;
        }
        // An alias cannot be put before PARTITION, so the name is left without one there.
        boolean aliased = in.peek(0).isName() && !NOT_AN_ALIAS.contains(in.keyword());
        mentions.add(new Mention(aliased ? Role.ALIASED_TABLE : Role.TABLE, name));
    }

    private Name tableName() {
        if (seesQualifiedName()) {
            return in.name();
        }
        Token token = in.next();
        return new Name(new TableName("", in.identifier(token)), List.of(token));
    }

    private void qualified(String before) {
        Name name = in.name();
        if (in.accept(".")) {
            in.next();
            mentions.add(new Mention(Role.COLUMN_OWNER, name));
        } else if (in.sees("(") || before.equals("CALL")) {
            mentions.add(new Mention(Role.ROUTINE, name));
        }
    }

    private static Set<String> words(String list) {
        return ImmutableSet.copyOf(Splitter.on(' ').split(list));
    }
}
