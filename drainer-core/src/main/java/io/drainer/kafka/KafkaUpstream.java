package io.drainer.kafka;

import io.drainer.kafka.source.KafkaSource;
import io.drainer.kafka.source.KafkaSourceSettings;
import io.drainer.spi.Source;
import io.drainer.spi.Upstream;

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
}
