package io.drainer.app.http;

import com.google.common.collect.ImmutableList;
import io.drainer.mysql.server.Tls;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.tidb.cluster.Channels;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.security.cert.CertificateException;
import java.util.Set;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** TLS on the node's port. The files are read for each connection, so renewing them needs no restart. */
record PortSecurity(TlsSettings tls, Set<String> allowedNames) {
    /** HTTP/2 only for a client that offers nothing else, as gRPC does. */
    private static final ImmutableList<String> PROTOCOLS = ImmutableList.of("http/1.1", "h2");

    void secure(Channel channel) {
        if (tls.certificate() == null) {
            return;
        }
        SSLEngine engine = Tls.context(tls).createSSLEngine();
        engine.setUseClientMode(false);
        engine.setHandshakeApplicationProtocolSelector((unused, offered) ->
                PROTOCOLS.stream().filter(offered::contains).findFirst().orElse(""));
        if (!allowedNames.isEmpty()) {
            engine.setNeedClientAuth(true);
        } else if (tls.ca() != null) {
            // Never without a CA, since the context would then accept any certificate.
            engine.setWantClientAuth(true);
        }
        channel.pipeline().addLast(new SslHandler(engine));
    }

    /**
     * Returns whether the client has shown a certificate that our CA issued.
     *
     * @throws CertificateException if its name is not allowed
     */
    boolean admit(Channel channel) throws CertificateException {
        SslHandler handler = channel.pipeline().get(SslHandler.class);
        if (handler == null) {
            return false;
        }
        SSLSession session = handler.engine().getSession();
        if (!allowedNames.isEmpty()) {
            Channels.requireCommonName(session, allowedNames);
        }
        try {
            return session.getPeerCertificates().length > 0;
        } catch (SSLPeerUnverifiedException none) {
            return false;
        }
    }
}
