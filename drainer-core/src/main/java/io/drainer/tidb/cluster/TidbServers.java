package io.drainer.tidb.cluster;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.net.HostAndPort;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The status port of whichever TiDB server answers. They all serve the same schema. Thread-safe. */
public final class TidbServers implements StatusPort {
    /** An old server loads its whole history before it sends a byte. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    /** TiDB answers 400 both for what it does not have and for what it cannot read just now. */
    private static final Pattern ABSENT = Pattern.compile("does ?n.t exist");

    private final List<HostAndPort> configured;
    private final Registry registry;
    private final Http http;
    private volatile @Nullable HostAndPort answered;

    /** @param configured empty to find the servers in the registry */
    public TidbServers(List<HostAndPort> configured, Registry registry, Http http) {
        this.configured = configured;
        this.registry = registry;
        this.http = http;
    }

    @Override
    public <T> Optional<T> get(String pathAndQuery, Http.ReplyParser<T> reader) {
        Map<HostAndPort, RuntimeException> failures = new LinkedHashMap<>();
        // The registry is read only once the last server has failed, so a stream outlives an outage of PD.
        Iterable<HostAndPort> others = () -> (configured.isEmpty() ? registry.statusPorts() : configured).iterator();
        for (HostAndPort server : Iterables.concat(Stream.ofNullable(answered).toList(), others)) {
            if (failures.containsKey(server)) {
                continue;
            }
            try {
                T result = http.get(server, pathAndQuery, PATIENCE, reader);
                answered = server;
                return Optional.of(result);
            } catch (IOException e) {
                if (saysAbsent(e)) {
                    return Optional.empty();
                }
                failures.put(server, CallFailures.of("TiDB's status port at " + server, e));
            }
        }
        if (failures.isEmpty()) {
            throw new OutageException("no TiDB server has registered a status address with PD", null);
        }
        throw failures.values().stream()
                .filter(DrainerException.class::isInstance)
                .findFirst()
                .orElseGet(() -> new OutageException(
                        failures.values().stream().map(Throwable::getMessage).collect(joining("; ")), null));
    }

    private static boolean saysAbsent(IOException failure) {
        return failure instanceof Http.ErrorReply reply
                && (reply.status == HttpURLConnection.HTTP_NOT_FOUND
                        || ABSENT.matcher(String.valueOf(reply.getMessage())).find());
    }
}
