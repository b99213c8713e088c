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
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.check.CheckSettings;
import io.drainer.engine.check.Checklist;
import io.drainer.engine.copy.Copier;
import io.drainer.engine.copy.CopyThreads;
import io.drainer.engine.node.NodeFolder;
import io.drainer.engine.node.NodeParts;
import io.drainer.file.FileSink;
import io.drainer.kafka.sink.KafkaSink;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mysql.checks.server.StoreCheck;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.sink.MySqlSink;
import io.drainer.mysql.sink.MySqlSinkSettings;
import io.drainer.mysql.sink.rows.MySqlOrigin;
import io.drainer.mysql.sink.rows.Origin;
import io.drainer.spi.Downstream;
import io.drainer.spi.Source;
import io.drainer.spi.TableSink;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.tidb.TidbSourceSettings;
import io.drainer.tidb.adopt.GoDrainer;
import io.drainer.tidb.adopt.GoDrainerSettings;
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
    private final Filter filter;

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
        this.filter = new Filter(
                configuration.filter(),
                new MySqlDialect(),
                !configuration.ignoredChecks().contains(CheckName.FOREIGN_KEYS));
        this.upstream = configuration
                .upstream()
                .map(configured -> configured.upstream(filter))
                .orElseGet(NoUpstream::new);
        this.source = upstream.changes();
        this.otherStores =
                configuration.checkpoint().openDefaultIfAnother().stream().toList();
    }

    NodeParts node() {
        Downstream sink = sink();
        NodeFolder folder = new NodeFolder(configuration.dataDirectory(), id);
        Optional<Copier> copier = copier(filter, sink);
        return new NodeParts(
                id,
                owner(),
                folder,
                configuration.checkpoint().type(),
                store,
                otherStores,
                goDrainer,
                source,
                filter,
                sink,
                copier,
                checklist(sink, folder, copier),
                // The property is for tests, which need batches to end anywhere.
                new ApplySettings(
                        BatchLimits.forHeap(Integer.getInteger("drainer.batch.rows", DEFAULT_BATCH_ROWS)),
                        configuration.safeMode()),
                configuration.relayMaxBytes(),
                InstantSource.system(),
                Ticker.systemTicker(),
                configuration.secrets()::mask);
    }

    /** Makes every check, and changes nothing. */
    CheckReport check() {
        NodeParts node = node();
        return checklist(node.sink(), node.folder(), node.copier()).report(node);
    }

    private Checklist checklist(Downstream sink, NodeFolder folder, Optional<Copier> copier) {
        CheckSettings settings = new CheckSettings(
                configuration.ignoredChecks(),
                copier.filter(Copier::copiesAtFirstStart).isPresent(),
                configuration.dataDirectory(),
                configuration.relayMaxBytes(),
                folder::showsAnEarlierRun,
                storeCheck());
        return new Checklist(id, store, upstream, filter, sink, settings);
    }

    /** The downstream's checks cover a MySQL store that has the downstream's server and account. */
    private Optional<Check> storeCheck() {
        GoDrainerSettings servers = configuration.checkpoint().goDrainer();
        return servers.checkpointServer()
                .filter(server -> configuration.checkpoint().type().equals("mysql")
                        && !servers.downstream().equals(Optional.of(server)))
                .map(StoreCheck::new);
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
        return new MySqlSink(
                new MySqlSinkSettings(
                        configuration.downstream(),
                        configuration.sessionVariables(),
                        configuration.partialColumns(),
                        origin()),
                filter);
    }

    private Origin origin() {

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
        try (Session upstream = Session.open("upstream", mySql.settings().endpoint())) {
            return !new Catalog(upstream).logsCascades();
        }
    }

    private Optional<Copier> copier(Filter filter, Downstream sink) {
        CopyRules rules = new CopyRules(filter, configuration.partialColumns());
        return sink instanceof TableSink tables
                ? upstream.tables().map(reader -> new Copier(reader, rules, tables, CopyThreads.REAL))
                : Optional.empty();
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
