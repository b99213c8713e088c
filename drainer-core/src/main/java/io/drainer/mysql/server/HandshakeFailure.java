package io.drainer.mysql.server;

import java.io.IOException;

/** A TLS handshake that failed, with the version that the server had greeted as, which the driver's exception lacks. */
final class HandshakeFailure extends IOException {
    private static final long serialVersionUID = 1;

    private final String version;

    HandshakeFailure(String version, IOException cause) {
        super(cause.getMessage(), cause);
        this.version = version;
    }

    Flavour server() {
        return Flavour.of(version);
    }
}
