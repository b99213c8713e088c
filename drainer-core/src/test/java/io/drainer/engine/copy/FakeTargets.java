package io.drainer.engine.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.TableConnection;
import io.drainer.spi.copy.CopyHost;
import io.drainer.spi.copy.CopyTargets;
import io.drainer.spi.copy.TargetCatalog;
import io.drainer.state.CopyState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** A downstream with the node's checkpoint and claims. It understands just enough of each statement to know what exists. */
final class FakeTargets extends FakeServer implements CopyTargets, TargetCatalog, CopyHost {
    /** All that were run, without quotation marks. */
    final List<String> statements = new CopyOnWriteArrayList<>();

    final Set<TableName> claims = new HashSet<>();
    final Map<TableName, NodeId> othersClaims = new HashMap<>();
    /** A batch with one of these values is refused, unless its rows are sent one by one. */
    final Set<Long> onlyAlone = new HashSet<>();

    CopyState state = CopyState.NONE;

    List<Long> rowsOf(String table) {
        return tables.get(name(table)).rows;
    }

    @Override
    public TargetCatalog catalog() {
        return this;
    }

    @Override
    public List<Entry.Sql> removal(TableName name) {
        return List.of(sql("DROP TABLE " + name));
    }

    @Override
    public Entry.Sql collating(String database, String collation) {
        return sql("ALTER DATABASE %s COLLATE %s".formatted(database, collation));
    }

    @Override
    public boolean lacksConnections(Throwable failure) {
        return false;
    }

    @Override
    public boolean hasRows(TableName table) {
        return !tables.get(table).rows.isEmpty();
    }

    @Override
    public Optional<TableDefinition> definition(TableName table) {
        return Optional.of(tables.get(table))
                .filter(found -> !found.engine.isEmpty())
                .map(Table::definition);
    }

    @Override
    public TableDefinition comparable(TableDefinition table) {
        return table;
    }

    @Override
    public List<Entry.Sql> emptying(TableDefinition table, TableName spelling) {
        return List.of(sql("TRUNCATE TABLE " + spelling));
    }

    @Override
    public boolean hasImplicitIndexes() {
        return true;
    }

    @Override
    public Progress progress() {
        return Progress.at("fake", new CommitTimestamp(1));
    }

    @Override
    public CopyState state() {
        return state;
    }

    @Override
    public void save(CopyState next) {
        state = next;
    }

    @Override
    public NodeId node() {
        return new NodeId("ours");
    }

    @Override
    public Map<TableName, NodeId> claims() {
        return othersClaims;
    }

    @Override
    public Set<TableName> claimed() {
        return claims;
    }

    @Override
    public void claim(Set<TableName> names) {
        claims.addAll(names);
    }

    @Override
    public void execute(Entry.Sql statement) {
        String text =
                new String(statement.text().bytes(), UTF_8).replace("`", "").replace(" IF NOT EXISTS", "");
        List<String> words = Splitter.on(' ').splitToList(text);
        String subject = words.get(2);
        switch (words.get(0) + " " + words.get(1)) {
            case "CREATE TABLE" ->
                assertThat(tables.put(name(subject), new Table(name(subject)))).isNull();
            case "DROP TABLE" -> tables.remove(name(subject));
            case "TRUNCATE TABLE" -> rowsOf(subject).clear();
            case "CREATE VIEW" -> createView(subject, Iterables.getLast(words));
            default -> {}
        }
        statements.add(text);
    }

    private void createView(String view, String reads) {
        if (!tables.containsKey(name(reads))) {
            throw refusal(reads + " does not exist");
        }
        view(view, reads);
    }

    private static DrainerException refusal(String why) {
        return new DrainerException(ErrorCode.SERVER_REJECTED, why, "none");
    }

    @Override
    public void execute(TableConnection connection, Entry.Sql statement) {
        execute(statement);
    }

    /** A copy has no business with most of what a connection offers. */
    @Override
    public TableConnection connect(int slot) {
        List<Runnable> uncommitted = new ArrayList<>();
        return Reflection.newProxy(TableConnection.class, (proxy, method, arguments) -> {
            switch (method.getName()) {
                case "prepare" -> {
                    return write((List<?>) arguments[0], (Boolean) arguments[2], uncommitted);
                }
                case "isTransactional" -> {
                    return tables.get((TableName) arguments[0]).definition().transactional();
                }
                case "commit" -> uncommitted.forEach(Runnable::run);
                case "close" -> {}
                default -> throw new AssertionError(method);
            }
            uncommitted.clear();
            return null;
        });
    }

    private TableConnection.Write write(List<?> batch, boolean oneByOne, List<Runnable> uncommitted) {
        return new TableConnection.Write() {
            @Override
            public void run() {
                for (Entry.Rows rows : Iterables.filter(batch, Entry.Rows.class)) {
                    for (RowChange change : rows.changes()) {
                        long value = ((Value.Signed)
                                        ((RowChange.Insert) change).after().get(0))
                                .value();
                        if (onlyAlone.contains(value) && !oneByOne) {
                            throw refusal("a row was refused");
                        }
                        uncommitted.add(() -> tables.get(rows.table().name()).rows(value));
                    }
                }
            }

            @Override
            public OptionalInt changesDone() {
                return OptionalInt.empty();
            }
        };
    }
}
