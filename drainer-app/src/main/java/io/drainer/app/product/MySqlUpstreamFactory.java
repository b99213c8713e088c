package io.drainer.app.product;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import io.drainer.app.product.UpstreamFactory.UpstreamSide;
import io.drainer.app.toml.Section;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.mapping.Filter;
import io.drainer.mysql.MySqlUpstream;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.binlog.MySqlSourceSettings.Start;
import io.drainer.mysql.server.Endpoint;
import java.util.Optional;

/** The MySQL server under {@code [source]}. */
public record MySqlUpstreamFactory(MySqlSourceSettings settings) implements UpstreamFactory {
    private static final String START_FORMS = "write start = \"snapshot\", \"latest\", \"earliest\", a GTID set such as"
            + " \"3e11fa47-71ca-11e1-9e33-c80aa9429562:1-23\", MariaDB's GTIDs such as \"0-1-23\","
            + " or a file and offset such as \"binlog.000012:4\"";

    static UpstreamFactory read(Section source) {
        if (source.isPresent()) {
            source.require("host", "add host = \"...\" under [source]");
        }
        Endpoint endpoint = EndpointReader.read(source);
        Start start =
                source.parse("start", MySqlUpstreamFactory::start, START_FORMS).orElseGet(Start.FirstCopy::new);
        if (start.equals(new Start.At(GtidSet.EMPTY))) {
            source.notice(
                    "start", "is the empty GTID set, so a first start begins at the upstream's first transaction");
        }
        return new MySqlUpstreamFactory(new MySqlSourceSettings(endpoint, start));
    }

    private static Start start(String text) {
        return switch (Ascii.toLowerCase(text)) {
            case "latest" -> new Start.Latest();
            case "earliest" -> new Start.Earliest();
            case "snapshot" -> new Start.FirstCopy();
            default -> {
                Position position = Position.parse(text);
                checkArgument(!(position instanceof CommitTimestamp), "a bare number is not a position in a binlog");
                yield new Start.At(position);
            }
        };
    }

    @Override
    public UpstreamSide create(Filter filter) {
        return new UpstreamSide(
                new MySqlUpstream(settings, filter), Optional.of(settings.endpoint()), Optional.empty());
    }
}
