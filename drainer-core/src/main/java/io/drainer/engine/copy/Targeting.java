package io.drainer.engine.copy;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.spi.TableSink;
import io.drainer.state.CopyState;
import java.util.ArrayList;
import java.util.List;

/** Takes what a copy reads through the node's filter, as the stream's changes go through it. */
record Targeting(Filter filter, TableSink sink) {
    TableName fold(TableName name) {
        return sink.claimName(name);
    }

    TableName target(TableName upstreamName) {
        return fold(filter.route(upstreamName));
    }

    /** The node's upstream tables, by their targets. Routes may give one target several. */
    ListMultimap<TableName, CopyServer.Table> tables(List<CopyServer.Table> upstream) {
        return Multimaps.index(
                upstream.stream().filter(table -> filter.includes(table.name())).toList(),
                table -> target(table.name()));
    }

    ListMultimap<TableName, String> databases(List<String> upstream) {
        return Multimaps.index(
                upstream.stream().filter(filter::includesDatabase).toList(), this::database);
    }

    TableName database(String upstreamName) {
        return fold(CopyState.database(filter.routeDatabase(upstreamName)));
    }

    /** What becomes of a statement or of rows: usually the same under the target's name, or nothing. */
    <T extends Entry> List<T> routed(T entry, Class<T> kind) {
        List<T> result = new ArrayList<>();
        filter.wrap(new EntryOutput() {
                    @Override
                    public void write(Entry passed) {
                        result.add(kind.cast(passed));
                    }

                    @Override
                    public long mark() {
                        return result.size();
                    }

                    @Override
                    public void rewind(long mark) {
                        result.subList((int) mark, result.size()).clear();
                    }
                })
                .write(entry);
        return result;
    }
}
