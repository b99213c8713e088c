package io.drainer.tidb.cluster;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import java.security.cert.CertificateException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Sorts the failures of calls to the cluster into outages and faults. */
public final class CallFailures {
    private static final Pattern REFUSED_BY_PEER = Pattern.compile("fatal alert: .*(certificate|unknown_ca)");

    private CallFailures() {}

    /** The exception to throw for a server, which is named as in {@code PD at 10.0.0.1:2379}. */
    public static RuntimeException of(String server, Throwable failure) {
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            boolean refused = cause instanceof SSLException
                    && REFUSED_BY_PEER
                            .matcher(String.valueOf(cause.getMessage()))
                            .find();
            if (refused || cause instanceof CertificateException) {
                return new DrainerException(
                        ErrorCode.ACCESS_DENIED,
                        "TLS with %s failed: %s".formatted(server, cause.getMessage()),
                        "check ssl-ca, ssl-cert, ssl-key and cert-allowed-cn under [security]",
                        failure);
            }
            if (cause instanceof OutOfMemoryError) {
                return new DrainerException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "a message from %s does not fit in memory".formatted(server),
                        "raise -Xmx to three times the size of the largest transaction",
                        failure);
            }
        }
        Throwable root = Throwables.getRootCause(failure);
        return new OutageException(
                "%s does not answer: %s".formatted(server, requireNonNullElse(root.getMessage(), root)), failure);
    }
}
