package io.drainer.kafka;

import io.drainer.checkpoint.Position;
import io.drainer.kafka.source.KafkaSource;
import io.drainer.kafka.source.KafkaSourceSettings;
import io.drainer.spi.Source;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.SourceChecks;
import io.drainer.spi.check.UpstreamChecks;
import io.drainer.spi.copy.TableReader;
import java.util.Map;
import java.util.Optional;

/** A topic that another node fills, as the side that a node reads. */
public final class KafkaUpstream implements Upstream {
    private final KafkaSourceSettings settings;
    private final KafkaSource source;

    public KafkaUpstream(KafkaSourceSettings settings) {
        this.settings = settings;
        this.source = new KafkaSource(settings);
    }

    public KafkaSourceSettings settings() {
        return settings;
    }

    @Override
    public Source changes() {
        return source;
    }

    @Override
    public UpstreamChecks checks() {
        Optional<Position> named = settings.start() instanceof KafkaSourceSettings.Start.At at
                ? Optional.of(at.position())
                : Optional.empty();
        return new SourceChecks(source, named, false, Map.of());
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
