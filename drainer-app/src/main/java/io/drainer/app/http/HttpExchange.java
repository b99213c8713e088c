package io.drainer.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.function.Function;

/** Answers one HTTP/1 request, and closes the connection. */
final class HttpExchange extends SimpleChannelInboundHandler<FullHttpRequest> {
    /**
     * What a client asks for.
     *
     * @param path decoded, and without the query
     * @param certified whether the client has shown a certificate that our CA issued
     */
    record Request(String method, String path, InetAddress client, boolean certified) {}

    record Reply(int status, String contentType, String body) {
        static Reply text(int status, String line) {
            return new Reply(status, "text/plain; charset=utf-8", line + "\n");
        }

        static Reply json(int status, JsonNode body) {
            return new Reply(status, "application/json", body + "\n");
        }
    }

    private final Function<Request, Reply> routes;
    private final boolean certified;
    private boolean answered;

    HttpExchange(Function<Request, Reply> routes, boolean certified) {
        this.routes = routes;
        this.certified = certified;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        if (answered) {
            return;
        }
        answered = true;
        Reply reply = answer(request, ((InetSocketAddress) context.channel().remoteAddress()).getAddress());
        var response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(reply.status()),
                Unpooled.copiedBuffer(reply.body(), UTF_8));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, reply.contentType())
                .setInt(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes())
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        var unused = context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }

    private Reply answer(FullHttpRequest request, InetAddress client) {
        if (request.decoderResult().isFailure()) {
            return Reply.text(400, "This is no HTTP request.");
        }
        try {
            String path = Strings.nullToEmpty(new URI(request.uri()).getPath());
            return routes.apply(new Request(request.method().name(), path, client, certified));
        } catch (URISyntaxException e) {
            return Reply.text(400, "The path is malformed.");
        }
    }
}
