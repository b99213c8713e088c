package io.drainer.app.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.binlog.MySqlSourceSettings.Start;
import io.drainer.mysql.server.Endpoint;
import java.util.Optional;

/** Reads {@code [source]}. */
final class SourceReader {
    private static final String START_FORMS = "write start = \"snapshot\", \"latest\", \"earliest\", a GTID set such as"
            + " \"3e11fa47-71ca-11e1-9e33-c80aa9429562:1-23\", or a file and offset such as \"binlog.000012:4\"";

    private SourceReader() {}

    static Optional<MySqlSourceSettings> read(Section root, boolean needed) {
        Section source = root.table("source");
        if (!needed) {
            source.markUnused();
        }
        if (root.has("source")) {
            source.require("host", "add host = \"...\" under [source]");
        }
        source.choice("type", ImmutableMap.of("mysql", "mysql", "kafka", "kafka"));
        Endpoint endpoint = EndpointReader.read(source);
        Optional<Start> start = source.parse("start", SourceReader::start, START_FORMS);
        if (start.equals(Optional.of(new Start.At(GtidSet.EMPTY)))) {
            source.notice(
                    "start", "is the empty GTID set, so a first start begins at the upstream's first transaction");
        }
        return needed
                ? Optional.of(new MySqlSourceSettings(endpoint, start.orElseGet(Start.Snapshot::new)))
                : Optional.empty();
    }

    private static Start start(String text) {
        return switch (Ascii.toLowerCase(text)) {
            case "latest" -> new Start.Latest();
            case "earliest" -> new Start.Earliest();
            case "snapshot" -> new Start.Snapshot();
            default -> {
                Position position = Position.parse(text);
                checkArgument(!(position instanceof CommitTimestamp), "a bare number is not a position in a binlog");
                yield new Start.At(position);
            }
        };
    }
}
