package io.drainer.mysql.ddl;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.TableClauses;
import io.drainer.model.table.Shape;
import io.drainer.mysql.ddl.TableClause.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the clauses of a statement say about the table's columns. */
record ColumnClauses(List<TableClause> clauses) {
    /** The functions that a default may call, and whose results depend on chance, the session or the server. */
    private static final Set<String> UNREPEATABLE = Set.of(
            "CONNECTION_ID",
            "CURRENT_ROLE",
            "CURRENT_USER",
            "DATABASE",
            "PS_CURRENT_THREAD_ID",
            "PS_THREAD_ID",
            "RAND",
            "RANDOM_BYTES",
            "ROLES_GRAPHML",
            "SCHEMA",
            "SESSION_USER",
            "SYSDATE",
            "SYSTEM_USER",
            "SYS_GUID",
            "USER",
            "UUID",
            "UUID_SHORT",
            "UUID_V4",
            "UUID_V7");

    /** The columns that it adds, in order. */
    Shape added() {
        return new Shape(clauses.stream()
                .filter(clause -> clause.kind() == Kind.ADD_COLUMN)
                .map(clause -> new Shape.Slot(requireNonNull(clause.column()), members(clause)))
                .toList());
    }

    ColumnChanges changes() {
        Set<String> appended = new HashSet<>();
        Set<String> moved = new HashSet<>(Sets.union(vacatedNames(), takenNames()));
        Set<String> relabelled = new HashSet<>();
        for (TableClause clause : clauses) {
            boolean adds = clause.kind() == Kind.ADD_COLUMN;
            if (!adds && clause.kind() != Kind.REDEFINE_COLUMN) {
                continue;
            }
            String name = lower(clause.column());
            if (clause.has("FIRST") || clause.has("AFTER")) {
                moved.add(name);
            } else if (adds) {
                appended.add(name);
            }
            if (!adds && !members(clause).isEmpty()) {
                relabelled.add(name);
            }
        }
        return new ColumnChanges(appended, moved, relabelled);
    }

    /** What may give the same bytes in a row another meaning. */
    ColumnChanges recodings() {
        Set<String> redefined = clauses.stream()
                .filter(clause -> clause.kind() == Kind.REDEFINE_COLUMN)
                .map(clause -> lower(clause.column()))
                .collect(toImmutableSet());
        boolean converted = clauses.stream().anyMatch(clause -> clause.has("CONVERT", "TO"));
        return new ColumnChanges(Set.of(), Set.of(), Set.of(), redefined, converted);
    }

    /** An unqualified sequence is in the default database. */
    List<Name> sequences(Name table) {
        List<Name> sequences = new ArrayList<>();
        for (TableClause clause : clauses) {
            for (Cursor in = clause.words(); clause.column() != null && !in.atEnd(); ) {
                if (in.acceptSequenceCall()) {
                    sequences.add(in.name(
                            in.defaultDatabase().isEmpty() ? table.value().schema() : in.defaultDatabase()));
                } else {
                    in.next();
                }
            }
        }
        return sequences;
    }

    /** Whether it renames a column to a name that another had. */
    boolean reusesName() {
        return !Collections.disjoint(vacatedNames(), takenNames());
    }

    /** The names of the columns that it drops or renames. */
    Set<String> vacatedNames() {
        return droppedOrRenamed().map(clause -> lower(clause.formerly())).collect(toImmutableSet());
    }

    private Set<String> takenNames() {
        return droppedOrRenamed()
                .filter(clause -> clause.column() != null)
                .map(clause -> lower(clause.column()))
                .collect(toImmutableSet());
    }

    private Stream<TableClause> droppedOrRenamed() {
        return clauses.stream()
                .filter(clause ->
                        clause.formerly() != null && !lower(clause.formerly()).equals(lower(clause.column())));
    }

    TableClauses.@Nullable Counter counter() {
        return clauses.stream()
                .filter(clause -> clause.column() != null && counts(clause))
                .findFirst()
                .map(clause -> new TableClauses.Counter(clause.formerly()))
                .orElse(null);
    }

    /** SERIAL is not reserved, so elsewhere it is a name, as in AFTER serial. */
    private static boolean counts(TableClause column) {
        return column.has("AUTO_INCREMENT") || column.words().sees("SERIAL") || column.has("SERIAL", "DEFAULT");
    }

    @Nullable
    String unrepeatableDefault() {
        for (TableClause clause : clauses) {
            Cursor in = clause.words();
            // MariaDB needs no parentheses around a call, so the value runs on to the next attribute that can hold one.
            boolean hasDefault = clause.kind() == Kind.ADD_COLUMN && in.find("DEFAULT");
            while (hasDefault && !in.atEnd() && !in.sees("CHECK") && !in.sees("REFERENCES")) {
                if (in.acceptSequenceCall()) {
                    return "NEXTVAL";
                }
                String word = in.next().keyword();
                if (UNREPEATABLE.contains(word) && (in.sees("(") || word.equals("CURRENT_USER"))) {
                    return word;
                }
            }
        }
        return null;
    }

    /** The type of an ENUM or a SET, such as {@code enum('a','b')}; empty for any other. */
    private static String members(TableClause column) {
        return column.words().acceptAny("ENUM", "SET") ? column.type() : "";
    }

    private static String lower(@Nullable String name) {
        return name == null ? "" : name.toLowerCase(Locale.ROOT);
    }
}
