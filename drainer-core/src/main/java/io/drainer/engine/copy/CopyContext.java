package io.drainer.engine.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.spi.copy.CopyHost;
import io.drainer.spi.copy.CopyTargets;
import io.drainer.spi.copy.TableReader;
import java.util.Collection;
import java.util.function.UnaryOperator;

/** What all parts of one run of the copy work with. */
record CopyContext(
        TableReader reader, CopyRules rules, CopyTargets targets, UnaryOperator<TableName> fold, CopyHost host) {
    Filter filter() {
        return rules.filter();
    }

    TableMap map(Collection<TableName> upstreamNames) {
        return filter().map(upstreamNames, fold);
    }

    boolean lacksConnections(Throwable failure) {
        return reader.lacksConnections(failure) || targets.lacksConnections(failure);
    }

    /** Drops a table or view, through the node's own connection. */
    void remove(TableName target) {
        targets.removal(target).forEach(host::execute);
    }
}
