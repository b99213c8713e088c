package io.drainer.it.filter;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.model.error.DrainerException;
import java.util.Arrays;
import java.util.List;

/** A test of a node in this process that begins with a copy, and whose rules are edited between runs. */
abstract class RulesTest extends ReplicationTest {
    /** Replaces all rules but {@code replicate-do-db}. */
    final void rules(String... rules) {
        drainer.close();
        drainer = Drainer.of(folder.resolve("node"), nodeId, upstream, downstream)
                .replicate(database)
                .startAt("snapshot")
                .append(String.join("\n", rules));
    }

    final String ignore(String table) {
        return "[[syncer.ignore-table]]\ndb-name = '%s'\ntbl-name = '%s'".formatted(database, table);
    }

    /** Within the test's database. */
    final String route(String table, String target) {
        return migrateRule(table) + "target = { table = '%s' }".formatted(target);
    }

    final String ignoreEvents(String table, String... events) {
        String name = "rule" + Integer.toHexString(table.hashCode());
        return migrateRule(table)
                + "binlog-filter-rule = ['%1$s']\n[syncer.binlog-filter-rule.%1$s]\nignore-event = %2$s"
                        .formatted(name, Arrays.stream(events).collect(joining("', '", "['", "']")));
    }

    private String migrateRule(String table) {
        return "[[syncer.table-migrate-rule]]\nsource = { schema = '%s', table = '%s' }\n".formatted(database, table);
    }

    final void catchUp() {
        WiredNode.catchUp(drainer);
    }

    /** Returns the transaction that the node stops at. */
    @CanIgnoreReturnValue
    final Position assertStops(String... words) {
        Outcome outcome = WiredNode.run(drainer);
        assertThat(outcome).isInstanceOf(Outcome.Stopped.class);
        DrainerException reason = ((Outcome.Stopped) outcome).reason();
        assertThat(reason).hasMessageContainingAll(words);
        return reason.transaction().orElseThrow();
    }

    final void skip(Position transaction) {
        var unused = WiredNode.with(drainer, node -> new CheckpointEditor(node).skip(transaction));
    }

    final TableName table(String name) {
        return new TableName(database, name);
    }

    final List<String> downstreamTables() {
        return downstream.column(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = ? ORDER BY 1", database);
    }

    final void assertSameRows(String source, String target) {
        assertThat(Comparison.rowDifferences(upstream, table(source), downstream, table(target)))
                .isEmpty();
    }
}
