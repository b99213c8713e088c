package io.drainer.app.http;

import io.drainer.app.config.ListenSettings;
import io.drainer.app.metrics.Metrics;
import io.drainer.app.metrics.PumpTraffic;
import io.drainer.app.metrics.Throughput;
import io.drainer.app.product.TidbService;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.node.Node;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Outcome;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Tasks;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a node with its port open and, for a TiDB upstream, its record in the cluster's registry. */
public final class ServedNode {
    private static final Logger LOG = LoggerFactory.getLogger(ServedNode.class);
    private static final Duration RETRY = Duration.ofMillis(250);
    private static final int RETRIES_BEFORE_WARNING = 8;
    private static final int RETRIES_PER_WARNING = 240;

    private final Node node;
    private final NodeParts parts;
    private final boolean standby;
    private final ListenSettings settings;
    private final @Nullable ClusterMember cluster;
    private final HttpRoutes routes;
    private volatile boolean fenced;
    private int failedRetries;

    public ServedNode(
            Node node, NodeParts parts, boolean standby, ListenSettings settings, Optional<TidbService> service) {
        this.node = node;
        this.parts = parts;
        this.standby = standby;
        this.settings = settings;
        this.cluster = service.map(tidb -> new ClusterMember(
                        tidb.source(),
                        tidb.source().announce(parts.id(), settings.advertised().toString(), this::commitTs),
                        tidb.syncedAfter()))
                .orElse(null);
        Throughput throughput = new Throughput(parts.clock());
        node.observe(throughput);
        PumpTraffic traffic = new PumpTraffic(parts.clock());
        if (cluster != null) {
            cluster.source().observe(traffic);
        }
        this.routes = new HttpRoutes(
                new Metrics(parts.id(), parts.relayMaxBytes(), throughput, traffic),
                node::health,
                standby,
                cluster,
                settings.remoteControl(),
                node::requestStop,
                parts.mask());
    }

    /** Nothing once the node has a new owner, whose record this process must leave alone. */
    private OptionalLong commitTs() {
        return fenced ? OptionalLong.empty() : HttpRoutes.commitTs(node.health());
    }

    private boolean isStandingBy() {
        return standby && node.health().epoch() == 0;
    }

    public Outcome run() {
        ScheduledExecutorService retries = Executors.newSingleThreadScheduledExecutor(Tasks.daemons("listen"));
        try (GrpcBridge grpc =
                        cluster == null ? null : new GrpcBridge(cluster.source().cistern(this::isStandingBy));
                Port port = new Port(settings, routes::answer, grpc)) {
            try {
                listen(port);
            } catch (IOException e) {
                if (!isTaken(e) || !(standby || mayHaveLiveOwner())) {
                    return new Outcome.Refused(new DrainerException(
                            ErrorCode.CHECK_FAILED,
                            "cannot listen on %s: %s".formatted(settings.address(), e.getMessage()),
                            "set addr to an address of this machine and a free port; each node needs its own",
                            e));
                }
                LOG.info(
                        "{} is taken, perhaps by the node's owner. Listening there after a takeover.",
                        settings.address());
                var unused = retries.scheduleWithFixedDelay(
                        () -> listenOnceOwner(port, retries), 0, RETRY.toMillis(), TimeUnit.MILLISECONDS);
            }
            Outcome outcome = node.run();
            fenced = outcome instanceof Outcome.Stopped stopped
                    && stopped.reason().code() == ErrorCode.FENCED;
            if (cluster != null) {
                // While Notify is still served, because a Pump calls it for as long as the record says "online".
                cluster.presence().close();
            }
            return outcome;
        } finally {
            retries.shutdownNow();
        }
    }

    private void listen(Port port) throws IOException {
        port.listen();
        LOG.info("Listening on {}://{}.", settings.tls().certificate() == null ? "http" : "https", settings.address());
    }

    /** Java has one exception for a port in use and for an address of another machine. Any port tells them apart. */
    private boolean isTaken(IOException failure) {
        if (!(failure.getCause() instanceof BindException)) {
            return false;
        }
        try (Socket probe = new Socket()) {
            probe.bind(new InetSocketAddress(settings.address().getHost(), 0));
            return true;
        } catch (IOException notOurs) {
            return false;
        }
    }

    /** Then the takeover decides: it refuses this process, or replaces an owner that hangs and still holds the port. */
    private boolean mayHaveLiveOwner() {
        try {
            NodeRecord record = parts.store().node(parts.id()).orElse(null);
            return record != null
                    && !record.report().state().released()
                    && !parts.folder().ownerLock.provesDead(record);
        } catch (StoreException | DrainerException unknown) {
            return false;
        }
    }

    /** Not earlier, or a standby could take the port from an owner that is restarting. */
    private void listenOnceOwner(Port port, ScheduledExecutorService retries) {
        if (node.health().epoch() == 0) {
            return;
        }
        try {
            listen(port);
            retries.shutdown();
        } catch (IOException e) {
            // An owner that has just left needs a moment to close it.
            if (++failedRetries % RETRIES_PER_WARNING == RETRIES_BEFORE_WARNING) {
                LOG.warn(
                        "Replicating without a port, because {} is still taken. End the process that holds it.",
                        settings.address());
            }
        }
    }
}
