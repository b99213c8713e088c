package io.drainer.app.config;

import com.google.common.net.HostAndPort;
import io.drainer.mysql.server.TlsSettings;
import java.util.Set;

/**
 * The node's own port.
 *
 * @param advertised where Pumps and binlogctl reach it
 * @param tls with a certificate, the port speaks only TLS; with a CA too, it verifies the clients that show theirs
 * @param allowedNames unless empty, every client needs a certificate with one of these common names
 * @param remoteControl whether anyone who reaches the port may stop the node
 */
public record ListenSettings(
        HostAndPort address,
        HostAndPort advertised,
        TlsSettings tls,
        Set<String> allowedNames,
        boolean remoteControl) {}
