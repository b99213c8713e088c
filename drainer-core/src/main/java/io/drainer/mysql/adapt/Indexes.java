package io.drainer.mysql.adapt;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.KeyDefinition;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Indexes, and the names of foreign keys. */
final class Indexes {
    private final Draft draft;
    /** The columns of the foreign keys that have been given an index. */
    private final Set<List<String>> indexed = new HashSet<>();

    private Indexes(Draft draft) {
        this.draft = draft;
    }

    static void restate(Draft draft) {
        Indexes indexes = new Indexes(draft);
        added(draft).forEach(clause -> indexes.restateKey(clause, KeyDefinition.of(clause)));
        draft.clauses(Kind.ALTER_KEY).forEach(indexes::restateAlteration);
        if (draft.leavesMariaDb()) {
            draft.columns().forEach(new KeyLengths(draft)::refuseLongInlineKey);
        } else if (draft.entersMariaDb()) {
            indexes.shortenUniqueKeys();
        }
    }

    /** The indexes and constraints that the statement adds, other than in the definition of a column. */
    static List<TableClause> added(Draft draft) {
        return draft.ddl() instanceof Ddl.ChangeTable change && change.change() == Ddl.Change.CREATE_INDEX
                ? List.of(created(draft, change))
                : draft.clauses(Kind.ADD_KEY);
    }

    /** CREATE INDEX says what a clause would, with the table's name in the middle. */
    private static TableClause created(Draft draft, Ddl.ChangeTable change) {
        List<Token> tokens = draft.tokens();
        int start = Iterables.indexOf(tokens, word -> word.isAny("UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR", "INDEX"));
        List<Token> definition = new ArrayList<>(tokens.subList(start, tokens.size()));
        definition.removeAll(change.table().tokens());
        definition.removeAll(Words.find(definition, "ON"));
        return new TableClause(Kind.ADD_KEY, null, null, false, new Cursor(draft.sql()), List.of(), definition);
    }

    private void restateKey(TableClause clause, KeyDefinition key) {
        if (key.isIndex()) {
            restateIndex(clause);
        } else if (key.sort() == Sort.FOREIGN) {
            nameForeignKey(clause, key);
        } else if (key.sort() == Sort.PERIOD && draft.leavesMariaDb() && !"system_time".equalsIgnoreCase(key.name())) {
            draft.stopUntilByHand(
                    "has PERIOD FOR %s, which %s lacks".formatted(key.name(), draft.server()), "without the period");
        }
    }

    private void restateIndex(TableClause clause) {
        KeyDefinition key = KeyDefinition.of(clause);
        String name = key.name() == null ? "an index" : "the index " + key.name();
        restateVisibility(key.rest(), name);
        if (draft.loses(Trait.FUNCTIONAL_INDEXES) && key.columns().contains("")) {
            draft.stopUntilByHand(
                    "has %s on an expression, which %s lacks".formatted(name, draft.server()), "without that index");
        }
        if (draft.loses(Trait.DESCENDING_INDEXES)
                && key.parts().stream().anyMatch(part -> Words.last(part).is("DESC"))) {
            draft.warn("loses DESC of %s, which %s ignores".formatted(name, draft.server()));
        }
        if (draft.loses(Trait.DATA_DICTIONARY)) {
            draft.remove(Words.option(key.rest(), "ENGINE_ATTRIBUTE"));
            draft.remove(Words.option(key.rest(), "SECONDARY_ENGINE_ATTRIBUTE"));
        }
        List<Token> hash = Words.find(clause.tokens(), "USING", "HASH");
        boolean hashed = !hash.isEmpty() && !Set.of("memory", "heap").contains(draft.engine());
        if (draft.leavesMariaDb()) {
            new KeyLengths(draft).restate(key, name, hashed);
        } else if (draft.entersMariaDb()) {
            if (hashed) {
                // MySQL makes a B-tree all the same. MariaDB would make a key on a hidden column, which serves no
                // look-up.
                draft.remove(hash);
            }
            String parser =
                    Words.at(Words.find(key.rest(), "WITH", "PARSER", "*"), 2).unquoted();
            if (Set.of("ngram", "mecab").contains(Words.fold(parser))) {
                draft.stopUntilByHand(
                        "has %s WITH PARSER %s, which %s lacks".formatted(name, parser, draft.server()),
                        "without that index");
            }
        }
    }

