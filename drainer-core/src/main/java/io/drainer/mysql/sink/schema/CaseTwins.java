package io.drainer.mysql.sink.schema;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps a statement about {@code songs} away from {@code Songs}, where only the downstream takes the two for one. Dropping
 * a twin does nothing, and creating one stops the node. The downstream forgets how a name was spelt, so that is kept in
 * {@link SpellingRows}.
 */
final class CaseTwins {
    private final DdlSession downstream;
    private final SpellingRows spellings;
    private final Entry.Sql sql;
    private final Ddl ddl;

    CaseTwins(DdlSession downstream, NodeId node, Entry.Sql sql) {
        this.downstream = downstream;
        this.spellings = new SpellingRows(downstream, node);
        this.sql = sql;
        this.ddl = DdlReader.read(sql);
    }

    /** The part of the statement that has a meaning downstream, if any has. */
    Optional<Entry.Sql> remainder() {
        if (ddl instanceof Ddl.Database database && database.verb() == Ddl.Verb.DROP) {
            return Optional.of(sql).filter(drop -> !dropsTwin(database));
        }
        if (ddl instanceof Ddl.Drop drop && drop.type().isTableLike() && isTrusted()) {
            List<String> kept = new ArrayList<>();
            for (Name name : drop.names()) {
                if (!dropsTwin(drop, name.value())) {
                    kept.add(SqlText.quote(name.value()));
                }
            }
            return reduced(drop.names().size(), kept, "DROP " + drop.type() + " IF EXISTS ");
        }
        if (ddl instanceof Ddl.Drop drop && !drop.type().isTableLike()) {
            return Optional.of(sql).filter(program -> !foundNothing(drop.conditional()));
        }
        if (ddl instanceof Ddl.Rename rename) {
            List<String> kept = new ArrayList<>();
            for (Ddl.Move move : rename.moves()) {
                TableName from = move.from().value();
                TableName to = move.to().value();
                if (!downstream.fold(from).equals(downstream.fold(to))) {
                    kept.add(SqlText.quote(from) + " TO " + SqlText.quote(to));
                }
            }
            return reduced(
                    rename.moves().size(), kept, rename.conditional() ? "RENAME TABLE IF EXISTS " : "RENAME TABLE ");
        }
        return Optional.of(sql);
    }

    private Optional<Entry.Sql> reduced(int parts, List<String> kept, String verb) {
        return kept.isEmpty()
                ? Optional.empty()
                : Optional.of(kept.size() == parts ? sql : Statements.withText(sql, verb + String.join(", ", kept)));
    }

    /** Of a table that the node has never seen DDL for, only the binlog can tell. It cannot for engines other than InnoDB. */
    private boolean dropsTwin(Ddl.Drop drop, TableName name) {
        Optional<TableName> known = spellings.of(name);
        if (known.isPresent()) {
            return !known.get().equals(name);
        }
        return foundNothing(drop.conditional())
                && (drop.type() != Ddl.ObjectType.TABLE
                        || downstream.table(name).isInnoDb());
    }

    /** Only MySQL 8 logs whether there was anything to drop. */
    private boolean dropsTwin(Ddl.Database drop) {
        TableName name = new TableName(drop.name(), "");
        return Statements.writer(sql).has(Trait.ATOMIC_DDL)
                ? foundNothing(drop.conditional())
                : drop.conditional() && !spellings.of(name).orElse(name).equals(name);
    }

    private boolean foundNothing(boolean conditional) {
        return conditional && Note.NOT_ATOMIC.of(sql).isPresent();
    }

    /** What the copy and earlier releases wrote does not say that the upstream tells twins apart. */
    private boolean isTrusted() {
        return Note.CASE_RULE.of(sql).isPresent();
    }

    /** Stops the node if the statement would act on a twin. It is called just before the statement runs. */
    void requireNoTwin() {
        for (TableName name : isTrusted() ? subjects() : List.<TableName>of()) {
            TableName known = spellings.of(name).orElse(name);
            if (!known.equals(name) && exists(name)) {
                throw new DrainerException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "the statement %s is about %s, which the downstream takes for %s since it ignores letter case"
                                .formatted(Statements.excerpt(sql), describe(name), describe(known)),
                        "send one of the two elsewhere with a table-migrate-rule that has case-sensitive = true; or, if the"
                                + " upstream no longer has both, pass over it with `drainer skip` and use 'drainer recopy'");
            }
        }
    }

    /** The names that it creates or changes. A database's has an empty table. */
    private List<TableName> subjects() {
        if (ddl instanceof Ddl.Database database) {
            return List.of(new TableName(database.name(), ""));
        } else if (ddl instanceof Ddl.CreateTable create) {
            return List.of(create.table().value());
        } else if (ddl instanceof Ddl.ChangeTable change) {
            return List.of(change.table().value());
        } else if (ddl instanceof Ddl.Rename rename) {
            return List.copyOf(rename.renames().values());
        }
        return ddl instanceof Ddl.Define define && define.type().isTableLike()
                ? List.of(define.name().value())
                : List.of();
    }

    private boolean exists(TableName name) {
        return name.table().isEmpty()
                ? downstream.databaseDefault(name.schema()).isPresent()
                : downstream.table(name).exists();
    }

    private static String describe(TableName name) {
        return name.table().isEmpty() ? name.schema() : name.toString();
    }

    /** Notes the new spellings once the statement has run, and forgets the {@code released} names, which it has vacated. */
    void record(Set<TableName> released) {
        if (!(ddl instanceof Ddl.Database database && database.verb() == Ddl.Verb.DROP)) {
            spellings.update(
                    released,
                    ddl.renames().isEmpty() ? subjects() : ddl.renames().keySet());
        } else if (!dropsTwin(database)) {
            spellings.update(Sets.union(released, Set.copyOf(subjects())), List.of());
        }
    }
}
