package io.drainer.mysql.sink.rows;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnBudget;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.Expressions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The downstream's tables, read when first written and kept until the next DDL, as far as the heap allows. For one thread. */
public final class Targets {
    /** After so many tables of one database, it is likely cheaper to read all of them at once. */
    private static final int MAX_READ_SINGLY = 200;

    private static final int UTF8MB4_BIN = 46;

    final RowDialect dialect;
    private final Catalog catalog;
    private final Optional<RowOrigin> origin;
    private final UsualSettings usual;
    private final Supplier<Optional<Flavour>> upstream;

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

    private @Nullable ForeignKeyGraph foreignKeys;
    private final ColumnBudget budget = new ColumnBudget(this::evict);
    private int columnsReadAhead;

    /** {@code params} are the session variables that the user has set, with their values as SQL literals. */
    public Targets(Catalog catalog, RowDialect dialect, Optional<RowOrigin> origin, Map<String, String> params) {
        this.catalog = catalog;
        this.dialect = dialect;
        this.origin = origin;
        this.usual = new UsualSettings(origin, dialect, params);
        this.upstream = Suppliers.memoize(() -> origin.flatMap(RowOrigin::flavour));
        this.charsets = catalog.charsets();
    }

    public void guardWith(BiConsumer<TableLayout, TableDefinition> guard) {
        this.guard = guard;
    }

    /**
     * Whether a rollback leaves no rows behind. True also for a table that does not exist, which a write reports.
     * A sequence passes for such a table: see {@link SequenceStatements}.
     */
    public boolean isTransactional(TableName table) {
        Engine engine = definition(table)
                .filter(found -> found.kind() != TableKind.SEQUENCE)
                .map(TableDefinition::storage)
                .orElse(Engine.TRANSACTIONAL);
        return engine == Engine.TRANSACTIONAL || engine == Engine.BLACKHOLE || engine == Engine.FEDERATED;
    }

    private Optional<TableDefinition> definition(TableName name) {
        Optional<TableDefinition> definition = definitions.get(name);
        if (definition == null) {
            definition = read(name);
            budget.makeRoom(definition.map(table -> table.columns().size()).orElse(0));
            definitions.put(name, definition);
        }
        return definition;
    }

    private Optional<TableDefinition> read(TableName name) {
        TableName folded = catalog.fold(name);
        // Where columns may differ, a definition that has grown old would drop the values of a newer column in silence.
        if (!dialect.partialColumns()
                && !readAhead.containsKey(folded)
                && readSingly.add(folded.schema(), 1) == MAX_READ_SINGLY) {
            long room = ColumnBudget.MAX_COLUMNS / 2 - columnsReadAhead;
            for (TableDefinition table : catalog.tables(folded.schema(), room).values()) {
                readAhead.put(table.name(), table);
                columnsReadAhead += table.columns().size();
            }
        }
        TableDefinition known = readAhead.get(folded);
        return known != null ? Optional.of(known) : catalog.table(name);
    }

    Target of(TableLayout layout) {
        Target target = byInstance.get(layout);
        if (target == null) {
            budget.makeRoom(layout.columns().size());
            target = targets.get(layout);
            if (target == null) {
                target = bind(layout);
                TableDefinition printed = definition(layout.name()).orElseThrow();
                guard.accept(layout, layout.isNamed() ? printed : catalog.withExactMembers(printed));
            }
            targets.put(layout, target);
            byInstance.put(layout, target);
        }
        return target;
    }

    private Target bind(TableLayout layout) {
        if (!bound.add(layout.name())) {
            // The stream's table has changed with no DDL of ours, so a person may have changed the downstream's too.
            definitions.put(layout.name(), catalog.table(layout.name()));
        }
        TableDefinition definition = definition(layout.name()).orElse(null);
        if (definition == null) {
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    "the downstream has no table %s, or this account may not see it".formatted(layout.name()),
                    "load the table as it was at this position, or leave it out with ignore-table; then start again");
        }
        if (definition.storage() == Engine.FEDERATED
                && origin.map(upstream -> upstream.keepsRowsOf(layout.name())).orElse(true)) {
            String upstream = origin.isEmpty() ? "cannot be asked whether its own is too" : "has one that is not";
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    "the downstream table %s is FEDERATED, so its rows would go to a third server, and the upstream %s"
                            .formatted(layout.name(), upstream),
                    "give it the upstream's engine and use 'drainer recopy'; if that is FEDERATED, the third server has this change already");
        }
        if (foreignKeys == null) {
            foreignKeys = new ForeignKeyGraph(catalog.declaredKeys());
        }
        if (ColumnMatcher.needsExactMembers(layout)) {
            definition = catalog.withExactMembers(definition);
        }
        var columns = new ColumnMatcher(
                        definition, charsets, dialect.flavour(), dialect.partialColumns(), this::mayBeJson)
                .match(layout);
        return new Target(
                layout,
                definition,
                columns,
                foreignKeys,
                dialect.has(Trait.INNODB_FOREIGN_KEYS)
                        ? CascadeFlaws.NONE
                        : CascadeFlaws.of(definition.name(), layout, columns.values(), foreignKeys, this::definition),
                // With other columns downstream, the upstream's values say nothing about what these should be.
                dialect.partialColumns() ? Expressions.none(definition) : catalog.expressions(definition),
                usual);
    }

    /** No text is JSON on a server that has a type for it. While the upstream is down, the collation of MariaDB's JSON decides. */
    private boolean mayBeJson(Column text) {
        return upstream.get()
                .map(flavour -> !flavour.has(Trait.JSON_TYPE))
                .orElse(origin.isPresent() && text.collation() == UTF8MB4_BIN);
    }

    /**
     * Whether these rows go in without the downstream's CHECK constraints. A table of MariaDB can hold rows that break its own,
     * as after ADD j JSON NOT NULL, so another MariaDB has to take them too. While the upstream is down, bare rows pass for such.
     */
    boolean skipsChecks(TableLayout layout) {
        return dialect.has(Trait.MARIADB_GRAMMAR)
                && upstream.get()
                        .map(flavour -> flavour.has(Trait.MARIADB_GRAMMAR))
                        .orElseGet(layout::isBare);
    }

    private void evict() {
        definitions.clear();
        targets.clear();
        byInstance.clear();
    }

    /** To be called when DDL may have changed any table. */
    public void forget() {
        budget.clear();
        bound.clear();
        readSingly.clear();
        readAhead.clear();
        columnsReadAhead = 0;
        foreignKeys = null;
    }
}
