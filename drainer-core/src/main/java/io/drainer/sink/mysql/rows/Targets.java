package io.drainer.sink.mysql.rows;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.drainer.catalog.Catalog;
import io.drainer.catalog.TableDefinition;
import io.drainer.change.TableLayout;
import io.drainer.checkpoint.TableName;
import io.drainer.error.DrainerException;
import io.drainer.error.ErrorCode;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The downstream's tables, read when first written and kept until the next DDL. For one thread. */
final class Targets {
    private static final int MAX_LAYOUT_INSTANCES = 1 << 15;

    /** After so many tables of one database, it is likely cheaper to read all of them at once. */
    private static final int MAX_READ_SINGLY = 200;

    private static final int MAX_READ_AHEAD = 10_000;

    private final Catalog catalog;
    private final boolean partialColumns;
    private final Map<Integer, String> charsets;
    private final Map<TableName, Optional<TableDefinition>> definitions = new HashMap<>();
    private final Multiset<String> readSingly = HashMultiset.create();
    /** By their folded names. */
    private final Map<TableName, TableDefinition> readAhead = new HashMap<>();

    private BiConsumer<TableLayout, TableDefinition> guard = (layout, definition) -> {};

    private final Set<TableName> bound = new HashSet<>();
    private final Map<TableLayout, Target> targets = new HashMap<>();
    /** Spares hashing a whole layout for each transaction. */
    private final IdentityHashMap<TableLayout, Target> byInstance = new IdentityHashMap<>();

    private @Nullable Links links;

    Targets(Catalog catalog, boolean partialColumns) throws SQLException {
        this.catalog = catalog;
        this.partialColumns = partialColumns;
        this.charsets = catalog.charsets();
    }

    void guardWith(BiConsumer<TableLayout, TableDefinition> guard) {
        this.guard = guard;
    }

    Optional<TableDefinition> definition(TableName name) throws SQLException {
        Optional<TableDefinition> definition = definitions.get(name);
        if (definition == null) {
            definition = read(name);
            definitions.put(name, definition);
        }
        return definition;
    }

    private Optional<TableDefinition> read(TableName name) throws SQLException {
        TableName folded = catalog.fold(name);
        // Where columns may differ, a definition that has grown old would drop the values of a newer column in silence.
        if (!partialColumns
                && !readAhead.containsKey(folded)
                && readSingly.add(folded.schema(), 1) == MAX_READ_SINGLY) {
            readAhead.putAll(catalog.tables(folded.schema(), MAX_READ_AHEAD));
        }
        TableDefinition known = readAhead.get(folded);
        return known != null ? Optional.of(known) : catalog.table(name);
    }

    Target of(TableLayout layout) throws SQLException {
        Target target = byInstance.get(layout);
        if (target == null) {
            target = targets.get(layout);
            if (target == null) {
                target = bind(layout);
                guard.accept(layout, definition(layout.name()).orElseThrow());
            }
            targets.put(layout, target);
            if (byInstance.size() >= MAX_LAYOUT_INSTANCES) {
                byInstance.clear();
            }
            byInstance.put(layout, target);
        }
        return target;
    }

    private Target bind(TableLayout layout) throws SQLException {
        if (!bound.add(layout.name())) {
            // The stream's table has changed with no DDL of ours, so a person may have changed the downstream's too.
            definitions.put(layout.name(), catalog.table(layout.name()));
        }
        TableDefinition definition = definition(layout.name())
                .orElseThrow(
                        () -> new DrainerException(
                                ErrorCode.TABLE_MISMATCH,
                                "the downstream has no table %s, or this account may not see it"
                                        .formatted(layout.name()),
                                "load the table as it was at this position, or leave it out with ignore-table; then start again"));
        if (links == null) {
            links = new Links(catalog);
        }
        return new Target(
                layout.name(),
                definition,
                new ColumnMatcher(definition, charsets, partialColumns).match(layout.columns()),
                links.roleOf(definition.name()),
                // With other columns downstream, the upstream's values say nothing about what these should be.
                partialColumns ? List.of() : catalog.zoneDependentColumns(definition));
    }

    void forget() {
        definitions.clear();
        bound.clear();
        readSingly.clear();
        readAhead.clear();
        targets.clear();
        byInstance.clear();
        links = null;
    }
}
