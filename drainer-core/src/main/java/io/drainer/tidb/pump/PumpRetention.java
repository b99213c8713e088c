package io.drainer.tidb.pump;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.google.common.primitives.Doubles;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.tidb.cluster.CallFailures;
import io.drainer.tidb.cluster.Http;
import io.drainer.tidb.cluster.Pump;
import io.drainer.tidb.cluster.Timestamps;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Finds out how far back the Pumps reach. A Pump collects binlogs by age, waits for no drainer, and answers a request
 * for collected ones with what it still has and no error. Only a gauge in its metrics tells.
 */
public record PumpRetention(Http http) {
    private static final String GAUGE = "binlog_pump_storage_gc_ts ";
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** The earliest position from which every one of these Pumps has all its binlogs; 0 if none has collected any. */
    public long oldest(List<Pump> pumps) {
        return pumps.stream().mapToLong(this::collectedUpTo).max().orElse(0);
    }

    /** Returns if the Pump still has all that it logged after the position. */
    public void requireHolds(Pump pump, long position) {
        long collected = collectedUpTo(pump);
        if (collected > position) {
            throw new DrainerException(
                    ErrorCode.POSITION_PURGED,
                    "the stream must go on after commit ts %d, but Pump %s has collected its binlogs up to %d (%s)"
                            .formatted(position, pump.nodeId(), collected, new CommitTimestamp(collected).time()),
                    "copy the tables again and set the checkpoint to the commit ts of the copy; a longer gc in"
                            + " pump.toml allows a longer stop");
        }
    }

    private long collectedUpTo(Pump pump) {
        try {
            double millis = http.get(
                            HostAndPort.fromString(pump.host()), "/metrics", PATIENCE, PumpRetention::readGauge)
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.WRONG_UPSTREAM,
                            "%s does not report %s, so lost binlogs would go unnoticed".formatted(pump, GAUGE.strip()),
                            "run Pump 3.0 or later, and let /metrics through to its port"));
            // Milliseconds are far below 2^53, so the double is exact.
            return Timestamps.ofMillis((long) millis);
        } catch (IOException e) {
            pump.requireNotPaused();
            throw CallFailures.of(pump.toString(), e);
        }
    }

    private static Optional<Double> readGauge(InputStream body) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(body, UTF_8));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (line.startsWith(GAUGE)) {
                return Optional.ofNullable(Doubles.tryParse(line.substring(GAUGE.length())));
            }
        }
        return Optional.empty();
    }
}
