package io.drainer.app.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import io.drainer.app.http.HttpExchange.Reply;
import io.drainer.app.http.HttpExchange.Request;
import io.drainer.app.metrics.Metrics;
import io.drainer.app.metrics.PumpTraffic;
import io.drainer.app.metrics.Throughput;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Report;
import io.drainer.engine.node.health.Health;
import io.drainer.engine.node.health.LaneUse;
import java.net.InetAddress;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The addresses here are only values. Nothing is dialled. */
class HttpRoutesTest {
    private static final InetAddress LOCAL = InetAddresses.forString("::1");
    private static final InetAddress REMOTE = InetAddresses.forString("192.0.2.1");
    private static final LaneUse LANES = new LaneUse(0, 3);
    private static final Health WAITING = new Health(
            1, new Report(NodeState.WAITING, null, null, "hunter2 is refused"), null, null, 0, LANES, Map.of());

    private final AtomicInteger stops = new AtomicInteger();

    private HttpRoutes routes(Health health, boolean remoteControl) {
        Metrics metrics = new Metrics(
                new NodeId("db/1:8249"),
                1,
                new Throughput(InstantSource.system()),
                new PumpTraffic(InstantSource.system()));
        return new HttpRoutes(
                metrics,
                () -> health,
                true,
                null,
                remoteControl,
                stops::incrementAndGet,
                text -> text.replace("hunter2", "***"));
    }

    @Test
    void onlyLoopbackACertificateOrAnOpenedPortMayStopTheNode() {
        String pause = "/state/db/1:8249/pause";
        assertThat(routes(WAITING, false)
                        .answer(new Request("PUT", pause, REMOTE, false))
                        .status())
                .isEqualTo(403);
        assertThat(routes(WAITING, true)
                        .answer(new Request("GET", pause, LOCAL, true))
                        .status())
                .isEqualTo(405);
        assertThat(stops).hasValue(0);

        assertThat(List.of(
                        routes(WAITING, false).answer(new Request("PUT", pause, LOCAL, false)),
                        routes(WAITING, false).answer(new Request("PUT", pause, REMOTE, true)),
                        routes(WAITING, true).answer(new Request("PUT", pause, REMOTE, false))))
                .extracting(Reply::body)
                .containsOnly("{\"message\":\"apply action pause success!\",\"code\":200,\"data\":null}\n");
        assertThat(stops).hasValue(3);
    }

    @Test
    void refusesAnotherNodeOrActionInTheOldWords() {
        HttpRoutes routes = routes(WAITING, false);
        assertThat(routes.answer(new Request("PUT", "/state/other/close", LOCAL, false))
                        .body())
                .contains("invalid nodeID other, this pump's nodeID is db/1:8249", "\"code\":3");
        assertThat(routes.answer(new Request("PUT", "/state/db/1:8249/start", LOCAL, false))
                        .body())
                .contains("invalid action start", "\"code\":3");
        assertThat(stops).hasValue(0);
    }

    @Test
    void isHealthyButNotReadyOnStandbyAndThroughAnOutage() {
        Health standingBy = new Health(0, Report.of(NodeState.RUNNING), null, null, 0, LANES, Map.of());
        assertThat(get(standingBy, "/healthz").status()).isEqualTo(200);
        assertThat(get(standingBy, "/readyz")).isEqualTo(Reply.text(503, "standby"));
        Health withoutStore = new Health(0, WAITING.report(), null, null, 0, LANES, Map.of());
        assertThat(get(withoutStore, "/readyz").body()).startsWith("waiting");

        assertThat(get(WAITING, "/healthz").status()).isEqualTo(200);
        assertThat(get(WAITING, "/readyz")).isEqualTo(Reply.text(503, "waiting: *** is refused"));
        assertThat(get(WAITING, "/status").body())
                .contains("\"lagSeconds\":null,\"lanes\":0,\"fallbacks\":3")
                .doesNotContain("hunter2");
        assertThat(get(WAITING, "/commit_ts").body()).contains("\"code\":3");
        assertThat(get(WAITING, "/").status()).isEqualTo(404);
    }

    private Reply get(Health health, String path) {
        return routes(health, false).answer(new Request("GET", path, REMOTE, false));
    }
}
