package io.drainer.tidb.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.net.HostAndPort;
import io.drainer.mysql.server.Tls;
import io.drainer.mysql.server.TlsSettings;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import javax.net.ssl.HttpsURLConnection;

/** GET requests to the cluster's servers, over TLS if there is a CA. */
public record Http(TlsSettings tls) {
    /** A job holds its whole statement, which for a batch of tables can pass Jackson's default limit. */
    public static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxStringLength(128 << 20).build())
            .build());

    private static final int CONNECT_MILLIS = 5_000;
    private static final int MAX_ERROR_BYTES = 500;

    /** Reads a reply as it arrives. */
    public interface ReplyParser<T> {
        T read(InputStream body) throws IOException;
    }

    /** The server answered with an error. */
    static final class ErrorReply extends IOException {
        final int status;

        ErrorReply(int status, String text) {
            super("HTTP %d %s".formatted(status, text));
            this.status = status;
        }
    }

    /** Reads one reply, from a server that may stay silent for as long as {@code patience}. */
    public <T> T get(HostAndPort server, String pathAndQuery, Duration patience, ReplyParser<T> reader)
            throws IOException {
        URI address = URI.create((tls.ca() == null ? "http://" : "https://") + server + pathAndQuery);
        HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
        try {
            if (connection instanceof HttpsURLConnection secure) {
                secure.setSSLSocketFactory(Tls.context(tls).getSocketFactory());
            }
            connection.setConnectTimeout(CONNECT_MILLIS);
            connection.setReadTimeout(Math.toIntExact(patience.toMillis()));
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Accept", "*/*");
            int status = connection.getResponseCode();
            if (status != HttpURLConnection.HTTP_OK) {
                InputStream error = requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream());
                throw new ErrorReply(status, new String(error.readNBytes(MAX_ERROR_BYTES), UTF_8).strip());
            }
            return reader.read(connection.getInputStream());
        } finally {
            connection.disconnect();
        }
    }
}
