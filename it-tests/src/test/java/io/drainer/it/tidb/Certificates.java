package io.drainer.it.tidb;

import io.drainer.it.fixture.TestCertificates;
import io.drainer.it.fixture.TestCertificates.Identity;
import io.drainer.it.fixture.TestCertificates.KeyForm;
import io.drainer.mysql.server.Tls;
import io.drainer.mysql.server.TlsSettings;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;

/** A CA, a certificate for the cluster's servers and one for a drainer. */
public final class Certificates {
    public static final String SERVER_NAME = "cluster";
    public static final String DRAINER_NAME = "drainer";

    private final Path ca;
    private final Identity server;
    private final Identity drainer;

    public Certificates(Path folder) {
        TestCertificates authority = new TestCertificates(folder);
        ca = authority.ca();
        server = authority.issue(SERVER_NAME, KeyForm.EC_PKCS8, "127.0.0.1");
        drainer = authority.issue(DRAINER_NAME, KeyForm.EC_PKCS8, "127.0.0.1");
    }

    public Path ca() {
        return ca;
    }

    /** The drainer's. */
    public Path certificate() {
        return drainer.certificate();
    }

    /** The drainer's. */
    public Path key() {
        return drainer.key();
    }

    /** Presents the servers' certificate, as a server or as a client, and trusts the CA. */
    public SSLContext serverContext() {
        return Tls.context(new TlsSettings(ca, server.certificate(), server.key()));
    }
}
