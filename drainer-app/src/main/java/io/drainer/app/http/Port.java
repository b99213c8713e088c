package io.drainer.app.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.HostAndPort;
import io.drainer.app.config.ListenSettings;
import io.drainer.app.http.HttpExchange.Reply;
import io.drainer.app.http.HttpExchange.Request;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.security.cert.CertificateException;
import java.util.List;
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

    private static final int LONGEST_CONNECTION_SECONDS = 30;
    private static final int LARGEST_BODY = 8192;
    private static final String HTTP_2_PREFACE = "PRI ";

    private final EventLoopGroup thread =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("http", true), NioIoHandler.newFactory());
    private final HostAndPort address;
    private final PortSecurity security;
    private final Function<Request, Reply> routes;
    private final @Nullable GrpcBridge grpc;

    /** Those that are open. Only the port's thread counts them. */
    private int connections;

    Port(ListenSettings settings, Function<Request, Reply> routes, @Nullable GrpcBridge grpc) {
        this.address = settings.address();
        this.security = new PortSecurity(settings.tls(), settings.allowedNames());
        this.routes = routes;
        this.grpc = grpc;
    }

    /** May be called again after a failure. */
    void listen() throws IOException {
        InetAddress host = InetAddress.getAllByName(address.getHost())[0];
        ChannelFuture bound = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.ALLOCATOR, UnpooledByteBufAllocator.DEFAULT)
                .childHandler(new Acceptor())
                .bind(host, address.getPort())
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
    }

    /** Lets a reply that is being written go out first. */
    @Override
    public void close() {
        thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    }

    private final class Acceptor extends ChannelInitializer<Channel> {
        @Override
        protected void initChannel(Channel channel) {
            if (connections >= MOST_CONNECTIONS) {
                var unused = channel.close();
                return;
            }
            connections++;
            Runnable cutOff = () -> {
                var unused = channel.close();
            };
            Future<?> deadline = thread.schedule(cutOff, LONGEST_CONNECTION_SECONDS, TimeUnit.SECONDS);
            var unused = channel.closeFuture().addListener(closed -> {
                connections--;
                deadline.cancel(false);
            });
            security.secure(channel);
            channel.pipeline().addLast(new ProtocolSwitch(), new CloseOnFailure());
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            LOG.warn("Cannot serve a client on {}: {}", address, failure.getMessage());
            var unused = context.close();
        }
    }

    /** Tells gRPC from HTTP/1 by a connection's first bytes, which come after any TLS handshake, and hands it over. */
    private final class ProtocolSwitch extends ByteToMessageDecoder {
        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws CertificateException {
            if (in.readableBytes() < HTTP_2_PREFACE.length()) {
                return;
            }
            boolean certified = security.admit(context.channel());
            String start = in.toString(in.readerIndex(), HTTP_2_PREFACE.length(), US_ASCII);
            if (grpc != null && start.equals(HTTP_2_PREFACE)) {
                context.pipeline().addAfter(context.name(), null, grpc.open(context.channel()));
            } else {
                context.pipeline()
                        .addAfter(context.name(), null, new HttpExchange(routes, certified))
                        .addAfter(context.name(), null, new HttpObjectAggregator(LARGEST_BODY))
                        .addAfter(context.name(), null, new HttpServerCodec());
            }
            // This passes on the bytes that were held back.
            context.pipeline().remove(this);
        }
    }

    private static final class CloseOnFailure extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            LOG.debug("Dropping the client at {}", context.channel().remoteAddress(), failure);
            var unused = context.close();
        }
    }
}
