package io.drainer.tidb.pump;

import com.google.common.net.HostAndPort;
import com.google.protobuf.CodedInputStream;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.tidb.cluster.CallFailures;
import io.drainer.tidb.cluster.Registration;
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

/** One call for a Pump's binlogs, on a connection of its own. It delivers one binlog for each that is asked for. */
final class PumpCall {
    /** Called on a network thread. */
    interface Receiver {
        /** Some bytes have come, perhaps of a binlog that takes long to arrive. */
        void heard();

        void received(Binlog binlog, int size);

        /** With an OutageException or a DrainerException. */
        void ended(RuntimeException reason);
    }

    private final ManagedChannel channel;
    private final ClientCall<Binlogs.PullRequest, Binlogs.PullReply> call;
    private final Registration pump;
    private final PullSettings settings;
    private final Receiver receiver;

    PumpCall(Registration pump, PullSettings settings, Receiver receiver) {
        this.pump = pump;
        this.settings = settings;
        this.receiver = receiver;
        this.channel = settings.channels().open(HostAndPort.fromString(pump.host()));
        // A Pump compresses its replies as the request was compressed.
        CallOptions options = settings.gzip() ? CallOptions.DEFAULT.withCompression("gzip") : CallOptions.DEFAULT;
        this.call = channel.newCall(PumpGrpc.getPullBinlogsMethod(), options.withStreamTracerFactory(new Traffic()));
    }

    void start(long after) {
        call.start(new Replies(), new Metadata());
        call.sendMessage(Binlogs.PullRequest.newBuilder()
                .setClusterId(settings.clusterId())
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

    private final class Replies extends ClientCall.Listener<Binlogs.PullReply> {
        @Override
        public void onMessage(Binlogs.PullReply reply) {
            CodedInputStream payload = reply.getEntity().getPayload().newCodedInput();
            payload.enableAliasing(true);
            try {
                receiver.received(Binlog.parseFrom(payload), payload.getTotalBytesRead());
            } catch (IOException e) {
                receiver.ended(new DrainerException(
                        ErrorCode.UNDECODABLE_EVENT,
                        PumpRetention.describe(pump) + " sent something that is not a binlog",
                        "look for damage in the Pump's log; if it is lost, copy the tables again",
                        e));
            }
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            String name = PumpRetention.describe(pump);
            if (String.valueOf(status.getDescription()).contains("cluster ID are mismatch")) {
                receiver.ended(new DrainerException(
                        ErrorCode.WRONG_UPSTREAM,
                        "%s belongs to another cluster (%s)".formatted(name, status.getDescription()),
                        "bring back the Pump that was registered at this address, or mark it offline with binlogctl"));
            } else if (status.isOk()) {
                receiver.ended(new OutageException(name + " has ended its stream", null));
            } else {
                receiver.ended(CallFailures.of(name, status.asException()));
            }
        }
    }

    private final class Traffic extends ClientStreamTracer.Factory {
        @Override
        public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
            return new ClientStreamTracer() {
                @Override
                public void inboundWireSize(long bytes) {
                    if (bytes > 0) {
                        receiver.heard();
                    }
                }
            };
        }
    }
}
