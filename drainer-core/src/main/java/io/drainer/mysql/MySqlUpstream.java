package io.drainer.mysql;

import io.drainer.mysql.binlog.MySqlSource;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.spi.Source;
import io.drainer.spi.Upstream;

/** A MySQL server as the side that a node reads. */
public final class MySqlUpstream implements Upstream {
    private final MySqlSourceSettings settings;
    private final MySqlSource source;

    public MySqlUpstream(MySqlSourceSettings settings) {
        this.settings = settings;
        this.source = new MySqlSource(settings);
    }

    public MySqlSourceSettings settings() {
        return settings;
    }

    @Override
    public Source changes() {
        return source;
    }
}
