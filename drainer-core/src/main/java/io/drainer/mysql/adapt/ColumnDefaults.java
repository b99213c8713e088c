package io.drainer.mysql.adapt;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The defaults of columns, and ON UPDATE. A default fills the rows that a table has, so one that cannot be kept stops. */
record ColumnDefaults(Draft draft, ColumnSpec column) {
    static void restate(Draft draft) {
        draft.columns().forEach(column -> new ColumnDefaults(draft, column).restate());
    }

    /**
     * MySQL adds no column with a default such as UUID() while it writes a binlog, but gives that default to a column that is
     * there. So these are the two statements that take the place of such a one; none for any other.
     */
    static List<Entry.Sql> inTwoSteps(Draft draft) {
        if (!draft.leavesMariaDb()
                || !draft.downstream().has(Trait.DATA_DICTIONARY)
                || !(draft.ddl() instanceof Ddl.ChangeTable change)
                || change.clauses().unrepeatableDefault() == null) {
            return List.of();
        }
        List<String> later = new ArrayList<>();
        for (ColumnSpec column : draft.columns()) {
            List<Token> value = column.defaultValue();
            if (column.clause().kind() == Kind.ADD_COLUMN && Words.match(value, 0, "(")) {
                draft.remove(column.attribute("DEFAULT"));
                later.add("ALTER %s SET DEFAULT %s".formatted(SqlText.quote(column.name()), draft.moved(value)));
            }
        }
        Name table = requireNonNullElse(change.newName(), change.table());
        String second = "ALTER TABLE " + SqlText.quote(table.value()) + " " + String.join(", ", later);
        return List.of(
                draft.result().statement(),
                new SqlEditor(draft.sql())
                        .replace(0, draft.sql().text().bytes().length, second)
                        .result());
    }

    /** Whether it is a string, a number or NULL, in any spelling. */
    static boolean isLiteral(List<Token> value) {
        if (value.stream().anyMatch(token -> token.type() == Token.Type.STRING)) {
            return value.stream().skip(1).allMatch(token -> token.type() == Token.Type.STRING)
                    && value.get(0).type() != Token.Type.SYMBOL;
        }
        return Words.text(value)
                .matches("(?i)NULL|TRUE|FALSE|(_\\w+ )?0[xb]\\p{XDigit}+|[-+]? ?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?");
    }

    private void restate() {
        List<Token> value = column.defaultValue();
        if (draft.entersMariaDb()) {
            enterMariaDb();
        } else if (!value.isEmpty()
                && (draft.leavesMariaDb()
                        || (draft.loses(Trait.EXPRESSION_DEFAULTS)
                                && value.get(0).is("(")))) {
            restateForMySql(value);
        }
        List<Token> onUpdate = column.attribute("ON", "UPDATE");
        if (draft.leavesMariaDb() && !onUpdate.isEmpty()) {
            List<Token> time = onUpdate.subList(2, onUpdate.size());
            if (isPresentTime(time)) {
                draft.replace(time, presentTime());
            }
        }
    }

    private void enterMariaDb() {
        if (!column.has("DEFAULT")
                && column.typeName().equals("JSON")
                && column.has("NOT", "NULL")
                && !column.clause().isGenerated()
                && column.clause().kind() == Kind.ADD_COLUMN
                && draft.ddl() instanceof Ddl.ChangeTable) {
            // This is what MySQL gives the rows that the table has. MariaDB would give them an empty text.
            draft.insertAfter(Words.last(column.type()), "DEFAULT 'null'");
        }
    }

    private void restateForMySql(List<Token> value) {
        List<Token> bare = Words.unwrapped(value);
        if (usesSequence(bare)) {
            draft.stopUntilByHand(
                    "takes the default of %s from a sequence, which %s lacks".formatted(column.name(), draft.server()),
                    "without that default");
        } else if (isPresentTime(bare)) {
            draft.replace(value, presentTime());
        } else if (isLiteral(bare) && (!column.isLarge() || bare.get(0).is("NULL"))) {
            draft.remove(value.stream().filter(token -> !bare.contains(token)).toList());
        } else if (!draft.downstream().has(Trait.EXPRESSION_DEFAULTS)) {
            draft.stopUntilByHand(
                    "gives the %s column %s the DEFAULT %s, which %s does not allow"
                            .formatted(column.typeName(), column.name(), Words.text(value), draft.server()),
                    "without that default, and give the rows that it has their values");
        } else if (bare.size() == value.size()) {
            List<Token> attribute = column.attribute("DEFAULT");
            draft.replace(attribute.get(0), "DEFAULT (");
            draft.insertAfter(Words.last(value), ")");
        }
    }

    private static boolean usesSequence(List<Token> expression) {
        return IntStream.range(0, expression.size())
                .anyMatch(at -> Words.match(expression, at, "VALUE", "FOR")
                        || (expression.get(at).isAny("NEXTVAL", "LASTVAL") && Words.match(expression, at + 1, "(")));
    }

    /** Whether it fills all digits of the column with the present time. MariaDB takes a bare call to mean that. */
    private boolean isPresentTime(List<Token> expression) {
        if (!column.type().get(0).isAny("TIMESTAMP", "DATETIME")
                || !Words.at(expression, 0).isAny("CURRENT_TIMESTAMP", "NOW", "LOCALTIME", "LOCALTIMESTAMP")
                || (expression.size() > 1 && Words.endOfTerm(expression, 1) != expression.size())) {
            return false;
        }
        int digits = column.size(0).orElse(0);
        Integer given = Ints.tryParse(Words.at(expression, 2).text());
        return given == null
                ? draft.leavesMariaDb() || digits == 0
                : given == digits || (draft.leavesMariaDb() && given > digits);
    }

    private String presentTime() {
        return "CURRENT_TIMESTAMP"
                + column.size(0).map(digits -> "(" + digits + ")").orElse("");
    }
}
