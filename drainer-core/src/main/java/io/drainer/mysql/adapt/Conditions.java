package io.drainer.mysql.adapt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.KeyDefinition;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.SchemaObjects;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * IF EXISTS and IF NOT EXISTS where the downstream lacks them. Its catalog answers the question: then either the words go,
 * or all that they guard. As on MariaDB, a question is about the table as it was before the statement.
 */
final class Conditions {
    /** MySQL has the words for events, and lacks the other kinds of object. */
    private static final Set<Ddl.ObjectType> OBJECTS =
            Set.of(Ddl.ObjectType.VIEW, Ddl.ObjectType.PROCEDURE, Ddl.ObjectType.FUNCTION);

    private final Draft draft;
    private final ExistingTable table;
    /** What earlier clauses of the statement have added or dropped. Of two alike, only the first acts. */
    private final Set<String> done = new HashSet<>();

    private Conditions(Draft draft) {
        this.draft = draft;
        this.table = draft.table();
    }

    static void resolve(Draft draft) {
        Conditions conditions = new Conditions(draft);
        Ddl ddl = draft.ddl();
        if (ddl instanceof Ddl.Define define && (draft.leavesMariaDb() || draft.loses(Trait.DATA_DICTIONARY))) {
            conditions.ofObject(define);
        } else if (ddl instanceof Ddl.OfTable of && draft.leavesMariaDb()) {
            if (of instanceof Ddl.ChangeTable change) {
                conditions.ofStatement(change);
            }
            conditions.ofClauses();
        }
    }

    private static List<Token> condition(List<Token> tokens) {
        List<Token> absent = Words.find(tokens, "IF", "NOT", "EXISTS");
        return absent.isEmpty() ? Words.find(tokens, "IF", "EXISTS") : absent;
    }

    private List<Token> conditionBefore(Name name) {
        return condition(draft.tokens().subList(0, draft.tokens().indexOf(name.last())));
    }

    private boolean exists(TableName name) {
        return new TableFacts(draft.downstream(), name).exists();
    }

    private void ofObject(Ddl.Define define) {
        List<Token> condition = conditionBefore(define.name());
        if (condition.isEmpty() || !OBJECTS.contains(define.type())) {
            return;
        }
        draft.remove(condition);
        TableName name = define.name().value();
        if (define.type().isTableLike()
                ? exists(name)
                : draft.downstream().has(Trait.STORED_PROGRAMS)
                        && new SchemaObjects(draft.downstream())
                                .definer(define.type(), name)
                                .isPresent()) {
            draft.cancel();
        }
    }

    private void ofStatement(Ddl.ChangeTable change) {
        List<Token> condition = conditionBefore(change.table());
        if (condition.isEmpty()) {
            return;
        }
        draft.remove(condition);
        String name = after(Words.last(condition)).unquoted();
        boolean acts = switch (change.change()) {
            case CREATE_INDEX -> !table.hasKey(name, KeyDefinition::isIndex);
            case DROP_INDEX -> table.hasKey(name, KeyDefinition::isIndex);
            default -> table.exists();
        };
        if (!acts) {
            draft.cancel();
        }
    }

    private Token after(Token token) {
        return Words.at(draft.tokens(), draft.tokens().indexOf(token) + 1);
    }

    private void ofClauses() {
        Set<Token> guarded = ofLists();
        for (TableClause clause : draft.clauses()) {
            List<Token> condition = condition(Words.of(clause));
            if (clause.kind() == Kind.OPTIONS) {
                ofPartitions(clause, condition);
                continue;
            }
            draft.remove(condition);
            boolean first = done.add(subject(clause, condition));
            if (!condition.isEmpty() || guarded.contains(Words.of(clause).get(0))) {
                if (!first || !acts(clause, condition)) {
                    draft.remove(clause);
                    keepKeyOf(clause);
                }
            }
        }
    }

