package io.drainer.mysql.server;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.mysql.cj.exceptions.UnableToConnectException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.spi.ContentionException;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLTransientException;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** What went wrong with a statement or a login, and whether that is an outage or a fault. */
public record SqlFailure(SQLException cause) {
    private static final String INVALID_AUTHORIZATION = "28000";

    /** The JDK names a TLS alert only in its message. A handshake that merely breaks off is an outage. */
    private static final Pattern REFUSED_HANDSHAKE = Pattern.compile(
            "fatal alert: (\\w*certificate|unknown_ca|access_denied|handshake_failure|protocol_version|insufficient)"
                    + "|protocol version \\S+ is not accepted");

    /** What lies behind an outage or a fault as a {@link Session} threw it; empty for any other exception. */
    public static Optional<SqlFailure> of(Throwable failure) {
        Throwable original = failure instanceof OutageException
                        || failure instanceof DrainerException
                        || failure instanceof ContentionException
                ? failure.getCause()
                : failure;
        return original instanceof SQLException cause ? Optional.of(new SqlFailure(cause)) : Optional.empty();
    }

    /** The same for a catch block, which has no business with any other exception and so throws that again. */
    public static SqlFailure orThrow(RuntimeException caught) {
        return of(caught).orElseThrow(() -> caught);
    }

    public ServerError error() {
        return ServerError.numbered(cause.getErrorCode());
    }

    /** Whether a server has answered, where otherwise the link or the driver has failed. */
    public boolean isAnswer() {
        return cause.getErrorCode() > 0;
    }

    public boolean isOutage() {
        if (isDenied()) {
            return false;
        }
        return error().kind == ServerError.Kind.PASSING
                || Strings.nullToEmpty(cause.getSQLState()).startsWith("08")
                || cause instanceof SQLTransientException
                || Throwables.getRootCause(cause) instanceof IOException;
    }

    /** Whether the server refuses our account or a privilege, or we refuse its certificate. */
    public boolean isDenied() {
        return error().kind == ServerError.Kind.DENIED
                || INVALID_AUTHORIZATION.equals(cause.getSQLState())
                || tlsRefusal(cause).isPresent();
    }

    /** Whether the fault lies in the rows and not in the statement: the classes 22 and 23 of SQLSTATE. */
    public boolean isAboutRows() {
        return Strings.nullToEmpty(cause.getSQLState()).startsWith("2");
    }

    /** The server's own words, on one line. */
    public String message() {
        return tlsRefusal(cause).orElseGet(() -> rootMessage(cause));
    }

    /** The {@link #message} after the error's number. */
    public String describe() {
        return isAnswer() ? "error %d: %s".formatted(cause.getErrorCode(), message()) : message();
    }

    /**
     * The exception to throw where the caller has no better words.
     *
     * @param server such as "the downstream 10.0.0.5:3306"
     */
    public RuntimeException toException(String server) {
        if (isOutage()) {
            return new OutageException(server + " is unavailable: " + describe(), cause);
        }
        if (isDenied()) {
            return new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    server + " cannot be used: " + describe(),
                    "correct the user, password or TLS files in the configuration, or grant the privilege",
                    cause);
        }
        return new DrainerException(
                ErrorCode.SERVER_REJECTED,
                server + " answered: " + describe(),
                "remove the cause that the server names, and start again",
                cause);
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

    private static String rootMessage(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return requireNonNullElse(root.getMessage(), root.getClass().getSimpleName())
                .replaceAll("\\s+", " ");
    }
}
