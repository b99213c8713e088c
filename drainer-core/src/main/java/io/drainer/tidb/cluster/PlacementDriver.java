package io.drainer.tidb.cluster;

import static java.util.stream.Collectors.joining;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.error.OutageException;
import io.drainer.tidb.wire.PDGrpc;
import io.drainer.tidb.wire.Pd;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A client of PD that follows its leader. Thread-safe. */
public final class PlacementDriver implements AutoCloseable {
    static final long CALL_SECONDS = 5;
    private static final int DEFAULT_PORT = 2379;

    private record View(
            long clusterId, HostAndPort answered, Optional<HostAndPort> leader, List<HostAndPort> members) {}

    private final List<HostAndPort> configured;
    private final Channels channels;
    private final Map<HostAndPort, ManagedChannel> open = new HashMap<>();
    private boolean closed;
    private volatile @Nullable View view;

    public PlacementDriver(List<URI> urls, Channels channels) {
        this.configured = urls.stream().map(PlacementDriver::address).toList();
        this.channels = channels;
    }

    /** Asked anew each time, since another cluster may have been set up at the same address. Unsigned. */
    public long clusterId() {
        return discover().clusterId();
    }

    /** A timestamp that is later than every commit so far. */
    public long timestamp() {
        Pd.TsoReply reply = onLeader(PlacementDriver::requestTimestamp);
        return Timestamps.ofMillis(reply.getTimestamp().getPhysical())
                | reply.getTimestamp().getLogical();
    }

    /** Makes a call with the leader's channel and the cluster id. After a failure, looks for the leader and tries once more. */
    @CanIgnoreReturnValue
    <T> T onLeader(BiFunction<Channel, Long, T> call) {
        View known = view;
        if (known != null) {
            try {
                return onLeader(known, call);
            } catch (OutageException leaderHasChanged) {
                return onLeader(discover(), call);
            }
        }
        return onLeader(discover(), call);
    }

    @Override
    public synchronized void close() {
        closed = true;
        open.values().forEach(ManagedChannel::shutdownNow);
        open.clear();
    }

    private <T> T onLeader(View known, BiFunction<Channel, Long, T> call) {
        HostAndPort leader = known.leader()
                .orElseThrow(() -> new OutageException("PD at %s has no leader".formatted(known.answered()), null));
        return on(leader, channel -> call.apply(channel, known.clusterId()));
    }

    /** Asks the member that answered last, then the configured ones, then the others that PD has named. */
    private View discover() {
        View known = view;
        Set<HostAndPort> candidates = new LinkedHashSet<>();
        if (known != null) {
            candidates.add(known.answered());
        }
        candidates.addAll(configured);
        candidates.addAll(known == null ? List.of() : known.members());

        List<OutageException> outages = new ArrayList<>();
        View leaderless = null;
        for (HostAndPort member : candidates) {
            try {
                View found = on(member, channel -> requestMembers(member, channel));
                if (found.leader().isPresent()) {
                    view = found;
                    return found;
                }
                leaderless = found;
            } catch (OutageException e) {
                outages.add(e);
            }
        }
        if (leaderless != null) {
            return leaderless;
        }
        throw new OutageException(outages.stream().map(Throwable::getMessage).collect(joining("; ")), outages.get(0));
    }

    private <T> T on(HostAndPort member, Function<Channel, T> call) {
        ManagedChannel channel = channel(member);
        try {
            return call.apply(channel);
        } catch (StatusRuntimeException e) {
            // A channel that has failed backs off for up to two minutes; a new one tries at once.
            discard(member, channel);
            throw CallFailures.of("PD at " + member, e);
        }
    }

    private synchronized ManagedChannel channel(HostAndPort member) {
        if (closed) {
            throw new OutageException("the connection to PD is closed", null);
        }
        return open.computeIfAbsent(member, channels::open);
    }

    private synchronized void discard(HostAndPort member, ManagedChannel channel) {
        open.remove(member, channel);
        channel.shutdown();
    }

    private static View requestMembers(HostAndPort member, Channel channel) {
        Pd.MembersReply reply = PDGrpc.newBlockingStub(channel)
                .withDeadlineAfter(CALL_SECONDS, TimeUnit.SECONDS)
                .getMembers(Pd.MembersRequest.newBuilder()
                        .setHeader(Pd.Header.getDefaultInstance())
                        .build());
        requireNoError(reply.getHeader());
        return new View(
                reply.getHeader().getClusterId(),
                member,
                addresses(reply.getLeader()).findFirst(),
                reply.getMembersList().stream()
                        .flatMap(PlacementDriver::addresses)
                        .toList());
    }

    private static Pd.TsoReply requestTimestamp(Channel channel, long clusterId) {
        Pd.TsoRequest request = Pd.TsoRequest.newBuilder()
                .setHeader(Pd.Header.newBuilder().setClusterId(clusterId))
                .setCount(1)
                .build();
        // PD takes a stream of requests. Ours has one.
        Iterator<Pd.TsoReply> replies = ClientCalls.blockingServerStreamingCall(
                channel,
                PDGrpc.getTsoMethod(),
                CallOptions.DEFAULT.withDeadlineAfter(CALL_SECONDS, TimeUnit.SECONDS),
                request);
        if (!replies.hasNext()) {
            throw Status.UNAVAILABLE.withDescription("no timestamp came").asRuntimeException();
        }
        Pd.TsoReply reply = replies.next();
        requireNoError(reply.getHeader());
        return reply;
    }

    private static void requireNoError(Pd.Header header) {
        if (header.getError().getType() != 0 || header.getClusterId() == 0) {
            throw Status.UNAVAILABLE
                    .withDescription(header.hasError() ? header.getError().getMessage() : "it has no cluster id yet")
                    .asRuntimeException();
        }
    }

    private static Stream<HostAndPort> addresses(Pd.Member member) {
        return member.getClientUrlsList().stream().map(url -> address(URI.create(url)));
    }

    /** From the authority, because URI finds no host in a name with an underscore. */
    private static HostAndPort address(URI url) {
        return HostAndPort.fromString(url.getAuthority()).withDefaultPort(DEFAULT_PORT);
    }
}
