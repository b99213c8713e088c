package io.drainer.mysql.server;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.mysql.cj.exceptions.UnableToConnectException;
import io.drainer.model.error.DrainerException;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/**
 * A login that failed because the two ends did not agree on TLS. The driver reports that as a broken link, which callers
 * would retry for ever.
 */
final class TlsRefusal extends LoginRefusal {
    private static final long serialVersionUID = 1;

    /** The JDK names an alert only in its message. With these, a server says that it is closing or is in trouble. */
    private static final Pattern PASSING_ALERT = Pattern.compile("close_notify|user_canceled|internal_error");

    /** How the JDK reports an answer that is no TLS: as the first record, and as a later one. */
    private static final Pattern CLEAR_TEXT = Pattern.compile("unrecognized SSL message|Unrecognized record version");

    /** A server that tires of waiting for a login says so in clear text, after a connect_timeout of at least this. */
    private static final Duration LEAST_CONNECT_TIMEOUT = Duration.ofSeconds(2);

    private static final Pattern OTHER_HOST = Pattern.compile("No (name matching|subject alternative)");

    private static final String WITHOUT_CA =
            "; the one that MariaDB makes for itself at each start has no CA, so give the"
                    + " server another with its ssl_cert and ssl_key, or set ssl-mode = \"required\"";

    private TlsRefusal(String problem, String remedy, SQLException cause) {
        super(problem, remedy, cause);
    }

    /** Empty if the login failed for another reason, as when the link broke or stalled during the handshake. */
    static Optional<TlsRefusal> behind(SQLException login, SslMode mode, Duration took) {
        Throwable root = Throwables.getRootCause(login);
        String reason = SqlFailure.rootMessage(login);
        for (Throwable cause : Throwables.getCausalChain(login)) {
            if (cause instanceof DrainerException file) {
                return Optional.of(new TlsRefusal(file.problem(), file.remedy(), login));
            }
            if (cause instanceof CertificateException && mode.verifies()) {
                return Optional.of(ofCertificate(reason, login));
            }
            if (cause instanceof UnableToConnectException
                    && Strings.nullToEmpty(cause.getMessage()).contains("SSL Connection required")) {
                return Optional.of(new TlsRefusal(
                        "it offers no TLS, and ssl-mode is " + mode,
                        "turn TLS on there; or, to connect without it, set ssl-mode = \"preferred\"",
                        login));
            }
        }
        Flavour old = serverOf(login).filter(TlsRefusal::mayLackOurTls).orElse(null);
        if (old != null && (root instanceof EOFException || root instanceof SocketException)) {
            // Such a server sends no alert. It hangs up, and blocks a host that goes on trying.
            return Optional.of(new TlsRefusal(
                    "it hangs up at the start of TLS: MySQL %s may offer only TLS 1.0 and 1.1, which are insecure and which Java refuses"
                            .formatted(old.version()),
                    "upgrade it to 5.7.28 or later; or set ssl-mode = \"disabled\", on a network that you trust or through a tunnel",
                    login));
        }
        boolean inTls = Throwables.getCausalChain(login).stream().anyMatch(SSLException.class::isInstance);
        boolean linkBroke = root instanceof IOException && !(root instanceof SSLException);
        boolean stalled = CLEAR_TEXT.matcher(reason).find() && took.compareTo(LEAST_CONNECT_TIMEOUT) >= 0;
        if (!inTls || linkBroke || stalled || PASSING_ALERT.matcher(reason).find()) {
            return Optional.empty();
        }
        return Optional.of(new TlsRefusal(
                "the TLS handshake failed: " + reason,
                "see that it takes TLS 1.2 or 1.3 with a cipher that Java has; and if it asks for a certificate, "
                        + "give one from a CA that it trusts as ssl-cert and ssl-key",
                login));
    }

    private static TlsRefusal ofCertificate(String reason, SQLException login) {
        boolean mayLackCa = serverOf(login)
                .filter(server -> server.has(Trait.OWN_CERTIFICATE))
                .isPresent();
        return OTHER_HOST.matcher(reason).lookingAt()
                ? new TlsRefusal(
                        "its TLS certificate fails the check against ssl-ca and the host name: " + reason,
                        "give a host that the certificate names; or, if it names none, set ssl-mode = \"verify-ca\"",
                        login)
                : new TlsRefusal(
                        "its TLS certificate fails the check against ssl-ca: " + reason,
                        "give the CA that issued the certificate as ssl-ca, or renew the certificate if it has expired"
                                + (mayLackCa ? WITHOUT_CA : ""),
                        login);
    }

    /** The server of a login that failed within the handshake. */
    private static Optional<Flavour> serverOf(SQLException login) {
        return Throwables.getCausalChain(login).stream()
                .filter(HandshakeFailure.class::isInstance)
                .map(failure -> ((HandshakeFailure) failure).server())
                .findFirst();
    }

    /** A proxy greets as a release that is too old for us, whatever TLS it has. */
    private static boolean mayLackOurTls(Flavour server) {
        return !server.has(Trait.TLS_1_2) && server.asUpstream().isEmpty();
    }
}
