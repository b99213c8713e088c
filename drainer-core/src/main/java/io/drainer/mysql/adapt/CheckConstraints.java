package io.drainer.mysql.adapt;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.KeyDefinition;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * CHECK constraints, and DROP CONSTRAINT. Between the families every check becomes one of the table, with a {@linkplain
 * CheckNames name}, and what the upstream did to checks without saying so is spelt out.
 */
final class CheckConstraints {
    /** MariaDB has no NOT ENFORCED. Behind these words a condition refuses no row, and is there to be enforced again. */
    private static final String UNENFORCED = "1 OR ";

    private final Draft draft;
    private final Ddl.OfTable ddl;
    private final boolean kept;
    private final String dropCheck;
    private final Set<String> dropped = new HashSet<>();

    private CheckConstraints(Draft draft, Ddl.OfTable ddl) {
        this.draft = draft;
        this.ddl = ddl;
        Session downstream = draft.downstream();
        this.kept = downstream.has(Trait.ENFORCED_CHECKS) || downstream.has(Trait.UNENFORCED_CHECKS);
        this.dropCheck = draft.entersMariaDb() ? "DROP CONSTRAINT " : "DROP CHECK ";
    }

    static void restate(Draft draft) {
        if (draft.ddl() instanceof Ddl.OfTable ddl && (draft.changesFamily() || draft.loses(Trait.ENFORCED_CHECKS))) {
            new CheckConstraints(draft, ddl).restate();
        }
    }

    private void restate() {
        for (TableClause clause : draft.clauses()) {
            if (clause.kind() == Kind.DROP_KEY && clause.words().acceptAny("CHECK", "CONSTRAINT")) {
                drop(clause, Words.at(clause.tokens(), 1).unquoted());
            } else if (clause.kind() == Kind.ALTER_KEY && clause.words().acceptAny("CHECK", "CONSTRAINT")) {
                setEnforced(clause, Words.at(clause.tokens(), 1).unquoted());
            }
        }
        List<CheckClause> renamed = draft.leavesMariaDb() && kept ? dropWithColumns() : List.of();
        List<CheckClause> added = draft.clauses().stream()
                .flatMap(clause -> checksIn(clause).stream())
                .map(CheckClause::of)
                .toList();
        if (added.isEmpty() && renamed.isEmpty()) {
            return;
        }
        CheckNames names = new CheckNames(draft, ddl.table().value(), dropped, added);
        renamed.forEach(check -> addRenamed(check, names));
        draft.clauses().forEach(clause -> checksIn(clause).forEach(tokens -> add(clause, tokens, names)));
    }

    private static List<List<Token>> checksIn(TableClause clause) {
        if (clause.kind() == Kind.ADD_KEY) {
            return KeyDefinition.of(clause).sort() == Sort.CHECK ? List.of(clause.tokens()) : List.of();
        }
        return ColumnSpec.among(List.of(clause)).stream()
                .flatMap(column -> column.checks().stream())
                .toList();
    }

    private void drop(TableClause clause, String name) {
        Optional<CheckClause> check = CheckNames.find(draft, name);
        boolean anyKind = clause.words().sees("CONSTRAINT");
        if (check.isPresent()) {
            dropped.add(check.get().printedName());
            draft.replace(clause, dropCheck + SqlText.quote(check.get().printedName()));
        } else if (anyKind && draft.table().hasKey(name, key -> key.sort() == Sort.FOREIGN)) {
            draft.replace(clause.tokens().get(0), "FOREIGN KEY");
        } else if (anyKind && draft.table().hasKey(name, CheckConstraints::isUnique)) {
            draft.replace(clause.tokens().get(0), "INDEX");
        } else if (kept) {
            draft.replace(clause, dropCheck + SqlText.quote(name));
        } else {
            draft.remove(clause);
        }
    }

    static boolean isUnique(KeyDefinition key) {
        return key.sort() == Sort.UNIQUE || key.sort() == Sort.PRIMARY;
    }

