package io.drainer.mysql.server;

import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A login that cannot succeed as it is configured, with the way out. It has the SQLSTATE of a refused login, which a
 * checkpoint backend can tell without the class.
 */
sealed class LoginRefusal extends SQLInvalidAuthorizationSpecException permits TlsRefusal {
    private static final long serialVersionUID = 1;

    /** The driver names the plugin only in its message. */
    private static final Pattern UNKNOWN_PLUGIN = Pattern.compile("Unable to load authentication plugin '(.*)'");

    private static final String USE_A_PASSWORD =
            "give the node an account of its own that logs in with a password, as by CREATE USER drainer IDENTIFIED BY '...'";

    private final String remedy;

    LoginRefusal(String problem, String remedy, SQLException cause) {
        super(problem, SqlFailure.INVALID_AUTHORIZATION, cause);
        this.remedy = remedy;
    }

    /** Empty unless the account logs in by a method that the node lacks, such as MariaDB's ed25519. */
    static Optional<LoginRefusal> ofMethod(SQLException login) {
        SqlFailure failure = new SqlFailure(login);
        if (failure.error() == ServerError.SOCKET_LOGIN) {
            String problem =
                    failure.describe() + "; that account logs in through the Unix socket, and the node uses TCP";
            return Optional.of(new LoginRefusal(problem, USE_A_PASSWORD, login));
        }
        Matcher plugin = UNKNOWN_PLUGIN.matcher(failure.message());
        if (!plugin.find()) {
            return Optional.empty();
        }
        String problem = "the account logs in with the plugin %s, which the node lacks".formatted(plugin.group(1));
        return Optional.of(new LoginRefusal(problem, USE_A_PASSWORD, login));
    }

    String remedy() {
        return remedy;
    }
}
