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
import io.drainer.spi.TableReader;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.UpstreamChecks;
import java.util.Optional;

/** A MySQL server as the side that a node reads. */
public record MySqlUpstream(MySqlSourceSettings settings, Filter filter) implements Upstream {

    @Override
    public Optional<TableReader> tables() {
        return Optional.of(new MySqlTableReader(
                settings.endpoint(), filter, settings.start() instanceof MySqlSourceSettings.Start.FirstCopy));
    }

    @Override
    public MySqlSource changes() {
        return new MySqlSource(settings);
    }

    @Override
    public UpstreamChecks checks() {
        return new MySqlUpstreamChecks(settings, changes(), filter);
    }

    @Override
    public boolean logsCascades() {
        try (Session session = Session.open("upstream", settings.endpoint())) {
            return new Catalog(session).logsCascades();
        }
    }

    @Override
    public Optional<Cutover> cutover() {
        return Optional.of(downstream -> CutoverScript.read(settings.endpoint(), filter, downstream));
    }
}
