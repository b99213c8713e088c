package io.drainer.engine.verify;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Row;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Pairing;
import io.drainer.spi.verify.Renaming;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.VerifySession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** A server with one database, {@code shop}. It is its own session, on either side. */
final class FakeSide implements VerifySession {
    final Map<TableName, FakeTable> tables = new TreeMap<>();
    final List<ForeignKey> foreignKeys = new ArrayList<>();
    final AtomicInteger openSessions = new AtomicInteger();
    boolean down;
    int refusedLogins;

    static TableName name(String table) {
        return new TableName("shop", table);
    }

    @CanIgnoreReturnValue
    FakeTable create(String table, boolean keyed, Row... rows) {
        tables.put(name(table), new FakeTable(keyed, rows));
        return get(table);
    }

    FakeTable get(String table) {
        return tables.get(name(table));
    }

    FakeSide open() {
        if (down) {
            refusedLogins++;
            throw new OutageException("the server is unavailable", null);
        }
        openSessions.incrementAndGet();
        return this;
    }

    @Override
    public CaseRule caseRule() {
        return CaseRule.SENSITIVE;
    }

    @Override
    public String series() {
        return "1";
    }

    @Override
    public String version() {
        return "1";
    }

    @Override
    public Pairing asDownstreamOf(String upstreamVersion) {
        return new Pairing(upstreamVersion, version(), Set.of(), sql -> new Pairing.Restated(sql, List.of()));
    }

    @Override
    public Optional<TableDefinition> comparedTable(TableName name, Pairing pairing) {
        return table(name);
    }

    @Override
    public List<TableName> tableNames() {
        return List.copyOf(tables.keySet());
    }

    @Override
    public List<ListedTable> listTables(boolean withRows) {
        return Lists.transform(
                tableNames(),
                name -> new ListedTable(
                        name,
                        false,
                        tables.get(name).engine,
                        tables.get(name).rows.size()));
    }

    @Override
    public Optional<DefinitionText> definition(TableName name, Renaming names, boolean alike, Pairing pairing) {
        return Optional.ofNullable(tables.get(name))
                .map(table -> new DefinitionText(false, true, FakeTable.COLUMNS, Set.copyOf(table.options)));
    }

    @Override
    public String withoutPasswords(String text) {
        return text.replace("secret", "***");
    }

    @Override
    public Optional<TableDefinition> table(TableName name) {
        return Optional.ofNullable(tables.get(name)).map(table -> table.definition(name));
    }

    @Override
    public TableDefinition withExactMembers(TableDefinition table) {
        return table;
    }

    @Override
    public boolean hasRows(TableName table) {
        return !tables.get(table).rows.isEmpty();
    }

    @Override
    public RowScanner scanner(
            TableDefinition table, List<ComparedColumn> columns, List<ComparedColumn> key, Pairing pairing) {
        return tables.get(table.name());
    }

    @Override
    public void beginSnapshot() {}

    @Override
    public void endSnapshot() {}

    @Override
    public List<ForeignKey> foreignKeys() {
        return foreignKeys;
    }

    @Override
    public Set<TableName> tablesThatWriteInto(List<TableName> members) {
        return Set.of();
    }

    @Override
    public void awaitLoggedCommits(Position like, BooleanSupplier tryAgain) {}

    @Override
    public void close() {
        openSessions.decrementAndGet();
    }
}
