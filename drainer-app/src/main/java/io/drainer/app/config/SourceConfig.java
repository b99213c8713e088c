package io.drainer.app.config;

import io.drainer.kafka.KafkaUpstream;
import io.drainer.kafka.source.KafkaSourceSettings;
import io.drainer.mapping.Filter;
import io.drainer.mysql.MySqlUpstream;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.spi.Upstream;
import io.drainer.tidb.TidbSourceSettings;
import io.drainer.tidb.TidbUpstream;
import java.time.Duration;

/** Where a node's changes come from. */
public sealed interface SourceConfig {
    /** Contacts nothing. */
    Upstream upstream(Filter filter);

    /** The server under {@code [source]}. */
    record MySql(MySqlSourceSettings settings) implements SourceConfig {
        @Override
        public Upstream upstream(Filter filter) {
            return new MySqlUpstream(settings, filter);
        }
    }

    /** The topic under {@code [source]}, which another node fills. */
    record Kafka(KafkaSourceSettings settings) implements SourceConfig {
        @Override
        public Upstream upstream(Filter filter) {
            return new KafkaUpstream(settings);
        }
    }

    /**
     * The cluster at {@code pd-urls}.
     *
     * @param syncedAfter {@code synced-check-time}: how long only heartbeats must come before the node counts as synced
     */
    record Tidb(TidbSourceSettings settings, Duration syncedAfter) implements SourceConfig {
        @Override
        public Upstream upstream(Filter filter) {

            return new TidbUpstream(settings, table -> filter.ignoresRows(table) && filter.takesRows(table));
        }
    }
}
