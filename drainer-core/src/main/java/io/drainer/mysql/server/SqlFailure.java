package io.drainer.mysql.server;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.spi.ContentionException;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Optional;

/** What went wrong with a statement or a login, and whether that is an outage or a fault. */
public record SqlFailure(SQLException cause) {
    static final String INVALID_AUTHORIZATION = "28000";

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

    /** Whether the server refuses our account or a privilege, or the two ends do not agree on TLS. */
    public boolean isDenied() {
        return error().kind == ServerError.Kind.DENIED || INVALID_AUTHORIZATION.equals(cause.getSQLState());
    }

    /** Whether the fault lies in the rows and not in the statement: the classes 22 and 23 of SQLSTATE. */
    public boolean isAboutRows() {
        return Strings.nullToEmpty(cause.getSQLState()).startsWith("2");
    }

    /** The server's own words, on one line. */
    public String message() {
        return cause instanceof LoginRefusal ? Strings.nullToEmpty(cause.getMessage()) : rootMessage(cause);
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
                    cause instanceof LoginRefusal refusal
                            ? refusal.remedy()
                            : "correct the user, password, ssl-mode or TLS files in the configuration, or grant the privilege",
                    cause);
        }
        return new DrainerException(
                ErrorCode.SERVER_REJECTED,
                server + " answered: " + describe(),
                "remove the cause that the server names, and start again",
                cause);
    }

    static String rootMessage(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return requireNonNullElse(root.getMessage(), root.getClass().getSimpleName())
                .replaceAll("\\s+", " ");
    }
}
