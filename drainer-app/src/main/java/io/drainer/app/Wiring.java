package io.drainer.app;

import com.google.common.base.Ticker;
import io.drainer.app.config.Configuration;
import io.drainer.app.config.DefaultNodeId;
import io.drainer.app.config.HostName;
import io.drainer.app.config.SinkConfig;
import io.drainer.app.config.SourceConfig;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.engine.apply.ApplySettings;
import io.drainer.engine.apply.BatchLimits;
import io.drainer.engine.copy.Copier;
import io.drainer.engine.copy.CopySettings;
import io.drainer.engine.node.NodeFolder;
import io.drainer.engine.node.NodeParts;
import io.drainer.file.FileSink;
import io.drainer.kafka.sink.KafkaSink;
import io.drainer.mapping.Filter;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.sink.MySqlSink;
import io.drainer.mysql.sink.MySqlSinkSettings;
import io.drainer.mysql.sink.rows.MySqlOrigin;
import io.drainer.mysql.sink.rows.Origin;
import io.drainer.spi.CheckName;
import io.drainer.spi.Downstream;
import io.drainer.spi.Source;
import io.drainer.spi.TableSink;
import io.drainer.spi.Upstream;
import io.drainer.tidb.TidbSourceSettings;
import io.drainer.tidb.adopt.GoDrainer;
import java.time.Clock;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** The parts of a node, built from its configuration. Building them contacts nothing. */
final class Wiring implements AutoCloseable {
    private static final int DEFAULT_BATCH_ROWS = 10_000;

    final Configuration configuration;
    final NodeId id;
    final GoDrainer goDrainer;
    final CheckpointStore store;
    final Upstream upstream;
    final Source source;

    private final List<CheckpointStore> otherStores;

    Wiring(Configuration configuration) {
        this.configuration = configuration;
        this.id = configuration.nodeId();
        this.goDrainer = new GoDrainer(
                configuration.checkpoint().goDrainer(),
                configuration.upstream().orElse(null) instanceof SourceConfig.Tidb tidb
                        && tidb.settings().initialCommitTs() == TidbSourceSettings.NOW,
                configuration.checkpoint().open());
        this.store = goDrainer.store();
        this.upstream = configuration
                .upstream()
                .map(configured -> configured.upstream(configuration.filter()))
                .orElseGet(NoUpstream::new);
        this.source = upstream.changes();
        this.otherStores =
                configuration.checkpoint().openDefaultIfAnother().stream().toList();
    }

    NodeParts node() {
        Filter filter = new Filter(
                configuration.filter(),
                new MySqlDialect(),
                !configuration.ignoredChecks().contains(CheckName.FOREIGN_KEYS));
        Downstream sink = sink();
        return new NodeParts(
                id,
                owner(),
                new NodeFolder(configuration.dataDirectory(), id),
                configuration.checkpoint().type(),
                store,
                otherStores,
                goDrainer,
                source,
                filter,
                sink,
                copier(filter, sink),
                Checklists.of(configuration),
                // The property is for tests, which need batches to end anywhere.
                new ApplySettings(
                        BatchLimits.forHeap(Integer.getInteger("drainer.batch.rows", DEFAULT_BATCH_ROWS)),
                        configuration.safeMode()),
                configuration.relayMaxBytes(),
                InstantSource.system(),
                Ticker.systemTicker(),
                configuration.secrets()::mask);
    }

    private Downstream sink() {
        if (configuration.destination() instanceof SinkConfig.Folder folder) {
            return new FileSink(folder.settings(), Clock.system(ZoneId.systemDefault()), this::losesCascades);
        }
        if (configuration.destination() instanceof SinkConfig.Kafka kafka) {
            return new KafkaSink(
                    kafka.settings(),
                    () -> source.configuredStart().upstreamId(),
                    ZoneId.systemDefault(),
                    this::losesCascades);
        }
        return new MySqlSink(new MySqlSinkSettings(
                configuration.downstream(),
                configuration.sessionVariables(),
                configuration.partialColumns(),
                origin()));
    }

    private Origin origin() {
        Filter filter = new Filter(configuration.filter(), new MySqlDialect());
        return configuration.upstream().orElse(null) instanceof SourceConfig.MySql mySql
                ? new MySqlOrigin(mySql.settings().endpoint(), filter::takesRows, filter::route)
                : Origin.UNKNOWN;
    }

    /** A topic does not say whether the server behind it logs cascades, so it is taken not to. */
    private boolean losesCascades() {
        if (configuration.ignoredChecks().contains(CheckName.FOREIGN_KEYS)) {
            return false;
        }
        if (!(configuration.upstream().orElse(null) instanceof SourceConfig.MySql mySql)) {
            return true;
        }
        try (CheckedServer upstream =
                CheckedServer.connect("upstream", mySql.settings().endpoint())) {
            return !upstream.logsCascades();
        }
    }

    private Optional<Copier> copier(Filter filter, Downstream sink) {
        if (!(sink instanceof TableSink tables)
                || !(configuration.upstream().orElse(null) instanceof SourceConfig.MySql mySql)) {
            return Optional.empty();
        }
        MySqlSourceSettings upstream = mySql.settings();
        boolean keepsDefinitions =
                configuration.partialColumns() || !configuration.filter().syncDdl();
        return Optional.of(new Copier(
                new CopySettings(
                        upstream.endpoint(),
                        configuration.downstream(),
                        upstream.start() instanceof MySqlSourceSettings.Start.Snapshot,
                        keepsDefinitions),
                filter,
                tables));
    }

    private static String owner() {
        return "%s pid %d".formatted(HostName.get(), ProcessHandle.current().pid());
    }

    /** For commands that give the node a checkpoint. */
    void rememberDefaultId() {
        configuration.defaultNodeId().ifPresent(DefaultNodeId::remember);
    }

    @Override
    public void close() {
        source.close();
        store.close();
        otherStores.forEach(CheckpointStore::close);
    }
}
