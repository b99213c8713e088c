package io.drainer.engine.verify;

import io.drainer.checkpoint.TableName;
import io.drainer.spi.verify.DefinitionText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The definitions of a target and of its sources, as far as they exist.
 *
 * @param differences a phrase for each
 */
record DefinitionPair(
        Map<TableName, DefinitionText> upstream, Optional<DefinitionText> downstream, List<String> differences) {
    boolean agree() {
        return differences.isEmpty() && upstream.isEmpty() == downstream.isEmpty();
    }

    List<TableName> sources() {
        return List.copyOf(upstream.keySet());
    }

    /** The rows that MERGE and FEDERATED tables show are compared in the tables that hold them. */
    boolean haveRowsToCompare() {
        List<DefinitionText> all =
                Stream.concat(upstream.values().stream(), downstream.stream()).toList();
        return !upstream.isEmpty()
                && downstream.isPresent()
                && all.stream().noneMatch(DefinitionText::isView)
                && all.stream().anyMatch(DefinitionText::holdsRows);
    }
}
