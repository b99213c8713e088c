package io.drainer.mysql.adapt;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A column's definition, cut into its type and its attributes.
 *
 * @param attributes each from its first keyword on, such as {@code DEFAULT uuid()} or {@code CONSTRAINT c CHECK (...)}
 */
record ColumnSpec(TableClause clause, List<Token> type, List<List<Token>> attributes) {
    private static final Set<String> ATTRIBUTES = Set.copyOf(Splitter.on(' ')
            .splitToList(
                    "NOT NULL DEFAULT ON AUTO_INCREMENT SERIAL UNIQUE PRIMARY KEY COMMENT COLLATE CHARSET CHECK CONSTRAINT"
                            + " REFERENCES GENERATED AS VIRTUAL STORED PERSISTENT INVISIBLE VISIBLE COMPRESSED SRID REF_SYSTEM_ID"
                            + " COLUMN_FORMAT STORAGE ENGINE_ATTRIBUTE SECONDARY_ENGINE_ATTRIBUTE WITH WITHOUT FIRST AFTER"
                            + " PARTITION REMOVE"));
    private static final Pattern LARGE_TYPE =
            Pattern.compile("(TINY|MEDIUM|LONG)?(TEXT|BLOB)|LONG|JSON|GEOM\\w+|(MULTI)?(POINT|LINESTRING|POLYGON)");

    static List<ColumnSpec> among(List<TableClause> clauses) {
        return clauses.stream()
                .filter(clause -> clause.kind() == Kind.ADD_COLUMN || clause.kind() == Kind.REDEFINE_COLUMN)
                .filter(clause -> !clause.tokens().isEmpty())
                .map(ColumnSpec::of)
                .toList();
    }

    private static ColumnSpec of(TableClause clause) {
        Cursor in = clause.words();
        List<Token> type = readOn(in, in.term());
        List<List<Token>> attributes = new ArrayList<>();
        while (!in.atEnd()) {
            attributes.add(readOn(in, readStart(in)));
        }
        return new ColumnSpec(clause, type, attributes);
    }

    /** Reads as much of an attribute as could be mistaken for the start of the next. */
    private static List<Token> readStart(Cursor in) {
        List<Token> tokens = in.term();
        int terms = switch (tokens.get(0).keyword()) {
            case "NOT", "DEFAULT", "PRIMARY", "COLLATE", "CHARSET", "AFTER", "STORAGE", "COLUMN_FORMAT" -> 1;
            case "ON", "SERIAL", "GENERATED", "CHARACTER", "CHAR" -> 2;
            case "UNIQUE" -> in.sees("KEY") ? 1 : 0;
            case "CONSTRAINT" -> in.sees("CHECK") ? 1 : 2;
            case "REFERENCES", "PARTITION", "REMOVE" -> Integer.MAX_VALUE;
            default -> 0;
        };
        for (int read = 0; read < terms && !in.atEnd(); read++) {
            tokens.addAll(in.term());
        }
        return tokens;
    }

    private static List<Token> readOn(Cursor in, List<Token> tokens) {
        while (!in.atEnd()
                && (in.sees("NOT", "ENFORCED")
                        || !(ATTRIBUTES.contains(in.keyword()) || in.peek(1).is("SET")))) {
            tokens.addAll(in.term());
        }
        return tokens;
    }

    String name() {
        return requireNonNull(clause.column());
    }

    /** The first word of its type, in capitals. */
    String typeName() {
        return type.get(0).keyword();
    }

    /** A number in the parentheses after the type's name: 0 for its length or precision, and 1 for its scale. */
    Optional<Integer> size(int index) {
        return Optional.ofNullable(Ints.tryParse(Words.at(type, 2 + 2 * index).text()));
    }

    /** Whether its values are stored apart from the row, for which MySQL has neither a literal default nor a whole key. */
    boolean isLarge() {
        return LARGE_TYPE.matcher(typeName()).matches();
    }

    boolean isText() {
        return typeName().matches(".*(CHAR|CHARACTER|TEXT)|NATIONAL|LONG|VARCHAR2|CLOB");
    }

    boolean isString() {
        return isText() || typeName().matches(".*(BINARY|BLOB)");
    }

    /** The first attribute that starts with these keywords; none if there is no such. */
    List<Token> attribute(String... start) {
        return attributes.stream()
                .filter(tokens -> Words.match(tokens, 0, start))
                .findFirst()
                .orElse(List.of());
    }

    /** What follows DEFAULT; none if it has no default. */
    List<Token> defaultValue() {
        return attribute("DEFAULT").stream().skip(1).toList();
    }

    boolean has(String... start) {
        return !attribute(start).isEmpty();
    }

    boolean isPrimaryKey() {
        return has("PRIMARY") || has("KEY");
    }

    List<List<Token>> checks() {
        return attributes.stream()
                .filter(tokens -> tokens.get(0).isAny("CONSTRAINT", "CHECK"))
                .toList();
    }
}
