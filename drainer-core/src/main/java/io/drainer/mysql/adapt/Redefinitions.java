package io.drainer.mysql.adapt;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;

/**
 * Changes to one trait of a column, for which the downstream has no short form. They become a CHANGE that repeats the
 * column's definition as the downstream prints it.
 */
record Redefinitions(Draft draft, TableClause clause, String name) {
    static void restate(Draft draft) {
        for (TableClause clause : draft.clauses()) {
            if (clause.kind() == Kind.RENAME_COLUMN && draft.loses(Trait.RENAME_COLUMN)) {
                new Redefinitions(draft, clause, requireNonNull(clause.formerly())).redefine("", "");
            } else if (clause.kind() == Kind.ALTER_COLUMN) {
                new Redefinitions(draft, clause, requireNonNull(clause.column())).restateAlteration();
            }
        }
    }

    private void restateAlteration() {
        boolean hides = clause.has("SET", "INVISIBLE");
        if (hides || clause.has("SET", "VISIBLE")) {
            if (draft.loses(Trait.INVISIBLE_COLUMNS)) {
                draft.remove(clause);
                if (hides) {
                    draft.warn("loses INVISIBLE of the column %s, which %s lacks".formatted(name, draft.server()));
                }
            } else if (draft.entersMariaDb()) {
                redefine("INVISIBLE", hides ? "INVISIBLE" : "");
            }
        } else if (clause.setsDefault() && (draft.leavesMariaDb() || draft.loses(Trait.EXPRESSION_DEFAULTS))) {
            List<Token> value = clause.tokens().subList(2, clause.tokens().size());
            if (!ColumnDefaults.isLiteral(value)
                    || draft.table().column(name).filter(ColumnSpec::isLarge).isPresent()) {
                redefine("DEFAULT", "DEFAULT " + draft.moved(value));
            }
        }
    }

    /** A column that is not there is left for the downstream to complain of. */
    private void redefine(String oldAttribute, String newAttribute) {
        ColumnSpec column = draft.table().column(name).orElse(null);
        if (column == null) {
            return;
        }
        List<Token> kept = new ArrayList<>(column.clause().tokens());
        if (!oldAttribute.isEmpty()) {
            kept.removeAll(column.attribute(oldAttribute));
        }
        requireExact(column, kept);
        // MariaDB wants a column's check last.
        int end = column.checks().isEmpty()
                ? kept.size()
                : kept.indexOf(column.checks().get(0).get(0));
        draft.replace(
                clause,
                String.join(
                        " ",
                        "CHANGE",
                        SqlText.quote(name),
                        SqlText.quote(requireNonNull(clause.column())),
                        draft.borrowed(kept.subList(0, end)),
                        newAttribute,
                        draft.borrowed(kept.subList(end, kept.size()))));
    }

    private void requireExact(ColumnSpec column, List<Token> kept) {
        List<Token> literals = kept.stream()
                .filter(token -> token.type() == Token.Type.STRING
                        && !column.attribute("COMMENT").contains(token))
                .toList();
        if (literals.stream().anyMatch(token -> CharMatcher.anyOf("?\uFFFD").matchesAnyOf(token.text()))) {
            stop("the downstream prints a question mark in that, which may stand for any character");
        } else if (Words.last(draft.clauses()).tokens().stream()
                .anyMatch(word -> word.isAny("CHARSET", "CHARACTER", "COLLATE"))) {
            stop("the table gets another character set at the same time");
        } else if (column.typeName().equals("TIMESTAMP")
                && literals.stream().anyMatch(time -> !time.unquoted().startsWith("0000"))) {
            // The downstream has printed the default in UTC. No other clause may then depend on the statement's zone.
            if (draft.clauses().stream().allMatch(each -> each.kind() == clause.kind() || holdsNoTime(each))
                    && !clause.setsDefault()) {
                draft.runInUtc();
            } else {
                stop("its default is a time that the statement would read in another zone");
            }
        }
    }

    private static boolean holdsNoTime(TableClause clause) {
        return clause.kind() == Kind.OPTIONS
                ? !clause.has("(")
                : clause.tokens().isEmpty();
    }

    private void stop(String reason) {
        draft.stopUntilByHand(
                "must repeat the definition of %s for %s, and %s".formatted(name, draft.server(), reason),
                "with CHANGE COLUMN");
    }
}
