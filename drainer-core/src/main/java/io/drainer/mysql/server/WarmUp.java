package io.drainer.mysql.server;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.crypto.Cipher;
import javax.net.ssl.SSLEngine;

/**
 * Loads the driver and the TLS classes on another core, while the configuration is being read. That is about a third of
 * what a short command costs. It contacts nothing.
 */
public final class WarmUp {
    private static final List<String> DRIVER_CLASSES = List.of(
            "com.mysql.cj.jdbc.NonRegisteringDriver",
            "com.mysql.cj.conf.PropertyDefinitions",
            "com.mysql.cj.CharsetMapping",
            "com.mysql.cj.jdbc.ConnectionImpl",
            "com.mysql.cj.protocol.a.NativeProtocol",
            "com.mysql.cj.jdbc.result.ResultSetImpl",
            "com.mysql.cj.jdbc.ClientPreparedStatement");

    private static volatile CompletableFuture<Void> driverLoaded = CompletableFuture.completedFuture(null);

    private WarmUp() {}

    public static void start() {
        CompletableFuture<Void> loaded = new CompletableFuture<>();
        driverLoaded = loaded;
        Thread thread = new Thread(
                () -> {
                    try {
                        loadDriver(loaded);
                        loadTls();
                    } catch (ClassNotFoundException | GeneralSecurityException | IOException e) {
                        // Whatever is amiss, the first connection meets it too, and reports it.
                    }
                },
                "warm-up");
        thread.setDaemon(true);
        thread.start();
    }

    /** Two threads that initialise the driver's classes from different ends could deadlock. */
    static void awaitDriver() {
        driverLoaded.join();
    }

    private static void loadDriver(CompletableFuture<Void> loaded) throws ClassNotFoundException {
        try {
            for (String name : DRIVER_CLASSES) {
                Class.forName(name);
            }
        } finally {
            loaded.complete(null);
        }
    }

    private static void loadTls() throws GeneralSecurityException, IOException {
        SSLEngine engine = Tls.context(TlsSettings.NONE).createSSLEngine();
        engine.setUseClientMode(true);
        engine.wrap(
                ByteBuffer.allocate(0), ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
        Cipher.getInstance("AES/GCM/NoPadding").getProvider();
        Signature.getInstance("RSASSA-PSS").getProvider();
        CertificateFactory.getInstance("X.509");
    }
}
