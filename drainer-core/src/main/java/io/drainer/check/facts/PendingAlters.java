package io.drainer.check.facts;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.drainer.catalog.Catalog;
import io.drainer.change.Entry;
import io.drainer.check.facts.PendingDdl.Answer;
import io.drainer.checkpoint.TableName;
import io.drainer.ddl.Ddl;
import io.drainer.ddl.DdlReader;
import io.drainer.ddl.Name;
import io.drainer.ddl.Statements;
import io.drainer.error.DrainerException;
import io.drainer.filter.Filter;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Whether the backlog is still to change a downstream table's engine or foreign keys. No row would show such a difference,
 * so the whole backlog is searched, and only a statement counts that is about that table and passes the filter.
 */
public final class PendingAlters implements AutoCloseable {
    private enum Trait {
        ENGINE("engine"),
        FOREIGN_KEYS("references|foreign|constraint"),
        /** Those of the table and of its columns, which the keys to it repeat. */
        NAMES("rename|change");

        final Pattern clause;

        Trait(String keywords) {
            clause = Pattern.compile("(?i)\\b(" + keywords + ")\\b");
        }
    }

    private final PendingDdl search;
    private final Filter filter;
    private final SetMultimap<TableName, Trait> changed = HashMultimap.create();

    PendingAlters(PendingDdl search, Filter filter) {
        this.search = search;
        this.filter = filter;
        search.tell(this::add);
    }

    public Answer onEngine(TableName target) {
        return search.answer(() -> changes(target, Trait.ENGINE));
    }

    /** Both by their downstream names. */
    public Answer onForeignKey(TableName child, TableName parent) {
        return search.answer(() ->
                changes(child, Trait.FOREIGN_KEYS) || changes(child, Trait.NAMES) || changes(parent, Trait.NAMES));
    }

    private boolean changes(TableName target, Trait trait) {
        return changed.containsEntry(Catalog.fold(target, true), trait);
    }

    private void add(Entry.Sql logged) {
        try {
            filter.apply(logged).forEach(this::addRouted);
        } catch (DrainerException refused) {
            // The node stops there, so such a statement mends nothing.
        }
    }

    private void addRouted(Entry.Sql statement) {
        Ddl ddl = DdlReader.read(statement);
        if (ddl instanceof Ddl.CreateTable create) {
            replace(create.table());
        } else if (ddl instanceof Ddl.Rename rename) {
            rename.moves().forEach(move -> List.of(move.from(), move.to()).forEach(this::replace));
        } else if (ddl instanceof Ddl.ChangeTable alter) {
            if (alter.newName() != null) {
                Stream.of(alter.table(), alter.newName())
                        .filter(Objects::nonNull)
                        .forEach(this::replace);
            }
            String text = Statements.text(statement);
            Stream.of(Trait.values())
                    .filter(trait -> trait.clause.matcher(text).find())
                    .forEach(trait -> changed.put(Catalog.fold(alter.table().value(), true), trait));
        }
    }

    /** The name then stands for a table that may be another in every way. */
    private void replace(Name table) {
        changed.putAll(Catalog.fold(table.value(), true), List.of(Trait.values()));
    }

    @Override
    public void close() {
        search.close();
    }
}
