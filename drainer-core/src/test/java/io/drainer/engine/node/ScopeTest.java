package io.drainer.engine.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.copy.Copier;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Progress;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.spi.Source;
import io.drainer.spi.TableReader;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.TargetCatalog;
import io.drainer.spi.copy.UpstreamCatalog;
import io.drainer.state.CopyState;
import io.drainer.state.ResumeState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ScopeTest {
    private static final TableName ORDERS = new TableName("shop", "orders");
    private static final TableName ITEMS = new TableName("shop", "items");
    private static final Progress START = Progress.at("upstream", new CommitTimestamp(0));

    private final Filter filter = new Filter(FilterSettings.EVERYTHING, new MySqlDialect());
    private List<TableName> upstream = List.of(ORDERS);
    private int listings;

    @Test
    void aFirstCopyHasTheTablesFromBothSidesOfItsPosition() {
        Scope scope = scope();
        assertThat(scope.targetTables()).containsExactly(ORDERS);

        assertThat(scope.atFirstStart().copy().pending()).containsExactlyInAnyOrder(ORDERS, ITEMS);
        assertThat(scope.targetTables()).containsExactly(ITEMS);
        assertThat(listings).isEqualTo(2);
    }

    @Test
    void aWiderFilterAddsItsTablesFromOneListing() {
        upstream = List.of(ORDERS, ITEMS);
        Scope scope = scope();

        assertThat(scope.resuming(storedUnder("another filter")).copy().pending())
                .containsExactly(ITEMS);
        assertThat(scope.targetTables()).containsExactly(ORDERS, ITEMS);
        assertThat(listings).isEqualTo(1);
    }

    @Test
    void theSameFilterNeedsNoUpstream() {
        assertThat(scope().resuming(storedUnder(filter.digest())).copy().pending())
                .isEmpty();
        assertThat(listings).isZero();
    }

    private static ResumeState storedUnder(String digest) {
        return ResumeState.at(START).withCopy(CopyState.NONE.under(digest, name -> true));
    }

    /** Of a node that has claimed the orders. They are renamed to items just when its start position is read. */
    private Scope scope() {
        NodeId id = new NodeId("shop");
        Source source = Reflection.newProxy(Source.class, (proxy, method, arguments) -> {
            if (method.getName().equals("configuredStart")) {
                upstream = List.of(ITEMS);
                return START;
            }
            listings++;
            return Optional.of(upstream);
        });
        TargetCatalog empty = answering(TargetCatalog.class, Map.of("listTables", List.of()));
        TableSink sink = Reflection.newProxy(
                TableSink.class,
                (proxy, method, arguments) -> method.getName().equals("catalog") ? empty : arguments[0]);
        Copier copier = new Copier(
                answering(
                        TableReader.class,
                        Map.of(
                                "copiesAtFirstStart",
                                true,
                                "catalog",
                                answering(UpstreamCatalog.class, Map.of("databases", List.of())))),
                new CopyRules(filter, false),
                sink,
                null,
                null);
        CheckpointStore store = answering(CheckpointStore.class, Map.of("claims", Map.of(ORDERS, id)));
        return new Scope(
                new NodeParts(id, null, null, null, store, null, null, filter, sink, true, null, 0, null, null, null),
                new UpstreamParts(source, Optional.of(copier), null));
    }

    private static <T> T answering(Class<T> type, Map<String, ?> answers) {
        return Reflection.newProxy(type, (proxy, method, arguments) -> answers.get(method.getName()));
    }
}
