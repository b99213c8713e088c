package io.drainer.tidb.pump;

import com.google.common.net.HostAndPort;
import com.google.protobuf.CodedInputStream;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.tidb.cluster.CallFailures;
import io.drainer.tidb.cluster.Pump;
import io.drainer.tidb.wire.Binlogs;
import io.drainer.tidb.wire.Binlogs.Binlog;
import io.drainer.tidb.wire.PumpGrpc;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ClientStreamTracer;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.IOException;

/**
 * One call for a Pump's binlogs, on a connection of its own. It delivers one binlog to its feed for each that is asked
 * for, on a network thread.
 */
final class PumpCall extends ClientCall.Listener<Binlogs.PullReply> {
    private final Pump pump;
    private final Feed feed;
    private final ManagedChannel channel;
    private final ClientCall<Binlogs.PullRequest, Binlogs.PullReply> call;

    PumpCall(Feed feed, PullSettings settings) {
        this.pump = feed.pump();
        this.feed = feed;
        this.channel = settings.channels().open(HostAndPort.fromString(pump.host()));
        // A Pump compresses its replies as the request was compressed.
        CallOptions options = settings.gzip() ? CallOptions.DEFAULT.withCompression("gzip") : CallOptions.DEFAULT;
        this.call = channel.newCall(PumpGrpc.getPullBinlogsMethod(), options.withStreamTracerFactory(new Traffic()));
    }

    void start(long clusterId, long after) {
        call.start(this, new Metadata());
        call.sendMessage(Binlogs.PullRequest.newBuilder()
                .setClusterId(clusterId)
                .setStart(Binlogs.Start.newBuilder().setCommitTs(after))
                .build());
        call.halfClose();
        askForOne();
    }

    void askForOne() {
        call.request(1);
    }

    void close() {
        channel.shutdownNow();
    }

    @Override
    public void onMessage(Binlogs.PullReply reply) {
        CodedInputStream payload = reply.getEntity().getPayload().newCodedInput();
        payload.enableAliasing(true);
        try {
            feed.receive(this, Binlog.parseFrom(payload), payload.getTotalBytesRead());
        } catch (IOException e) {
            String remedy = "look for damage in the Pump's log; if it is lost, copy the tables again";
            feed.end(
                    this,
                    new DrainerException(
                            ErrorCode.UNDECODABLE_EVENT, pump + " sent something that is not a binlog", remedy, e));
        }
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
        feed.end(this, status.isOk() ? new OutageException(pump + " has ended its stream", null) : failure(status));
    }

    private RuntimeException failure(Status status) {
        if (String.valueOf(status.getDescription()).contains("cluster ID are mismatch")) {
            return new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s belongs to another cluster (%s)".formatted(pump, status.getDescription()),
                    "bring back the Pump that was registered at this address, or mark it offline with binlogctl");
        }
        return CallFailures.of(pump.toString(), status.asException());
    }

    /** Tells the feed that bytes have come, perhaps of a binlog that takes long to arrive. */
    private final class Traffic extends ClientStreamTracer.Factory {
        @Override
        public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
            return new ClientStreamTracer() {
                @Override
                public void inboundWireSize(long bytes) {
                    if (bytes > 0) {
                        feed.hear();
                    }
                }
            };
        }
    }
}
