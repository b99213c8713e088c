package io.drainer.mysql.server;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * PEM files for one side. With a CA, TLS is required, and the server's certificate and host name are verified. Without
 * one, TLS is used where the server offers it, unverified.
 *
 * @param certificate our own, for servers that ask for one; given together with {@code key}
 */
public record TlsSettings(
        @Nullable Path ca,
        @Nullable Path certificate,
        @Nullable Path key) {
    public static final TlsSettings NONE = new TlsSettings(null, null, null);
}
