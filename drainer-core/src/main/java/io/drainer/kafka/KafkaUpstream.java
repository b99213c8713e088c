package io.drainer.kafka;

import io.drainer.checkpoint.Position;
import io.drainer.kafka.source.KafkaSource;
import io.drainer.kafka.source.KafkaSourceSettings;
import io.drainer.spi.Source;
import io.drainer.spi.TableReader;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.SourceChecks;
import io.drainer.spi.check.UpstreamChecks;
import java.util.Map;
import java.util.Optional;

/** A topic that another node fills, as the side that a node reads. */
public record KafkaUpstream(KafkaSourceSettings settings) implements Upstream {

    @Override
    public Source changes() {
        return new KafkaSource(settings);
    }

    @Override
    public UpstreamChecks checks() {
        Optional<Position> named = settings.start() instanceof KafkaSourceSettings.Start.At at
                ? Optional.of(at.position())
                : Optional.empty();
        return new SourceChecks(changes(), named, Map.of());
    }

    @Override
    public Optional<TableReader> tables() {
        return Optional.empty();
    }

    /** A topic does not say whether the server behind it does. */
    @Override
    public boolean logsCascades() {
        return false;
    }
}
