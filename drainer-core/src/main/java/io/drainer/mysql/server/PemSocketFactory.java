package io.drainer.mysql.server;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.ServerSession;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.protocol.StandardSocketFactory;
import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Makes the JDBC driver leave its handshake to {@link Tls}. The driver's own reads only key store files, and no key
 * should be copied to one. Public only because the driver creates it by name.
 */
public final class PemSocketFactory extends StandardSocketFactory {
    private static final String CA = "drainerSslCa";
    private static final String CERTIFICATE = "drainerSslCert";
    private static final String KEY = "drainerSslKey";

    /** From the start of the TLS handshake to the end of the login. The driver makes a factory for each connection. */
    private boolean negotiating;

    /** Sets the driver properties that select this factory and carry the settings to it. */
    static void configure(Properties properties, TlsSettings tls) {
        properties.setProperty("socketFactory", PemSocketFactory.class.getName());
        properties.setProperty(PropertyKey.sslMode.getKeyName(), tls.mode().name());
        put(properties, CA, tls.ca());
        put(properties, CERTIFICATE, tls.certificate());
        put(properties, KEY, tls.key());
    }

    /**
     * Closing a TLS socket that has a read timeout waits that long for one more byte, which a silent link never sends. It
     * shuts this socket's output first, and that is the one moment at which every close can be spared the wait.
     */
    @Override
    protected Socket createSocket(PropertySet properties) {
        return new Socket() {
            @Override
            public void shutdownOutput() throws IOException {
                setSoTimeout(0);
                super.shutdownOutput();
            }

            @Override
            public OutputStream getOutputStream() throws IOException {
                return negotiating ? new AlertFirst(super.getOutputStream()) : super.getOutputStream();
            }
        };
    }

    /**
     * A server that distrusts our certificate sends an alert and closes the link while we are still writing. Leaving the
     * failure to the next read lets that find the alert, or else the broken link.
     */
    private final class AlertFirst extends FilterOutputStream {
        AlertFirst(OutputStream socket) {
            super(socket);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                out.write(bytes, offset, length);
            } catch (SocketException e) {
                if (!negotiating) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void afterHandshake() throws IOException {
        negotiating = false;
        super.afterHandshake();
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // the driver's signature
    public <T extends Closeable> T performTlsHandshake(SocketConnection connection, ServerSession session, Log log)
            throws IOException {
        PropertySet properties = connection.getPropertySet();
        SslMode mode = SslMode.valueOf(
                properties.getEnumProperty(PropertyKey.sslMode).getValue().name());
        TlsSettings tls =
                new TlsSettings(mode, get(properties, CA), get(properties, CERTIFICATE), get(properties, KEY));
        negotiating = true;
        try {
            sslSocket = Tls.handshake(tls, rawSocket, host);
        } catch (IOException e) {
            throw new HandshakeFailure(session.getServerVersion().toString(), e);
        }
        return (T) sslSocket;
    }

    private static void put(Properties properties, String name, @Nullable Path file) {
        if (file != null) {
            properties.setProperty(name, file.toString());
        }
    }

    private static @Nullable Path get(PropertySet properties, String name) {
        RuntimeProperty<String> property = properties.getStringProperty(name);
        return property == null ? null : Path.of(property.getValue());
    }
}
