package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.copy.CopyCatalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The catalog of either side, in memory. Names without a database are in {@code shop}. */
class FakeServer implements CopyCatalog {
    /** A table whose rows are numbers, or a view. Each setter returns it. */
    static final class Table {
        final TableName name;
        final List<Long> rows = new ArrayList<>();
        final ListMultimap<Part, String> parts = ArrayListMultimap.create();
        String engine = "InnoDB";
        List<String> columns = List.of("n int");
        /** What a view reads, or the members of a MERGE table. */
        List<TableName> reads = List.of();

        Table(TableName name) {
            this.name = name;
        }

        @CanIgnoreReturnValue
        Table rows(long... values) {
            rows.addAll(Longs.asList(values));
            return this;
        }

        /** Each is a name and a type. */
        @CanIgnoreReturnValue
        Table columns(String... declarations) {
            columns = List.of(declarations);
            return this;
        }

        @CanIgnoreReturnValue
        Table engine(String kind, String... members) {
            engine = kind;
            reads = Stream.of(members).map(FakeServer::name).toList();
            return this;
        }

        TableDefinition definition() {
            return new TableDefinition(name, engine, Lists.transform(columns, Table::column), List.of(), 0);
        }

        private static ColumnDefinition column(String declaration) {
            String[] words = declaration.split(" ", 2);
            ColumnType type = words[1].startsWith("enum") ? ColumnType.ENUM : ColumnType.INT;
            return new ColumnDefinition(
                    words[0], words[1], type, false, 0, 0, null, null, true, false, false, false, false);
        }
    }

    final Map<TableName, Table> tables = new TreeMap<>();
    final List<ForeignKey> keys = new ArrayList<>();
    int connectionLimit = Integer.MAX_VALUE;

    static TableName name(String text) {
        List<String> parts = Splitter.on('.').splitToList(text.contains(".") ? text : "shop." + text);
        return new TableName(parts.get(0), parts.get(1));
    }

    static Set<TableName> names(String... texts) {
        return Stream.of(texts).map(FakeServer::name).collect(toImmutableSet());
    }

    static Entry.Sql sql(String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "", Map.of());
    }

    /** Creates it if it is not there. */
    @CanIgnoreReturnValue
    Table table(String name) {
        return tables.computeIfAbsent(name(name), Table::new);
    }

    void view(String name, String reads) {
        table(name).engine("", reads);
    }

    void foreignKey(String child, String parent, ForeignKey.Action onDelete) {
        keys.add(new ForeignKey(name(child), "key", name(parent), Map.of(), onDelete, ForeignKey.Action.NONE));
    }

    @Override
    public List<ListedTable> listTables(boolean withRows) {
        return tables.values().stream()
                .map(table -> new ListedTable(table.name, table.engine.isEmpty(), table.engine, table.rows.size()))
                .toList();
    }

    @Override
    public List<TableName> tableNames() {
        return List.copyOf(tables.keySet());
    }

    @Override
    public boolean hasRows(TableName table) {
        return !tables.get(table).rows.isEmpty();
    }

    @Override
    public Optional<TableDefinition> table(TableName table) {
        return Optional.of(tables.get(table))
                .filter(found -> !found.engine.isEmpty())
                .map(Table::definition);
    }

    @Override
    public TableDefinition withExactMembers(TableDefinition table) {
        return table;
    }

    @Override
    public List<ForeignKey> foreignKeys() {
        return keys;
    }

    @Override
    public Optional<List<TableName>> members(TableName merge) {
        return Optional.of(tables.get(merge).reads).filter(tables.keySet()::containsAll);
    }

    @Override
    public List<String> parts(TableName table, Part kind) {
        return tables.get(table).parts.get(kind);
    }

    @Override
    public int connectionLimit() {
        return connectionLimit;
    }

    @Override
    public void close() {}
}
