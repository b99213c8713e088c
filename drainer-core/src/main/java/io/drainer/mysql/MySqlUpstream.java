package io.drainer.mysql;

import io.drainer.mapping.Filter;
import io.drainer.mysql.binlog.MySqlSource;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.checks.MySqlUpstreamChecks;
import io.drainer.mysql.copy.MySqlTableReader;
import io.drainer.mysql.cutover.CutoverScript;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.Cutover;
import io.drainer.spi.Source;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.UpstreamChecks;
import io.drainer.spi.copy.TableReader;
import java.util.Optional;

/** A MySQL server as the side that a node reads. */
public final class MySqlUpstream implements Upstream {
    private final MySqlSourceSettings settings;
    private final MySqlSource source;
    private final Filter filter;

    public MySqlUpstream(MySqlSourceSettings settings, Filter filter) {
        this.settings = settings;
        this.source = new MySqlSource(settings);
        this.filter = filter;
    }

    public MySqlSourceSettings settings() {
        return settings;
    }

    @Override
    public Optional<TableReader> tables() {
        return Optional.of(new MySqlTableReader(
                settings.endpoint(), settings.start() instanceof MySqlSourceSettings.Start.Snapshot));
    }

    @Override
    public Source changes() {
        return source;
    }

    @Override
    public UpstreamChecks checks() {
        return new MySqlUpstreamChecks(settings, source, filter);
    }

    @Override
    public boolean logsCascades() {
        try (Session session = Session.open("upstream", settings.endpoint())) {
            return new Catalog(session).logsCascades();
        }
    }

    @Override
    public Optional<Cutover> cutover() {
        return Optional.of(() -> CutoverScript.read(settings.endpoint(), filter));
    }
}
