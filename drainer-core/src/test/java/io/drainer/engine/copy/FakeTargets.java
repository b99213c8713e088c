package io.drainer.engine.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.copy.TargetCatalog;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** A downstream that understands just enough of each statement to know what exists. */
final class FakeTargets extends FakeServer implements TableSink, TargetCatalog {
    /** All that were run, without quotation marks. */
    final List<String> statements = new CopyOnWriteArrayList<>();

    /** A batch with one of these values is refused, unless its rows are sent one by one. */
    final Set<Long> onlyAlone = new HashSet<>();

    List<Long> rowsOf(String table) {
        return tables.get(name(table)).rows;
    }

    @Override
    public TargetCatalog catalog() {
        return this;
    }

    @Override
    public List<Entry.Sql> emptying(TableDefinition table, TableName spelling) {
        return List.of(sql("TRUNCATE TABLE " + spelling));
    }

    @Override
    public Entry.Sql restated(Entry.Sql statement) {
        return statement;
    }

    @Override
    public boolean hasImplicitIndexes() {
        return true;
    }

    void execute(Entry.Sql statement) {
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

    static DrainerException refusal(String why) {
        return new DrainerException(ErrorCode.SERVER_REJECTED, why, "none");
    }

    @Override
    public TableConnection connect(NodeId node) {
        return new FakeTargetConnection(this);
    }

    @Override
    public TableConnection connectForCopy(NodeId node, int slot) {
        return connect(node);
    }

    @Override
    public String location() {
        return "the fake tables";
    }

    @Override
    public TableName claimName(TableName table) {
        return table;
    }

    @Override
    public Optional<Checkpoint> lastMark(NodeId node) {
        return Optional.empty();
    }

    @Override
    public void eraseMark(NodeId node) {}

    @Override
    public DownstreamChecks checks() {
        throw new AssertionError("a copy makes no checks");
    }
}
