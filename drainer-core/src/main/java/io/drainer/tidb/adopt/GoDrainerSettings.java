package io.drainer.tidb.adopt;

import static java.util.Objects.requireNonNullElse;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.Endpoint;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the Go drainer would have made of the configuration.
 *
 * @param downstream empty if the output is files or Kafka
 * @param checkpointServer the one that {@code host} under {@code [syncer.to.checkpoint]} names, or else the downstream
 * @param tables where its row may be, in the order to look in; none if it kept a file
 * @param typeWithoutHost to the Go drainer that meant 127.0.0.1:3306
 */
public record GoDrainerSettings(
        Optional<Endpoint> downstream,
        Optional<Endpoint> checkpointServer,
        List<OldTable> tables,
        Path savepointFile,
        boolean typeWithoutHost) {
    /** With another schema or table in place of the configured one. */
    GoDrainerSettings lookingIn(@Nullable String schema, @Nullable String table) {
        List<OldTable> others = tables.stream()
                .map(old -> new OldTable(
                        old.inDownstream(),
                        new TableName(
                                requireNonNullElse(schema, old.name().schema()),
                                requireNonNullElse(table, old.name().table()))))
                .distinct()
                .toList();
        return new GoDrainerSettings(downstream, checkpointServer, others, savepointFile, typeWithoutHost);
    }

    /** Where the Go drainer would have looked, and on request the file that it read only for other outputs. */
    List<OldLocation> places(String clusterId, boolean alsoFile) {
        List<OldLocation> places = new ArrayList<>();
        tables.forEach(table -> places.add(new OldLocation.TableRow(table, clusterId)));
        if (alsoFile || places.isEmpty()) {
            places.add(new OldLocation.File(clusterId));
        }
        return places;
    }

    Optional<Endpoint> server(OldTable table) {
        return table.inDownstream() ? downstream : checkpointServer;
    }
}
