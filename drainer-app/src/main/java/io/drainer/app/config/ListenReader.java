package io.drainer.app.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.drainer.app.http.ListenSettings;
import io.drainer.app.product.EndpointReader;
import io.drainer.app.toml.Section;
import io.drainer.mysql.server.TlsSettings;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the keys of the node's own port. With a {@code [source]} there is none unless {@code addr} is set. */
final class ListenReader {
    private static final int DEFAULT_PORT = 8249;
    private static final String ANY_ADDRESS = "0.0.0.0";
    private static final ImmutableList<String> KEYS =
            ImmutableList.of("addr", "advertise-addr", "allow-remote-control");
    private static final ImmutableList<String> SECURITY_KEYS =
            ImmutableList.of("ssl-ca", "ssl-cert", "ssl-key", "cert-allowed-cn");

    private ListenReader() {}

    /** Commands that do without the upstream never listen, and must work where the TLS files are missing. */
    static Optional<ListenSettings> read(Section root, boolean needed) {
        Section security = root.table("security");
        if (!needed) {
            root.accept(KEYS);
            security.accept(SECURITY_KEYS);
            return Optional.empty();
        }
        if (!root.has("source")) {
            // Pumps must reach the port. It shares [security] with the calls to the cluster, whose reader has checked
            // it.
            return Optional.of(
                    settings(root, EndpointReader.tlsPaths(security), Set.copyOf(security.texts("cert-allowed-cn"))));
        }
        if (!root.isSet("addr")) {
            refuseWithoutPort(root, security);
            return Optional.empty();
        }
        TlsSettings tls = EndpointReader.tlsFiles(security);
        Set<String> allowedNames = Set.copyOf(security.texts("cert-allowed-cn"));
        if (tls.ca() == null && !allowedNames.isEmpty()) {
            security.problem(
                    "ssl-ca", "is required with cert-allowed-cn", "name the CA that issues the clients' certificates");
        }
        return Optional.of(settings(root, tls, allowedNames));
    }

    private static void refuseWithoutPort(Section root, Section security) {
        root.ignore("addr is not set", KEYS);
        // With a mere notice, a connection that the user believes to be verified would not be.
        SECURITY_KEYS.stream()
                .filter(security::isSet)
                .forEach(key -> security.problem(
                        key,
                        "with a MySQL upstream, [security] only secures addr, which is not set",
                        "move it under [source.security] or [syncer.to.security], or set addr"));
    }

    private static ListenSettings settings(Section root, TlsSettings tls, Set<String> allowedNames) {
        if (tls.ca() != null && Files.exists(tls.ca()) && tls.certificate() == null && tls.key() == null) {
            root.table("security")
                    .problem("ssl-cert", "is required, to serve TLS on addr", "give ssl-cert and ssl-key too");
        }
        HostAndPort address = address(root, "addr").orElseGet(() -> HostAndPort.fromParts(ownAddress(), DEFAULT_PORT));
        HostAndPort advertised = address(root, "advertise-addr").orElse(address);
        if (InetAddresses.isInetAddress(advertised.getHost())
                && InetAddresses.forString(advertised.getHost()).isAnyLocalAddress()) {
            advertised = HostAndPort.fromParts(ownAddress(), advertised.getPort());
        }
        return new ListenSettings(
                address,
                advertised,
                tls,
                allowedNames,
                root.flag("allow-remote-control").orElse(false));
    }

    private static Optional<HostAndPort> address(Section root, String key) {
        return root.isSet(key)
                ? root.parse(key, ListenReader::parse, "write a host and a port, such as \"127.0.0.1:8249\"")
                : Optional.empty();
    }

    private static HostAndPort parse(String text) {
        checkArgument(text.matches("([\\w.-]*|\\[[0-9A-Fa-f:.]+]):[1-9][0-9]{0,4}"), "is not a host and a port");
        HostAndPort address = HostAndPort.fromString(text);
        return address.getHost().isEmpty() ? HostAndPort.fromParts(ANY_ADDRESS, address.getPort()) : address;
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
