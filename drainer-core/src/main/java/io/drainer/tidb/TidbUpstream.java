package io.drainer.tidb;

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.TableReader;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.SourceChecks;
import io.drainer.spi.check.UpstreamChecks;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A TiDB cluster as the side that a node reads. */
public final class TidbUpstream implements Upstream {
    private final TidbSourceSettings settings;
    private final TidbSource source;

    /** @param filteredByKind the tables of which an event filter takes some kinds of row change and leaves others */
    public TidbUpstream(TidbSourceSettings settings, Predicate<TableName> filteredByKind) {
        this.settings = settings;
        this.source = new TidbSource(settings, filteredByKind);
    }

    @Override
    public TidbSource changes() {
        return source;
    }

    @Override
    public UpstreamChecks checks() {
        Optional<Position> named = settings.initialCommitTs() > TidbSourceSettings.OLDEST
                ? Optional.of(new CommitTimestamp(settings.initialCommitTs()))
                : Optional.empty();
        return new SourceChecks(source, named, Map.of(CheckName.BINLOG, new ClusterBinlogCheck(source)));
    }

    @Override
    public Optional<TableReader> tables() {
        return Optional.empty();
    }

    @Override
    public boolean logsCascades() {
        return true;
    }
}
