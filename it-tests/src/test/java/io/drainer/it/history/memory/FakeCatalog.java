package io.drainer.it.history.memory;

import static io.drainer.it.history.HistoryUpstream.COLUMNS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.copy.CopyCatalog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A connection that lists plain tables, for a copy on either side. */
class FakeCatalog implements CopyCatalog {
    private final FakeLink link;
    private final Map<TableName, Map<Integer, Long>> tables;
    private final int connection;

    FakeCatalog(FakeLink link, Map<TableName, Map<Integer, Long>> tables) {
        this.link = link;
        this.tables = tables;
        this.connection = link.dial();
    }

    /** Every table has the same columns, so none need be compared. */
    static TableDefinition definitionOf(TableName table) {
        return new TableDefinition(table, "InnoDB", List.of(), List.of(), 0);
    }

    static Entry.Sql sql(String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "", Map.of());
    }

    static Entry.Sql creationOf(TableName table) {
        return sql("CREATE TABLE " + table + " " + COLUMNS);
    }

    /** The tables as they are now, if the connection is still alive. */
    @CanIgnoreReturnValue
    final Map<TableName, Map<Integer, Long>> read() {
        if (!link.isAlive(connection)) {
            throw new OutageException("the connection is gone", null);
        }
        return new TreeMap<>(tables);
    }

    @Override
    public List<ListedTable> listTables(boolean withRows) {
        return read().entrySet().stream()
                .map(table -> new ListedTable(
                        table.getKey(), false, "InnoDB", table.getValue().size()))
                .toList();
    }

    @Override
    public List<TableName> tableNames() {
        return List.copyOf(read().keySet());
    }

    @Override
    public boolean hasRows(TableName table) {
        return !read().getOrDefault(table, Map.of()).isEmpty();
    }

    @Override
    public Optional<TableDefinition> table(TableName table) {
        return Optional.of(table).filter(read()::containsKey).map(FakeCatalog::definitionOf);
    }

    @Override
    public TableDefinition withExactMembers(TableDefinition table) {
        return table;
    }

    @Override
    public List<ForeignKey> foreignKeys() {
        return List.of();
    }

    @Override
    public Optional<List<TableName>> members(TableName merge) {
        return Optional.empty();
    }

    @Override
    public List<String> parts(TableName table, Part kind) {
        return List.of();
    }

    @Override
    public int connectionLimit() {
        return Integer.MAX_VALUE;
    }

    @Override
    public void close() {}
}