    private void restateAlteration(TableClause clause) {
        if (clause.head().get(0).is("ALTER") && clause.words().acceptAny("INDEX", "KEY")) {
            List<Token> tokens = clause.tokens();
            restateVisibility(
                    tokens.subList(2, tokens.size()),
                    "the index " + tokens.get(1).unquoted());
            if (!hidesIndexes()) {
                draft.remove(clause);
            } else if (draft.leavesMariaDb()) {
                draft.replace(tokens.get(0), "INDEX");
            }
        }
    }

    private boolean hidesIndexes() {
        return draft.downstream().has(Trait.INVISIBLE_INDEXES)
                || draft.downstream().has(Trait.MARIADB_GRAMMAR);
    }

    private void restateVisibility(List<Token> options, String index) {
        if (!draft.leavesMariaDb() && !draft.loses(Trait.INVISIBLE_INDEXES)) {
            return;
        }
        List<Token> shown =
                Words.find(options, draft.leavesMariaDb() ? new String[] {"NOT", "IGNORED"} : new String[] {"VISIBLE"});
        List<Token> hidden =
                shown.isEmpty() ? Words.find(options, draft.leavesMariaDb() ? "IGNORED" : "INVISIBLE") : List.of();
        if (hidesIndexes()) {
            draft.replace(shown, draft.leavesMariaDb() ? "VISIBLE" : "NOT IGNORED");
            draft.replace(hidden, draft.leavesMariaDb() ? "INVISIBLE" : "IGNORED");
        } else {
            draft.remove(shown);
            draft.remove(hidden);
            if (!hidden.isEmpty()) {
                draft.warn("leaves %s visible, since %s cannot hide one".formatted(index, draft.server()));
            }
        }
    }

    /**
     * In {@code FOREIGN KEY name (...)}, MySQL names only the index, and MariaDB would name the key too. A later statement
     * drops either by the name that the upstream gave it.
     */
    private void nameForeignKey(TableClause clause, KeyDefinition key) {
        if (!draft.entersMariaDb() || key.symbol() != null || key.index() == null) {
            return;
        }
        draft.remove(Words.find(clause.tokens(), "FOREIGN", "KEY", "*").subList(2, 3));
        boolean served = draft.keys()
                        .anyMatch(other ->
                                other.isIndex() && Collections.indexOfSubList(other.columns(), key.columns()) == 0)
                || draft.columns().stream()
                        .anyMatch(column -> (column.isPrimaryKey() || column.has("UNIQUE"))
                                && key.columns().equals(List.of(Words.fold(column.name()))));
        if (!served && indexed.add(key.columns())) {
            String parts = key.parts().stream().map(draft::moved).collect(joining(", ", " (", ")"));
            draft.addKey(clause, "INDEX " + SqlText.quote(key.index()) + parts);
        }
    }

    /** MySQL takes a column that is dropped out of a unique key. MariaDB wants to be told what is left of the key. */
    private void shortenUniqueKeys() {
        Set<String> gone = new HashSet<>();
        Map<String, String> renamed = new HashMap<>();
        for (TableClause clause : draft.clauses()) {
            if (clause.kind() == Kind.DROP_COLUMN) {
                gone.add(Words.fold(requireNonNull(clause.formerly())));
            } else if (clause.formerly() != null) {
                renamed.put(Words.fold(clause.formerly()), requireNonNull(clause.column()));
            }
        }
        for (KeyDefinition key :
                gone.isEmpty() ? List.<KeyDefinition>of() : draft.table().keys()) {
            if (!CheckConstraints.isUnique(key)
                    || Collections.disjoint(key.columns(), gone)
                    || gone.containsAll(key.columns())) {
                continue;
            }
            String name = requireNonNull(key.name());
            if (draft.clauses(Kind.DROP_KEY).stream()
                    .anyMatch(drop -> !drop.has("FOREIGN")
                            && drop.tokens().stream()
                                    .anyMatch(word -> word.unquoted().equalsIgnoreCase(name)))) {
                continue;
            }
            List<String> parts = new ArrayList<>();
            for (List<Token> part : key.parts()) {
                String column = part.get(0).unquoted();
                if (!gone.contains(Words.fold(column))) {
                    parts.add(SqlText.quote(renamed.getOrDefault(Words.fold(column), column))
                            + Words.text(part.subList(1, part.size())));
                }
            }
            draft.alter("DROP INDEX " + SqlText.quote(name));
            draft.alter("ADD %s (%s) %s"
                    .formatted(
                            key.sort() == Sort.PRIMARY ? "PRIMARY KEY" : "UNIQUE " + SqlText.quote(name),
                            String.join(", ", parts),
                            draft.borrowed(key.rest())));
        }
    }
}