    private void setEnforced(TableClause clause, String name) {
        CheckClause check = CheckNames.find(draft, name).orElse(null);
        if (!kept) {
            draft.remove(clause);
        } else if (check == null) {
            draft.stopUntilByHand(
                    "alters the check %s, which the downstream's table lacks".formatted(name), "if need be");
        } else {
            List<Token> condition = check.condition();
            boolean wasOff = Words.match(condition, 0, "1", "OR");
            String text = draft.borrowed(condition.subList(wasOff ? 2 : 0, condition.size()));
            draft.replace(
                    clause,
                    dropCheck + SqlText.quote(check.printedName()) + ", ADD "
                            + definition(check.printedName(), text, !clause.has("NOT")));
        }
    }

    /**
     * MariaDB drops a column's check with the column's old definition. It also renames a column within checks, which MySQL
     * refuses, so those are dropped too, and returned to be added again.
     */
    private List<CheckClause> dropWithColumns() {
        List<TableClause> changes =
                draft.clauses().stream().filter(each -> each.formerly() != null).toList();
        List<CheckClause> renamed = new ArrayList<>();
        for (CheckClause check :
                changes.isEmpty() ? List.<CheckClause>of() : draft.table().checks()) {
            boolean goes = changes.stream()
                    .anyMatch(change -> change.kind() != Kind.RENAME_COLUMN
                            && CheckNames.belongsTo(check, requireNonNull(change.formerly())));
            boolean changed =
                    check.condition().stream().anyMatch(token -> !renamed(token).equals(token));
            if ((goes || changed) && dropped.add(check.printedName())) {
                draft.alter(dropCheck + SqlText.quote(check.printedName()));
                if (!goes) {
                    renamed.add(check);
                }
            }
        }
        return renamed;
    }

    private Token renamed(Token printed) {
        return renamings()
                .filter(clause -> printed.type() == Token.Type.QUOTED_NAME
                        && printed.unquoted().equalsIgnoreCase(clause.formerly()))
                .map(clause -> SqlText.quote(requireNonNull(clause.column())))
                .map(name -> new Token(printed.type(), printed.start(), printed.end(), name, false))
                .findAny()
                .orElse(printed);
    }

    private Stream<TableClause> renamings() {
        return draft.clauses().stream().filter(clause -> clause.formerly() != null && clause.column() != null);
    }

    private void addRenamed(CheckClause check, CheckNames names) {
        String name = renamings()
                .filter(clause -> CheckNames.belongsTo(check, requireNonNull(clause.formerly())))
                .map(clause -> CheckNames.ofColumn(requireNonNull(clause.column())))
                .findAny()
                .orElse(check.printedName());
        String condition = draft.borrowed(Lists.transform(check.condition(), this::renamed));
        draft.alter("ADD " + definition(names.free(name), condition, check.enforced()));
    }

    private void add(TableClause clause, List<Token> tokens, CheckNames names) {
        CheckClause check = CheckClause.of(tokens);
        String column = clause.column();
        if (!kept) {
            draft.remove(column == null ? Words.of(clause) : tokens);
            if (check.enforced()) {
                draft.warn("loses CHECK (%s), which %s would ignore"
                        .formatted(Words.text(check.condition()), draft.server()));
            }
            return;
        }
        String wanted = column != null && draft.leavesMariaDb()
                ? CheckNames.ofColumn(column)
                : Optional.ofNullable(check.name()).orElseGet(names::madeUp);
        String definition = definition(names.free(wanted), asCondition(check.condition()), check.enforced());
        if (column == null) {
            draft.replace(tokens, definition);
        } else {
            draft.remove(tokens);
            draft.addKey(clause, definition);
        }
    }

    /** MariaDB takes any number for a truth value. MySQL wants a comparison, which these usual forms are not. */
    private String asCondition(List<Token> condition) {
        boolean isValue = (condition.size() == 1 && condition.get(0).isName())
                || (condition.get(0).is("CASE") && Words.last(condition).is("END"))
                || (condition.get(0).isAny("IF", "IFNULL", "COALESCE")
                        && Words.endOfTerm(condition, 1) == condition.size());
        return (draft.leavesMariaDb() && isValue ? "(%s) <> 0" : "%s").formatted(draft.moved(condition));
    }

    private String definition(String name, String condition, boolean enforced) {
        String form = enforced
                ? "CHECK (%s)"
                : draft.entersMariaDb() ? "CHECK (" + UNENFORCED + "(%s))" : "CHECK (%s) NOT ENFORCED";
        return "CONSTRAINT " + SqlText.quote(name) + " " + form.formatted(condition);
    }
}
