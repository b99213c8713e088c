package io.drainer.app;

import com.google.common.base.Ticker;
import io.drainer.app.config.CheckpointBackend;
import io.drainer.app.config.Configuration;
import io.drainer.app.config.DefaultNodeId;
import io.drainer.app.config.HostName;
import io.drainer.app.product.MySqlDownstreamFactory;
import io.drainer.app.product.TidbService;
import io.drainer.app.product.UpstreamFactory.UpstreamSide;
import io.drainer.app.toml.ConfigurationException;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.engine.apply.ApplySettings;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.check.CheckSettings;
import io.drainer.engine.check.Checklist;
import io.drainer.engine.copy.Copier;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.StartFinder;
import io.drainer.engine.node.UpstreamParts;
import io.drainer.engine.node.folder.NodeFolder;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.spi.Downstream;
import io.drainer.spi.Replica;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.CheckName;
import io.drainer.tidb.adopt.GoDrainer;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The parts of a node, built from its configuration. Building them contacts nothing. */
final class Wiring implements AutoCloseable {
    private static final int DEFAULT_BATCH_ROWS = 10_000;

    final Configuration configuration;
    final NodeId id;
    final GoDrainer goDrainer;
    final CheckpointStore store;
    final Filter filter;
    final Optional<TidbService> tidb;
    final UnaryOperator<String> mask;

    private final Optional<UpstreamSide> upstreamSide;
    private final List<CheckpointStore> otherStores;

    Wiring(Configuration configuration) {
        CheckpointBackend backend = configuration.checkpoint();
        this.configuration = configuration;
        this.id = configuration.nodeId();
        this.filter = configuration.filter();
        this.upstreamSide = configuration.upstream().map(factory -> factory.create(filter));
        this.tidb = upstreamSide.flatMap(UpstreamSide::service);
        this.goDrainer =
                new GoDrainer(backend.goDrainer(), tidb.map(TidbService::source).orElse(null), backend.open());
        this.store = goDrainer.store();
        this.mask = configuration.findings().secrets()::mask;
        this.otherStores = backend.standard().stream().map(Supplier::get).toList();
    }

    NodeParts node() {
        return new NodeParts(
                id,
                owner(),
                new NodeFolder(configuration.dataDirectory(), id),
                configuration.checkpoint().type(),
                store,
                otherStores,
                goDrainer,
                filter,
                downstream(),
                !configuration.ignoredChecks().contains(CheckName.TABLES),
                // The property is for tests, which need batches to end anywhere.
                new ApplySettings(
                        Integer.getInteger("drainer.batch.rows", DEFAULT_BATCH_ROWS),
                        configuration.lanes(),
                        configuration.safeMode()),
                configuration.relayMaxBytes(),
                InstantSource.system(),
                Ticker.systemTicker(),
                mask);
    }

    /** Only for a command that was wired with it. */
    Upstream upstream() {
        return upstreamSide.orElseThrow().upstream();
    }

    Optional<Copier> copier(NodeParts node) {
        CopyRules rules = new CopyRules(filter, configuration.partialColumns());
        return Copier.between(upstream(), node.sink(), rules, configuration.ignoredChecks());
    }

    UpstreamParts upstreamParts(NodeParts node) {
        Optional<Copier> copier = copier(node);
        return new UpstreamParts(upstream().changes(), copier, checklist(node, copier));
    }

    CheckpointEditor editor() {
        return new CheckpointEditor(node());
    }

    /** Makes every check, and changes nothing. */
    CheckReport check() {
        NodeParts node = node();
        Optional<Copier> copier = copier(node);
        Checklist checklist = checklist(node, copier);
        return checklist.report(
                new StartFinder(node, new UpstreamParts(upstream().changes(), copier, checklist)));
    }

    private Checklist checklist(NodeParts node, Optional<Copier> copier) {
        CheckSettings settings = new CheckSettings(
                configuration.ignoredChecks(),
                copier.filter(Copier::copiesAtFirstStart).isPresent(),
                configuration.dataDirectory(),
                configuration.relayMaxBytes(),
                node.folder()::showsAnEarlierRun,
                configuration.checkpoint().check());
        return new Checklist(id, store, upstream(), filter, node.sink(), settings);
    }

    private Downstream downstream() {
        return configuration.downstream().create(upstreamSide, filter, this::losesCascades);
    }

    /** The downstream of a command that compares tables. */
    Replica requireReplica(String command) {
        return downstream()
                .replica()
                .orElseThrow(() -> wrongDownstream(command, "a MySQL or TiDB", "db-type = \"mysql\" or \"tidb\""));
    }

    /** For a command about triggers and events, which no other downstream has. */
    void requireMySqlDownstream(String command) {
        if (!(configuration.downstream() instanceof MySqlDownstreamFactory server)) {
            throw wrongDownstream(command, "a MySQL", "db-type = \"mysql\"");
        }
        if (!server.isMySql()) {
            throw configuration
                    .findings()
                    .refusal(
                            "syncer.db-type",
                            "'%s' needs a MySQL downstream: TiDB has no triggers or events".formatted(command),
                            "move their work into the application, and raise the AUTO_INCREMENT counters by hand with ALTER TABLE");
        }
    }

    private ConfigurationException wrongDownstream(String command, String kind, String setting) {
        String fault = "'%s' needs %s downstream, and this one is \"%s\""
                .formatted(command, kind, configuration.downstreamType());
        return wrongSide("syncer.db-type", fault, setting);
    }

    /** What only a MySQL upstream offers to that command. */
    <T> T requireOfUpstream(String command, Optional<T> offer) {
        String fault = "'%s' needs a MySQL upstream, and this node has none".formatted(command);
        return offer.orElseThrow(() -> wrongSide("source", fault, "type = \"mysql\" under [source]"));
    }

    private ConfigurationException wrongSide(String key, String fault, String setting) {
        return configuration.findings().refusal(key, fault, "use it on a node with " + setting);
    }

    private boolean losesCascades() {
        return !configuration.ignoredChecks().contains(CheckName.FOREIGN_KEYS)
                && (upstreamSide.isEmpty() || !upstream().logsCascades());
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
        tidb.ifPresent(service -> service.source().close());
        store.close();
        otherStores.forEach(CheckpointStore::close);
    }
}
