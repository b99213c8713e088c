package io.drainer.mysql.server;

import com.mysql.cj.jdbc.NonRegisteringDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;

/** Opens JDBC connections, each with the same {@link SessionVariables}. */
public final class Connections {
    private Connections() {}

    /** A connection for short queries: one that is silent for 30 seconds counts as dead. */
    public static Connection open(Endpoint endpoint) throws SQLException {
        return open(endpoint, Map.of());
    }

    /** By the server's greeting, so it contacts nothing. */
    public static boolean isTidb(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductVersion().contains("TiDB");
    }

    /** A connection with further driver properties. */
    public static Connection open(Endpoint endpoint, Map<String, String> overrides) throws SQLException {
        Connection connection = logIn(endpoint, overrides);
        try {
            var unused = SessionVariables.set(connection);
            return connection;
        } catch (SQLException e) {
            RawConnection.abort(connection);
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
        // A stock server's caching_sha2_password needs this when it offers no TLS.
        properties.setProperty("allowPublicKeyRetrieval", "true");
        PemSocketFactory.configure(properties, endpoint.tls());
        properties.putAll(overrides);
        try {
            return new NonRegisteringDriver().connect("jdbc:mysql:///", properties);
        } catch (SQLException e) {
            throw SqlFailure.exposeTlsRefusal(e);
        }
    }
}
