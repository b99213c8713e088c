package io.drainer.mysql.server.catalog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.SqlText;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the server computes when a row of one table is written, and which of that depends on the writing session. The text
 * of an expression is only searched for words, which errs on the side of a dependence.
 *
 * @param generated the expression of each generated column
 * @param indexes all of them, if any may hold a computed value
 * @param checked whether the table has a CHECK; known only for one that cannot roll back
 */
public record Expressions(
        TableDefinition table,
        Map<String, String> generated,
        List<Index> indexes,
        boolean partitioned,
        boolean checked) {
    /** The functions that read the zone with no TIMESTAMP, the locale, the week format or the cipher. */
    private static final Pattern READS_SESSION = Pattern.compile(
            "unix\\w*\\(|(day|month)name\\(|date_format\\(.*%[MWab]|extract\\(week |aes_..crypt\\(", Pattern.DOTALL);

    /** Whether a TIMESTAMP is NULL is the same in every zone, and soft deletes ask just that. */
    private static final Pattern NULL_TEST = Pattern.compile("(?:^|(?<=[(,]))`\\w+` is (not )?null|isnull\\(`\\w+`\\)");

    public record Index(String name, boolean unique, boolean visible, List<Part> parts) {}

    /** A column or an expression, as SQL. {@code column} is null for an expression. */
    public record Part(@Nullable String column, String sql) {
        static Part ofColumn(String column) {
            return new Part(column, SqlText.quote(column));
        }

        /** Whether it makes a multi-valued index, and so cannot stand in a query. */
        public boolean isArray() {
            return column == null && sql.endsWith(" array)");
        }

        /** MySQL escapes the text once more for information_schema, and there takes its bytes for characters. */
        static Part ofExpression(String shown) {
            String text = shown.replaceAll("\\\\(['\\\\])", "$1");
            String decoded = new String(text.getBytes(ISO_8859_1), UTF_8);
            return new Part(null, new String(decoded.getBytes(UTF_8), ISO_8859_1).equals(text) ? decoded : text);
        }
    }

    public static Expressions none(TableDefinition table) {
        return new Expressions(table, Map.of(), List.of(), false, false);
    }

    public boolean isEmpty() {
        return all().findAny().isEmpty();
    }

    /** The generated columns whose values may depend on the session. */
    public Set<String> sessionDependentColumns() {
        Set<String> found = new HashSet<>();
        // A generated column can refer only to earlier ones.
        for (ColumnDefinition column : table.columns()) {
            String expression = generated.get(column.name());
            if (expression != null && (column.type() == ColumnType.TIMESTAMP || readsSession(expression, found))) {
                found.add(column.name());
            }
        }
        return found;
    }

    /** The indexes that hold such values although the row does not: those of a virtual column, or of an expression. */
    public List<Index> sessionDependentIndexes() {
        Set<String> dependent = sessionDependentColumns();
        List<String> virtual = table.columns().stream()
                .filter(column -> column.virtual() && dependent.contains(column.name()))
                .map(ColumnDefinition::name)
                .toList();
        return indexes.stream()
                .filter(index -> index.parts().stream()
                        .anyMatch(part -> part.column() == null
                                ? readsSession(part.sql(), dependent)
                                : virtual.contains(part.column())))
                .toList();
    }

    /** Whether {@code div_precision_increment} may matter. The server reads it when it opens the table, not for each row. */
    public boolean divides() {
        return all().anyMatch(expression -> expression.contains(" / "));
    }

    /** Whether any expression may read the column. */
    public boolean mentions(String column) {
        return all().anyMatch(expression -> mentions(expression, column));
    }

    /** Whether a generated column may read another column, itself or through further generated ones. */
    public boolean reads(String column, String source) {
        Set<String> readers = new HashSet<>(Set.of(source));
        for (ColumnDefinition each : table.columns()) {
            String expression = generated.get(each.name());
            if (expression != null && readers.stream().anyMatch(name -> mentions(expression, name))) {
                readers.add(each.name());
            }
        }
        return !column.equals(source) && readers.contains(column);
    }

    private Stream<String> all() {
        return Stream.concat(
                generated.values().stream(),
                indexes.stream()
                        .flatMap(index -> index.parts().stream())
                        .filter(part -> part.column() == null)
                        .map(Part::sql));
    }

    private boolean readsSession(String expression, Set<String> dependentColumns) {
        String rest = NULL_TEST.matcher(expression).replaceAll("");
        return READS_SESSION.matcher(rest).find()
                || table.columns().stream()
                        .filter(column ->
                                column.type() == ColumnType.TIMESTAMP || dependentColumns.contains(column.name()))
                        .anyMatch(column -> mentions(rest, column.name()));
    }

    /** The server prints odd names in an expression with escapes of its own, so those count as mentioned. */
    private static boolean mentions(String expression, String column) {
        return !column.matches("\\w+") || Ascii.toLowerCase(expression).contains("`" + Ascii.toLowerCase(column) + "`");
    }
}
