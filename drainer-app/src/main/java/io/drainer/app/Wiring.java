package io.drainer.app;

import com.google.common.base.Ticker;
import io.drainer.app.config.CheckpointBackend;
import io.drainer.app.config.Configuration;
import io.drainer.app.config.DefaultNodeId;
import io.drainer.app.config.HostName;
import io.drainer.app.product.UpstreamSide;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.engine.apply.ApplySettings;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.check.CheckSettings;
import io.drainer.engine.check.Checklist;
import io.drainer.engine.copy.Copier;
import io.drainer.engine.node.NodeFolder;
import io.drainer.engine.node.NodeParts;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.spi.Downstream;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.CheckName;
import io.drainer.tidb.adopt.GoDrainer;
import java.time.InstantSource;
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

    final Filter filter;
    final UpstreamSide upstreamSide;

    private final List<CheckpointStore> otherStores;

    Wiring(Configuration configuration) {
        this.configuration = configuration;
        this.id = configuration.nodeId();
        this.goDrainer = new GoDrainer(
                configuration.checkpoint().goDrainer(),
                configuration.checkpoint().open());
        this.store = goDrainer.store();
        this.filter = new Filter(
                configuration.filter(),
                new MySqlDialect(),
                !configuration.ignoredChecks().contains(CheckName.FOREIGN_KEYS));
        this.upstreamSide = configuration
                .upstream()
                .map(factory -> factory.create(filter))
                .orElseGet(() -> new UpstreamSide(new NoUpstream()));
        this.upstream = upstreamSide.upstream();

        this.otherStores = configuration.checkpoint().standard().map(CheckpointBackend::open).stream()
                .toList();
    }

    NodeParts node() {
        Downstream sink = downstream();
        NodeFolder folder = new NodeFolder(configuration.dataDirectory(), id);
        Optional<Copier> copier = Copier.between(upstream, sink, new CopyRules(filter, configuration.partialColumns()));
        return new NodeParts(
                id,
                owner(),
                folder,
                configuration.checkpoint().type(),
                store,
                otherStores,
                goDrainer,
                upstream.changes(),
                filter,
                sink,
                copier,
                checklist(sink, folder, copier),
                // The property is for tests, which need batches to end anywhere.
                new ApplySettings(
                        Integer.getInteger("drainer.batch.rows", DEFAULT_BATCH_ROWS), configuration.safeMode()),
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
                configuration.checkpoint().check());
        return new Checklist(id, store, upstream, filter, sink, settings);
    }

    Downstream downstream() {
        return configuration.downstream().create(upstreamSide, filter, this::losesCascades);
    }

    private boolean losesCascades() {
        return !configuration.ignoredChecks().contains(CheckName.FOREIGN_KEYS) && !upstream.logsCascades();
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
        upstream.changes().close();
        store.close();
        otherStores.forEach(CheckpointStore::close);
    }
}
