package io.drainer.mysql.checks.server;

import com.google.common.base.Strings;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

/** Says how a server that could be reached is connected. A refused login or certificate never gets this far. */
public record ConnectionCheck(CheckedServer server, boolean written) implements Check {
    @Override
    public Verdict judge() {
        boolean encrypted = server.list("SHOW SESSION STATUS LIKE 'Ssl_cipher'", row -> row.getString(2)).stream()
                .anyMatch(cipher -> !Strings.isNullOrEmpty(cipher));
        String tls = server.endpoint().tls().ca() != null
                ? "over verified TLS"
                : encrypted
                        ? "over TLS that is not verified, for want of ssl-ca"
                        : "without TLS, which it does not offer";
        String message = "connected to %s %s".formatted(server.name(), tls);
        if (written && server.isOn("innodb_read_only")) {
            return Verdict.fail(
                    message + "; it has innodb_read_only on, and takes no writes",
                    "restart it without that option; or, if it is the reader of a cluster, name the writer under [syncer.to]");
        }
        return written && server.isReadOnly()
                ? Verdict.warn(
                        message + "; it is read-only, so the node would wait",
                        Wording.sql("SET GLOBAL read_only = OFF", "on the downstream"))
                : Verdict.pass(message);
    }
}
