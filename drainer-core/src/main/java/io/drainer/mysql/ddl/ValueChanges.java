package io.drainer.mysql.ddl;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.drainer.model.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Tells whether an ALTER TABLE can lose what rows hold, without the server refusing it. */
public final class ValueChanges {
    /** What DROP can name and leave all values, and the cascades that change them, as they were. */
    private static final Set<String> HOLD_NO_VALUES = Set.of("INDEX", "KEY", "PRIMARY", "CHECK", "DEFAULT");

    private static final Set<String> ENGINES_THAT_LOSE_ROWS =
            Set.of("BLACKHOLE", "FEDERATED", "MERGE", "MRG_MYISAM", "MEMORY", "HEAP");

    private final Cursor in;
    private final Map<String, String> newTypes = new HashMap<>();
    private boolean removes;
    private boolean converts;

    private ValueChanges(Entry.Sql sql) {
        in = new Cursor(sql);
        while (in.hasMore()) {
            clause();
        }
    }

    /**
     * True if it drops or renames a column, drops a foreign key, makes a column generated, picks an engine that keeps no rows, or gives a column a type that rounds its values. A strict
     * server refuses to cut a value, but rounds in silence.
     *
     * @param declarations gives a column's present type, such as {@code decimal(9,2)}
     */
    public static boolean mayLose(Entry.Sql alter, UnaryOperator<String> declarations) {
        ValueChanges changes = new ValueChanges(alter);
        boolean strict = SqlMode.names(alter.session().getOrDefault(LexerMode.SQL_MODE, "0")).stream()
                .anyMatch(mode -> mode.startsWith("STRICT_"));
        return changes.removes
                || (!strict && (changes.converts || !changes.newTypes.isEmpty()))
                || changes.newTypes.entrySet().stream()
                        .anyMatch(column ->
                                !Type.of(column.getValue()).holds(Type.of(declarations.apply(column.getKey()))));
    }

    private void clause() {
        if (in.accept("DROP")) {
            removes |= !HOLD_NO_VALUES.contains(in.keyword());
        } else if (in.accept("RENAME", "COLUMN")) {
            removes = true;
        } else if (in.accept("CONVERT", "TO")) {
            converts = true;
        } else if (in.accept("ENGINE")) {
            in.accept("=");
            removes |= !in.atEnd()
                    && ENGINES_THAT_LOSE_ROWS.contains(CharMatcher.anyOf("'\"`")
                            .trimFrom(in.written(in.peek(0)))
                            .toUpperCase(Locale.ROOT));
        } else if (in.accept("CHANGE")) {
            in.accept("COLUMN");
            String from = in.identifier(in.next());
            removes |= !from.equalsIgnoreCase(in.identifier(in.next()));
            redefine(from);
        } else if (in.sees("MODIFY") && in.peek(1).isName() && in.peek(2).isName()) {
            in.next();
            in.accept("COLUMN");
            redefine(in.identifier(in.next()));
        } else {
            in.next();
        }
    }

    private void redefine(String column) {
        newTypes.put(column, type());
        while (in.hasMore() && !(in.depth() == 0 && in.sees(","))) {
            removes |= in.sees("AS", "(");
            in.next();
        }
    }

    private String type() {
        StringBuilder type = new StringBuilder(in.keyword(in.next()));
        if (in.sees("(")) {
            do {
                type.append(in.written(in.next()));
            } while (in.depth() > 0 && !in.atEnd());
        }
        return type.toString();
    }

    /** @param fraction how many digits it keeps after the point */
    private record Type(String family, int fraction) {
        static Type of(String declaration) {
            List<String> words =
                    Splitter.on(CharMatcher.anyOf("(,) ")).splitToList(declaration.toUpperCase(Locale.ROOT));
            List<Integer> sizes =
                    words.stream().map(Ints::tryParse).filter(Objects::nonNull).toList();
            String name = words.get(0);
            return switch (name) {
                case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT", "BOOL", "BOOLEAN" ->
                    new Type("DECIMAL", 0);
                case "DECIMAL", "DEC", "NUMERIC", "FIXED" -> new Type("DECIMAL", sizes.size() > 1 ? sizes.get(1) : 0);
                case "FLOAT", "DOUBLE" -> new Type(name, sizes.size() > 1 ? sizes.get(1) : Integer.MAX_VALUE);
                case "TIME", "DATETIME", "TIMESTAMP" -> new Type(name, sizes.isEmpty() ? 0 : sizes.get(0));
                case "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT" -> new Type("TEXT", 0);
                case "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB" -> new Type("BLOB", 0);
                default -> new Type(name, 0);
            };
        }

        boolean holds(Type old) {
            return family.equals(old.family) && fraction >= old.fraction;
        }
    }
}
