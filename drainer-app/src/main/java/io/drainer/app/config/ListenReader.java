package io.drainer.app.config;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.drainer.app.product.EndpointReader;
import io.drainer.app.toml.Parsers;
import io.drainer.app.toml.Section;
import io.drainer.mysql.server.TlsSettings;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the keys of the node's own port. With a {@code [source]} there is none unless {@code addr} is set. */
final class ListenReader {
    static final int DEFAULT_PORT = 8249;

    private static final List<String> KEYS = List.of("addr", "advertise-addr", "allow-remote-control");
    private static final List<String> SECURITY_KEYS = List.of("ssl-ca", "ssl-cert", "ssl-key", "cert-allowed-cn");

    private ListenReader() {}

    /** Commands that do without the upstream never listen, and must work where the TLS files are missing. */
    static Optional<ListenSettings> read(Section root, boolean needed) {
        Section security = root.table("security");
        if (!needed) {
            root.accept(KEYS);
            security.accept(SECURITY_KEYS);
            return Optional.empty();
        }
        // A TiDB upstream has no [source], and its Pumps must reach the port.
        if (!root.has("source") || root.isSet("addr")) {
            return Optional.of(settings(root, security));
        }
        root.ignore("addr is not set", KEYS);
        // With a mere notice, a connection that the user believes to be verified would not be.
        SECURITY_KEYS.forEach(key -> security.refuse(
                key,
                "with a MySQL upstream, [security] only secures addr, which is not set",
                "move it under [source.security] or [syncer.to.security], or set addr"));
        return Optional.empty();
    }

    private static ListenSettings settings(Section root, Section security) {
        TlsSettings tls = EndpointReader.tlsFiles(security);
        Set<String> allowedNames = Set.copyOf(security.texts("cert-allowed-cn"));
        if (tls.ca() == null && !allowedNames.isEmpty()) {
            security.problem(
                    "ssl-ca", "is required with cert-allowed-cn", "name the CA that issues the clients' certificates");
        }
        if (tls.ca() != null && Files.exists(tls.ca()) && tls.certificate() == null && tls.key() == null) {
            security.problem("ssl-cert", "is required, to serve TLS on addr", "give ssl-cert and ssl-key too");
        }
        HostAndPort address = address(root, "addr").orElseGet(() -> HostAndPort.fromParts(ownAddress(), DEFAULT_PORT));
        HostAndPort advertised = address(root, "advertise-addr").orElse(address);
        if (InetAddresses.isInetAddress(advertised.getHost())
                && InetAddresses.forString(advertised.getHost()).isAnyLocalAddress()) {
            advertised = HostAndPort.fromParts(ownAddress(), advertised.getPort());
        }
        boolean remoteControl = root.flag("allow-remote-control").orElse(false);
        return new ListenSettings(address, advertised, tls, allowedNames, remoteControl);
    }

    /** No host means every address. */
    private static Optional<HostAndPort> address(Section root, String key) {
        String remedy = "write a host and a port, such as \"127.0.0.1:8249\"";
        return root.parseIfSet(key, text -> Parsers.address(text.replaceFirst("^:", "0.0.0.0:")), remedy);
    }

    /** This machine's first IPv4 address that others may reach. */
    private static String ownAddress() {
        Stream<NetworkInterface> interfaces;
        try {
            interfaces = NetworkInterface.networkInterfaces();
        } catch (SocketException none) {
            interfaces = Stream.empty();
        }
        return interfaces
                .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> address instanceof Inet4Address
                        && !address.isLoopbackAddress()
                        && !address.isLinkLocalAddress())
                .map(InetAddress::getHostAddress)
                .findFirst()
                .orElse("127.0.0.1");
    }
}
