package io.drainer.mysql.server;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.mysql.cj.exceptions.UnableToConnectException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLTransientException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Sorts SQL errors into outages and faults. */
public final class SqlFailures {
    /** Server errors that pass without anyone changing our configuration or the data. */
    private static final Set<Integer> PASSING = Set.of(
            1021, // disk full
            1040, // too many connections
            1053, // shutdown in progress
            1114, // table is full
            1203, // too many connections for this user
            1205, // lock wait timeout
            1213, // deadlock
            1223, // conflicting read lock
            1226, // user limit reached
            1290, // read_only or super_read_only
            1317, // query interrupted
            1792, // read-only transaction
            1836, // read-only mode
            3032, // offline mode
            3169, // session killed
            3989, // schema is read-only
            4031, // disconnected for inactivity
            8022, 8027, 8028, // TiDB: commit must be retried; schema out of date or changed
            9001, 9002, 9003, 9005, 9007); // TiDB: PD or TiKV timed out or busy; region unavailable; write conflict

    private static final Set<Integer> DENIED =
            Set.of(1044, 1045, 1095, 1130, 1142, 1143, 1227, 1370, 1410, 1820, 1862, 3118, 3159);

    private static final String INVALID_AUTHORIZATION = "28000";

    /** The JDK names a TLS alert only in its message. A handshake that merely breaks off is an outage. */
    private static final Pattern REFUSED_HANDSHAKE = Pattern.compile(
            "fatal alert: (\\w*certificate|unknown_ca|access_denied|handshake_failure|protocol_version|insufficient)"
                    + "|protocol version \\S+ is not accepted");

    private SqlFailures() {}

    public static boolean isOutage(SQLException failure) {
        if (isDenied(failure)) {
            return false;
        }
        String state = Strings.nullToEmpty(failure.getSQLState());
        return PASSING.contains(failure.getErrorCode())
                || state.startsWith("08")
                || failure instanceof SQLTransientException
                || Throwables.getRootCause(failure) instanceof IOException;
    }

    /** Whether the server refuses our account or a privilege, or we refuse its certificate. */
    public static boolean isDenied(SQLException failure) {
        return DENIED.contains(failure.getErrorCode())
                || INVALID_AUTHORIZATION.equals(failure.getSQLState())
                || tlsRefusal(failure).isPresent();
    }

    /**
     * The driver reports a refused handshake as a broken link, which callers would retry for ever. This gives it the
     * SQLSTATE of a refused login, which a checkpoint backend can tell without this class.
     */
    static SQLException exposeTlsRefusal(SQLException failure) {
        return tlsRefusal(failure)
                .<SQLException>map(
                        reason -> new SQLInvalidAuthorizationSpecException(reason, INVALID_AUTHORIZATION, failure))
                .orElse(failure);
    }

    private static Optional<String> tlsRefusal(SQLException failure) {
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            String message = Strings.nullToEmpty(cause.getMessage());
            if (cause instanceof DrainerException unusableFile) {
                return Optional.of(unusableFile.problem());
            }
            if (cause instanceof CertificateException) {
                return Optional.of(
                        "its TLS certificate fails the check against ssl-ca and the host name: " + rootMessage(cause));
            }
            if (cause instanceof SSLException
                    && REFUSED_HANDSHAKE.matcher(message).find()) {
                return Optional.of("the TLS handshake was refused: " + message);
            }
            // The class too, because a server's message can quote any text from a row.
            if (cause instanceof UnableToConnectException && message.contains("SSL Connection required")) {
                return Optional.of("it offers no TLS, and ssl-ca requires it");
            }
        }
        return Optional.empty();
    }

    /**
     * The exception to throw for an error that the caller has no better words for.
     *
     * @param server such as "the downstream 10.0.0.5:3306"
     */
    public static RuntimeException translate(String server, SQLException failure) {
        if (isOutage(failure)) {
            return new OutageException(server + " is unavailable: " + describe(failure), failure);
        }
        if (isDenied(failure)) {
            return new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    server + " cannot be used: " + describe(failure),
                    "correct the user, password or TLS files in the configuration, or grant the privilege",
                    failure);
        }
        return new DrainerException(
                ErrorCode.SERVER_REJECTED,
                server + " answered: " + describe(failure),
                "remove the cause that the server names, and start again",
                failure);
    }

    /** The error on one line. */
    public static String describe(SQLException failure) {
        String message = tlsRefusal(failure).orElseGet(() -> rootMessage(failure));
        return failure.getErrorCode() > 0 ? "error %d: %s".formatted(failure.getErrorCode(), message) : message;
    }

    private static String rootMessage(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return requireNonNullElse(root.getMessage(), root.getClass().getSimpleName())
                .replaceAll("\\s+", " ");
    }
}
