package io.drainer.engine.node;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.engine.apply.ApplySettings;
import io.drainer.engine.node.folder.NodeFolder;
import io.drainer.mapping.Filter;
import io.drainer.spi.Downstream;
import io.drainer.spi.Predecessor;
import io.drainer.spi.TableSink;
import io.drainer.state.Marker;
import java.time.InstantSource;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What a node is made of, but for its {@link UpstreamParts}. Nothing here has been contacted yet, and the clocks are passed
 * in, so that a simulation can drive the same logic.
 *
 * @param owner this process, in words for a person, and unlike any other's
 * @param backend the name of the store's backend
 * @param otherStores where a checkpoint would be if the backend had been changed; only asked before a first start
 * @param checksTables false if the user has waived the check that the two sides' tables have one shape
 * @param mask removes secrets from text that is about to be published
 */
public record NodeParts(
        NodeId id,
        String owner,
        NodeFolder folder,
        String backend,
        CheckpointStore store,
        List<CheckpointStore> otherStores,
        Predecessor predecessor,
        Filter filter,
        Downstream sink,
        boolean checksTables,
        ApplySettings apply,
        long relayMaxBytes,
        InstantSource clock,
        Ticker ticker,
        UnaryOperator<String> mask) {

    Marker marker() {
        return Marker.of(id, store, sink instanceof TableSink tables ? tables : null);
    }
}
