package io.drainer.app.http;

import com.google.common.net.HostAndPort;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One socket for HTTP/1 and gRPC, served by one thread. */
final class Port implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Port.class);
    /** These two bound what clients can take from the node. Every exchange is one short request. */
    private static final int MOST_CONNECTIONS = 256;

    private static final Duration LONGEST_CONNECTION = Duration.ofSeconds(30);

    private final EventLoopGroup thread =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("http", true), NioIoHandler.newFactory());
    private final ChannelGroup connections = new DefaultChannelGroup(thread.next());
    private final HostAndPort address;
    private final ServerBootstrap bootstrap;

    Port(ListenSettings settings, Function<Request, Reply> routes, @Nullable GrpcBridge grpc) {
        PortSecurity security = new PortSecurity(settings.tls(), settings.allowedNames());
        address = settings.address();
        bootstrap = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.ALLOCATOR, UnpooledByteBufAllocator.DEFAULT)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (accept(channel)) {
                            security.secure(channel);
                            channel.pipeline()
                                    .addLast(new ProtocolSwitch(security, routes, grpc), new CloseOnFailure());
                        }
                    }

                    @Override
                    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
                        LOG.warn("Cannot serve a client on {}: {}", address, failure.getMessage());
                        var unused = context.close();
                    }
                });
    }

    private boolean accept(Channel channel) {
        if (connections.size() >= MOST_CONNECTIONS) {
            var unused = channel.close();
            return false;
        }
        connections.add(channel);
        Future<?> deadline = thread.schedule(
                () -> {
                    var unused = channel.close();
                },
                LONGEST_CONNECTION.toSeconds(),
                TimeUnit.SECONDS);
        var unused = channel.closeFuture().addListener(closed -> deadline.cancel(false));
        return true;
    }

    /** May be called again after a failure. */
    void listen() throws IOException {
        InetAddress host = InetAddress.getAllByName(address.getHost())[0];
        ChannelFuture bound = bootstrap.bind(host, address.getPort()).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
    }

    /** Lets a reply that is being written go out first. */
    @Override
    public void close() {
        thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    }

    private static final class CloseOnFailure extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            LOG.debug("Dropping the client at {}", context.channel().remoteAddress(), failure);
            var unused = context.close();
        }
    }
}
