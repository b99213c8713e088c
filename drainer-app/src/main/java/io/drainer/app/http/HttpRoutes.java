package io.drainer.app.http;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.drainer.app.http.HttpExchange.Reply;
import io.drainer.app.http.HttpExchange.Request;
import io.drainer.app.metrics.Metrics;
import io.drainer.app.metrics.Phase;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.engine.node.health.Health;
import io.drainer.tidb.Presence;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers HTTP requests from what the process knows, without asking any server. {@code /commit_ts} and {@code /state}
 * keep the envelope of TiDB Binlog, where a refusal has HTTP status 200 and code 3.
 *
 * @param cluster null unless the upstream is TiDB
 * @param stop must not wait for the node to end
 */
record HttpRoutes(
        Metrics metrics,
        Supplier<Health> health,
        boolean standby,
        @Nullable ClusterMember cluster,
        boolean remoteControl,
        Runnable stop,
        UnaryOperator<String> mask) {
    private static final Logger LOG = LoggerFactory.getLogger(HttpRoutes.class);
    private static final Pattern STATE = Pattern.compile("/state/(.+)/([^/]+)");
    private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
    private static final int DONE = 200;
    private static final int REFUSED = 3;

    Reply answer(Request request) {
        Matcher state = STATE.matcher(request.path());
        if (state.matches()) {
            return request.method().equals("PUT")
                    ? changeState(request, state.group(1), state.group(2))
                    : Reply.text(405, "Use PUT.");
        }
        if (!request.method().equals("GET") && !request.method().equals("HEAD")) {
            return Reply.text(405, "Use GET, or PUT for /state/NODE/ACTION.");
        }
        if (request.path().equals("/healthz")) {
            return Reply.text(200, "ok");
        }
        Health now = health.get();
        Phase phase = Phase.of(now, standby);
        String error =
                now.report().error() == null ? null : mask.apply(now.report().error());
        return switch (request.path()) {
            case "/readyz" ->
                Reply.text(phase == Phase.RUNNING ? 200 : 503, phase + (error == null ? "" : ": " + error));
            case "/metrics" -> new Reply(200, PROMETHEUS_TEXT, metrics.scrape(now, phase, pumps()));
            case "/status" -> Reply.json(200, status(now, phase).put("error", error));
            case "/commit_ts" -> commitTsReply(commitTs(now));
            default -> Reply.text(404, "Try /metrics, /status, /healthz or /readyz.");
        };
    }

    private ObjectNode status(Health now, Phase phase) {
        Duration lag = now.report().lag();
        ObjectNode status = JsonNodeFactory.instance.objectNode();
        if (cluster != null) {
            Map<String, Long> pumps = pumps();
            // Quiet is not enough: a node that is stuck applies nothing either.
            boolean current = phase == Phase.RUNNING
                    && Objects.equals(now.checkpoint(), now.report().received());
            status.putPOJO("PumpPos", pumps.isEmpty() ? null : pumps)
                    .put("Synced", current && metrics.throughput().quietFor().compareTo(cluster.syncedAfter()) >= 0)
                    .put("LastTS", commitTs(now).orElse(0))
                    .put("TsMap", "");
        }
        return status.put("nodeId", metrics.node().value())
                .put("state", phase.toString())
                .put("position", Objects.toString(now.checkpoint(), null))
                .put("received", Objects.toString(now.report().received(), null))
                .put("epoch", now.epoch())
                .put("lagSeconds", lag == null ? null : Double.valueOf(lag.toMillis() / 1e3))
                .put("lanes", now.laneUse().lanes())
                .put("fallbacks", now.laneUse().fallbacks());
    }

    private Reply commitTsReply(OptionalLong commitTs) {
        if (commitTs.isEmpty()) {
            return refusal(
                    cluster == null
                            ? "a MySQL upstream has no commit ts; see /status"
                            : "this process has no checkpoint yet");
        }
        ObjectNode reply = envelope(DONE, "get drainer's latest ts success!");
        reply.putObject("data").put("ts", commitTs.getAsLong());
        return Reply.json(200, reply);
    }

    static OptionalLong commitTs(Health health) {
        return health.checkpoint() instanceof CommitTimestamp timestamp
                ? OptionalLong.of(timestamp.value())
                : OptionalLong.empty();
    }

    private Reply changeState(Request request, String node, String action) {
        String client = request.client().getHostAddress();
        if (!remoteControl && !request.certified() && !request.client().isLoopbackAddress()) {
            // binlogctl ignores the reply, so only the log can tell its user.
            String reason =
                    "only loopback or a client certificate may stop this node, unless allow-remote-control = true";
            LOG.warn("Refused a request from {}: {}.", client, reason);
            return Reply.json(403, envelope(REFUSED, reason));
        }
        if (!node.equals(metrics.node().value())) {
            return refusal("invalid nodeID %s, this pump's nodeID is %s".formatted(node, metrics.node()));
        }
        if (!action.equals("pause") && !action.equals("close")) {
            return refusal("invalid action " + action);
        }
        Presence presence = cluster == null ? null : cluster.presence();
        if (presence != null && !(action.equals("pause") ? presence.pause() : presence.leave())) {
            return refusal("this pump's state is %s, apply %s failed!".formatted(presence.state(), action));
        }
        LOG.info("{} asked this node to {}.", client, action);
        stop.run();
        return Reply.json(200, envelope(DONE, "apply action %s success!".formatted(action)));
    }

    private Map<String, Long> pumps() {
        return cluster == null ? Map.of() : cluster.source().pumpPositions();
    }

    private static Reply refusal(String message) {
        return Reply.json(200, envelope(REFUSED, message));
    }

    private static ObjectNode envelope(int code, String message) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("message", message)
                .put("code", code)
                .putNull("data");
    }
}
