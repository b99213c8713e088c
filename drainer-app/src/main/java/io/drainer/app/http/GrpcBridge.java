package io.drainer.app.http;

import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.local.LocalAddress;
import io.netty.channel.local.LocalChannel;
import io.netty.channel.local.LocalIoHandler;
import io.netty.channel.local.LocalServerChannel;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;

/** A gRPC server cannot share a socket, so this one listens inside the process, and is passed each connection's bytes. */
final class GrpcBridge implements AutoCloseable {
    private final EventLoopGroup thread =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("grpc", true), LocalIoHandler.newFactory());
    private final LocalAddress address = new LocalAddress(UUID.randomUUID().toString());
    private final Server server;

    GrpcBridge(ServerServiceDefinition service) {
        server = NettyServerBuilder.forAddress(address)
                .channelType(LocalServerChannel.class)
                .bossEventLoopGroup(thread)
                .workerEventLoopGroup(thread)
                .maxConcurrentCallsPerConnection(4)
                .addService(service)
                .build();
        try {
            server.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the handler that joins a client's connection to the server. */
    ChannelHandler open(Channel client) {
        ChannelFuture inner = new Bootstrap()
                .group(thread)
                .channel(LocalChannel.class)
                .handler(new Forward(client.newSucceededFuture()))
                .connect(address);
        return new Forward(inner);
    }

    /** Writes what it reads to another channel, once that is connected. Listeners run in the order of their adding. */
    private static final class Forward extends ChannelInboundHandlerAdapter {
        private final ChannelFuture peer;

        Forward(ChannelFuture peer) {
            this.peer = peer;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            if (peer.isDone() && !peer.channel().isWritable()) {
                // The peer has gone, or does not read: Notify's empty messages fill no buffer otherwise.
                ReferenceCountUtil.release(bytes);
                var unused = context.close();
                return;
            }
            var unused = peer.addListener(connected ->
                    peer.channel().writeAndFlush(bytes).addListener(ChannelFutureListener.CLOSE_ON_FAILURE));
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            var unused = peer.channel().close();
        }
    }

    @Override
    public void close() {
        server.shutdownNow();
    }
}
