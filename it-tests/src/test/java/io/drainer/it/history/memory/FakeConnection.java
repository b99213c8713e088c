package io.drainer.it.history.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.it.history.Baton;
import io.drainer.model.Entry;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.Lanes;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableLookup;
import io.drainer.spi.WriteMode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;

/** A node's first connection to the fake downstream, or one of a copy. */
final class FakeConnection extends FakeLane implements TableConnection {
    FakeConnection(FakeDownstream server, NodeId node, Baton baton) {
        super(server, node, baton);
    }

    @Override
    public Optional<Lanes> lanes() {
        return Optional.of(server.lanesOf(this));
    }

    @Override
    public boolean isTransactional(TableName table) {
        return true;
    }

    @Override
    public Write prepare(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        assertThat(mode).as("how a downstream that can roll back is written").isEqualTo(WriteMode.EXACT);
        List<Entry.Rows> batch = List.copyOf(rows);
        return new Write() {
            @Override
            public OptionalInt changesDone() {
                return OptionalInt.empty();
            }

            @Override
            public void run() {
                begin(0);
                for (Entry.Rows each : batch) {
                    each.changes().forEach(change -> write(each.table().name(), change));
                }
            }
        };
    }

    @Override
    public Write prepareNextSlice(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        return prepare(rows, mode, oneByOne);
    }

    @Override
    public Set<TableName> emptiedSince(Instant time, Set<TableName> among) {
        return Set.of();
    }

    @Override
    public void beforeBinding(BiConsumer<TableLayout, TableDefinition> guard) {}

    @Override
    public TableLookup tables() {
        return TableLookup.EMPTY;
    }

    @Override
    public void forgetDefinitions() {}

    private void write(TableName table, RowChange change) {
        if (change instanceof RowChange.Update update) {
            write(table, update.before(), update.after());
        } else if (change instanceof RowChange.Insert insert) {
            write(table, null, insert.after());
        } else {
            write(table, ((RowChange.Delete) change).before(), null);
        }
    }

    private static void refuseUnless(boolean acceptable, ErrorCode code, Object subject) {
        if (!acceptable) {
            throw new DrainerException(code, "the fake downstream refuses " + subject, "none");
        }
    }

    @Override
    public SchemaChange plan(Entry.Sql statement, SchemaChange.Context context) {
        assertThat(server.connectionsOf(node))
                .as("IN TURN: DDL runs with no transaction open")
                .noneMatch(FakeLane::isWriting);
        List<String> words = Splitter.on(CharMatcher.anyOf(" ."))
                .splitToList(new String(statement.text().bytes(), UTF_8).replace("`", ""));
        return new CreateOrDrop(
                words.get(0).equals("CREATE"),
                words.get(1).equals("TABLE") ? Set.of(new TableName(words.get(2), words.get(3))) : Set.of());
    }

    /** A statement about a database has no tables. */
    private final class CreateOrDrop implements SchemaChange {
        private final boolean creates;
        private final Set<TableName> tables;

        CreateOrDrop(boolean creates, Set<TableName> tables) {
            this.creates = creates;
            this.tables = tables;
        }

        @Override
        public Set<TableName> written() {
            return tables;
        }

        @Override
        public Set<TableName> referenced() {
            return Set.of();
        }

        @Override
        public String evidence() {
            requireOpen();
            return String.valueOf(server.tables.keySet().containsAll(tables));
        }

        @Override
        public void run() {
            requireOpen();
            for (TableName table : tables) {
                refuseUnless(
                        creates
                                ? server.tables.putIfAbsent(table, Map.of()) == null
                                : server.tables.remove(table) != null,
                        ErrorCode.SERVER_REJECTED,
                        "the DDL on " + table);
            }
        }

        @Override
        public boolean hasRunSince(String evidence) {
            return !evidence.equals(evidence());
        }

        @Override
        public Optional<String> whyUnrepeatable() {
            return Optional.empty();
        }

        @Override
        public boolean wasTurnedAway() {
            return false;
        }

        @Override
        public Set<TableName> finish() {
            return creates ? Set.of() : tables;
        }

        @Override
        public Map<String, String> databaseDefaults() {
            return Map.of();
        }
    }
}