    /** Makes {@code ADD IF NOT EXISTS (a, b)} into one clause for each column, and returns the tokens that it guards. */
    private Set<Token> ofLists() {
        Set<Token> guarded = new HashSet<>();
        List<Token> tokens = draft.tokens();
        for (int at = 1; at < tokens.size() && draft.ddl() instanceof Ddl.ChangeTable; at++) {
            if (tokens.get(at - 1).isAny("ADD", "COLUMN") && Words.match(tokens, at, "IF", "NOT", "EXISTS", "(")) {
                int end = Words.endOfTerm(tokens, at + 3);
                guarded.addAll(tokens.subList(at + 4, end));
                draft.remove(tokens.subList(tokens.get(at - 1).is("ADD") ? at - 1 : at - 2, at + 4));
                draft.remove(tokens.subList(end - 1, end));
            }
        }
        for (TableClause clause : draft.clauses()) {
            Token first = Words.at(Words.of(clause), 0);
            if (guarded.contains(first)) {
                draft.replace(first, "ADD " + draft.moved(List.of(first)));
            }
        }
        return guarded;
    }

    /** Equal for two clauses that do one thing. */
    private String subject(TableClause clause, List<Token> condition) {
        String name = switch (clause.kind()) {
            case ADD_KEY -> KeyDefinition.of(clause).sort() + " " + nameOfNew(KeyDefinition.of(clause));
            case DROP_KEY, ALTER_KEY -> clause.words().keyword() + " " + nameOfOld(clause, condition);
            default -> requireNonNullElse(clause.formerly(), clause.column());
        };
        return clause.kind() + " " + Words.fold(name);
    }

    private boolean acts(TableClause clause, List<Token> condition) {
        return switch (clause.kind()) {
            case ADD_COLUMN -> table.column(requireNonNull(clause.column())).isEmpty();
            case ADD_KEY -> {
                KeyDefinition key = KeyDefinition.of(clause);
                yield !exists(key.sort().name(), nameOfNew(key));
            }
            case DROP_KEY, ALTER_KEY -> exists(clause.words().keyword(), nameOfOld(clause, condition));
            default ->
                table.column(requireNonNullElse(clause.formerly(), clause.column()))
                        .isPresent();
        };
    }

    /** MariaDB asks about a key without a name by its first column. */
    private static String nameOfNew(KeyDefinition key) {
        return Stream.of(
                        key.name(),
                        key.index(),
                        key.columns().stream().findFirst().orElse(""))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }

    private String nameOfOld(TableClause clause, List<Token> condition) {
        return (condition.isEmpty() ? Words.last(clause.tokens()) : after(Words.last(condition))).unquoted();
    }

    private boolean exists(String keyword, String name) {
        return switch (keyword) {
            case "CHECK" -> CheckNames.find(draft, name).isPresent();
            case "FOREIGN" -> table.hasKey(name, key -> key.sort() == Sort.FOREIGN);
            case "CONSTRAINT" ->
                exists("CHECK", name) || exists("FOREIGN", name) || table.hasKey(name, CheckConstraints::isUnique);
            default -> table.hasKey(name, KeyDefinition::isIndex);
        };
    }

    /** A key in the definition of a column that is there already is still added, unless it is there too. */
    private void keepKeyOf(TableClause clause) {
        for (ColumnSpec column : ColumnSpec.among(List.of(clause))) {
            String parts = " (" + SqlText.quote(column.name()) + ")";
            if (column.isPrimaryKey() && !exists("KEY", "PRIMARY")) {
                draft.addKey(clause, "PRIMARY KEY" + parts);
            } else if (column.has("UNIQUE") && !exists("KEY", column.name())) {
                draft.addKey(clause, "UNIQUE" + parts);
            }
        }
    }

    /** One name that is taken keeps all new partitions from being added. */
    private void ofPartitions(TableClause options, List<Token> condition) {
        if (condition.isEmpty()) {
            return;
        }
        draft.remove(condition);
        List<Token> tokens = options.tokens();
        List<Token> rest = tokens.subList(tokens.indexOf(Words.last(condition)) + 1, tokens.size());
        if (options.has("DROP", "PARTITION")) {
            List<Token> missing = rest.stream()
                    .filter(name -> name.isName() && !table.hasPartition(name.unquoted()))
                    .toList();
            List<Token> left = rest.stream()
                    .filter(name -> name.isName() && !missing.contains(name))
                    .toList();
            draft.replace(
                    rest, left.stream().map(name -> draft.moved(List.of(name))).collect(joining(", ")));
            if (left.isEmpty()) {
                draft.cancel();
            }
        } else if (IntStream.range(0, rest.size())
                .anyMatch(at -> rest.get(at).is("PARTITION")
                        && table.hasPartition(Words.at(rest, at + 1).unquoted()))) {
            draft.cancel();
        }
    }
}
