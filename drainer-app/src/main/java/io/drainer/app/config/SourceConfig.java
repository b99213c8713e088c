package io.drainer.app.config;

import io.drainer.kafka.source.KafkaSource;
import io.drainer.kafka.source.KafkaSourceSettings;
import io.drainer.mapping.Filter;
import io.drainer.mapping.FilterSettings;
import io.drainer.mysql.binlog.MySqlSource;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.spi.Source;
import io.drainer.tidb.TidbSource;
import io.drainer.tidb.TidbSourceSettings;
import java.time.Duration;

/** Where a node's changes come from. */
public sealed interface SourceConfig {
    /** Contacts nothing. */
    Source source();

    /** For a node with these rules. */
    default Source source(FilterSettings rules) {
        return source();
    }

    /** The server under {@code [source]}. */
    record MySql(MySqlSourceSettings settings) implements SourceConfig {
        @Override
        public MySqlSource source() {
            return new MySqlSource(settings);
        }
    }

    /** The topic under {@code [source]}, which another node fills. */
    record Kafka(KafkaSourceSettings settings) implements SourceConfig {
        @Override
        public KafkaSource source() {
            return new KafkaSource(settings);
        }
    }

    /**
     * The cluster at {@code pd-urls}.
     *
     * @param syncedAfter {@code synced-check-time}: how long only heartbeats must come before the node counts as synced
     */
    record Tidb(TidbSourceSettings settings, Duration syncedAfter) implements SourceConfig {
        @Override
        public TidbSource source() {
            return new TidbSource(settings);
        }

        @Override
        public TidbSource source(FilterSettings rules) {
            Filter filter = new Filter(rules);
            return new TidbSource(settings, table -> filter.ignoresRows(table) && filter.takesRows(table));
        }
    }
}
