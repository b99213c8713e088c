package io.drainer.app.config;

import com.google.common.collect.ImmutableSet;
import io.drainer.app.toml.Section;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.Endpoint;
import io.drainer.tidb.adopt.GoDrainerSettings;
import io.drainer.tidb.adopt.OldTable;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads {@code [syncer.to.checkpoint]} a second time, as the Go drainer did, to find the checkpoint that it left. */
final class GoDrainerReader {

    private GoDrainerReader() {}

    /** {@code server} is the one that {@code host} names, or else the downstream, which is null for files and Kafka. */
    static GoDrainerSettings read(
            Section checkpoint, Path dataDirectory, @Nullable Endpoint downstream, @Nullable Endpoint server) {
        boolean sqlOutput = downstream != null;
        boolean sqlType = checkpoint.text("type").orElse("").strip().matches("(?i)mysql|tidb");
        boolean hasHost = checkpoint.isSet("host") && server != null && !server.equals(downstream);
        String schema = name(checkpoint, "schema").orElse(OldTable.DEFAULT_NAME.schema());
        String table = name(checkpoint, "table").orElse(OldTable.DEFAULT_NAME.table());

        ImmutableSet.Builder<OldTable> tables = ImmutableSet.builder();
        if (sqlOutput && !checkpoint.isSet("type")) {
            // Without a type it ignored host and table, so that is the first place to look.
            tables.add(new OldTable(true, new TableName(schema, OldTable.DEFAULT_NAME.table())));
        }
        if (sqlOutput || (sqlType && hasHost)) {
            tables.add(new OldTable(!hasHost, new TableName(schema, table)));
        }
        return new GoDrainerSettings(
                Optional.ofNullable(downstream),
                sqlOutput || hasHost ? Optional.ofNullable(server) : Optional.empty(),
                tables.build().asList(),
                dataDirectory.resolve("savepoint"),
                sqlType && !checkpoint.isSet("host"));
    }

    /** The Go drainer put names into SQL as they stood, so users quoted those that needed it. */
    private static Optional<String> name(Section table, String key) {
        return table.text(key).map(name -> name.replaceFirst("^`(.*)`$", "$1")).filter(name -> !name.isEmpty());
    }
}
