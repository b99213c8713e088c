package io.drainer.mysql.server;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.MoreExecutors;
import com.mysql.cj.NativeSession;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import com.mysql.cj.protocol.a.NativeProtocol;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that depends on the driver: logging in, and reaching or dropping the socket under a connection. */
public final class Connections {
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

    private Connections() {}

    /** A bare connection with the settings of a {@link Session} for short queries. Only a checkpoint store needs one. */
    public static Connection open(Endpoint endpoint) throws SQLException {
        Connection connection = logIn(endpoint, Map.of());
        try {
            SessionVariables.set(connection);
            return connection;
        } catch (SQLException e) {
            drop(connection);
            throw e;
        }
    }

    static Connection logIn(Endpoint endpoint, Map<String, String> overrides) throws SQLException {
        WarmUp.awaitDriver();
        Properties properties = new Properties();
        // Not in the URL, where the driver would give a meaning to commas, brackets and colons.
        properties.setProperty("host", endpoint.host());
        properties.setProperty("port", Integer.toString(endpoint.port()));
        properties.setProperty("user", endpoint.user());
        properties.setProperty("password", endpoint.password().reveal());
        // Otherwise an override of characterEncoding would change the bytes of the user name and password.
        properties.setProperty("passwordCharacterEncoding", "UTF-8");
        properties.setProperty("connectTimeout", "5000");
        properties.setProperty("socketTimeout", "30000");
        properties.setProperty("connectionAttributes", "program_name:drainer");
        properties.setProperty("useLocalSessionState", "true");
        properties.setProperty("sessionVariables", SessionVariables.AT_LOGIN);
        // A stock server's caching_sha2_password needs this on a connection without TLS.
        properties.setProperty("allowPublicKeyRetrieval", "true");
        PemSocketFactory.configure(properties, endpoint.tls());
        properties.putAll(overrides);
        // A server that is going down, or a link that damages a packet, can spoil one handshake in any way. Only a
        // second failure shows that the two ends do not agree.
        for (boolean again = false; ; again = true) {
            Stopwatch attempt = Stopwatch.createStarted();
            try {
                return new NonRegisteringDriver().connect("jdbc:mysql:///", properties);
            } catch (SQLException e) {
                Optional<LoginRefusal> method = LoginRefusal.ofMethod(e);
                if (method.isPresent()) {
                    throw method.get();
                }
                TlsRefusal refusal = TlsRefusal.behind(e, endpoint.tls().mode(), attempt.elapsed())
                        .orElseThrow(() -> e);
                if (again) {
                    throw refusal;
                }
            }
        }
    }

    static Socket socketOf(Connection connection) throws IOException {
        NativeSession session = (NativeSession) ((JdbcConnection) connection).getSession();
        NativeProtocol protocol = session == null ? null : session.getProtocol();
        Socket socket = protocol == null ? null : protocol.getSocketConnection().getMysqlSocket();
        if (socket == null) {
            throw new IOException("the connection is closed");
        }
        return socket;
    }

    /** Whether our end of the connection uses TLS. Behind a proxy, the server's status tells only of the proxy's end. */
    public static boolean isEncrypted(Connection connection) {
        return ((JdbcConnection) connection).getSession().isSSLEstablished();
    }

    /** Closes the socket at once, from any thread. */
    static void drop(Connection connection) {
        try {
            connection.abort(MoreExecutors.directExecutor());
        } catch (SQLException e) {
            LOG.debug("Could not drop a connection", e);
        }
    }
}
