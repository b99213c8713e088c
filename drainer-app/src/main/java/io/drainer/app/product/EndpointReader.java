package io.drainer.app.product;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.net.InetAddresses;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.toml.Section;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.Tls;
import io.drainer.mysql.server.TlsSettings;

/** Reads the keys that name a SQL server. They are the same for the upstream, the downstream and the store. */
public final class EndpointReader {
    private static final int DEFAULT_PORT = 3306;
    private static final String DEFAULT_USER = "root";

    private EndpointReader() {}

    /** The caller says whether {@code host} may be absent. It is then empty here. */
    public static Endpoint read(Section table) {
        String host = table.parse(
                        "host", EndpointReader::host, "write a name or an address alone; port has its own key")
                .orElse("");
        int port = table.parse("port", EndpointReader::port, "write a number from 1 to 65535")
                .orElse(DEFAULT_PORT);
        String user = table.text("user").filter(name -> !name.isEmpty()).orElse(DEFAULT_USER);
        table.reading().name(host);
        table.reading().name(user);
        return new Endpoint(host, port, user, password(table), tls(table));
    }

    private static String host(String text) {
        checkArgument(!text.isEmpty(), "is empty");
        String host = text.replaceFirst("^\\[(.*)]$", "$1");
        // Not quoted in the message: it may be a URL with a password.
        checkArgument(
                InetAddresses.isInetAddress(host) || host.matches("[\\w.-]{1,253}"),
                "is not a host name or an IP address");
        return host;
    }

    private static int port(String text) {
        int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
        checkArgument(port >= 1 && port <= 65535, "is not a port number");
        return port;
    }

    private static Secret password(Section table) {
        String password = table.secret("password").orElse("");
        if (!table.isSet("encrypted_password") || !table.isUsed()) {
            return new Secret(password);
        }
        if (!password.isEmpty()) {
            table.notice("password", "is ignored, because encrypted_password is set");
        }
        String key = table.reading().variable(EncryptedPassword.KEY_VARIABLE).orElse("");
        String decrypted = table.parse(
                        "encrypted_password",
                        encoded -> EncryptedPassword.decrypt(encoded, key),
                        "give the output of binlogctl -cmd encrypt, with %s as it was then; or use password"
                                .formatted(EncryptedPassword.KEY_VARIABLE))
                .orElse("");
        table.reading().secret(key);
        table.reading().secret(decrypted);
        return new Secret(decrypted);
    }

    private static TlsSettings tls(Section server) {
        Section security = server.table("security");
        if (security.isSet("cert-allowed-cn")) {
            security.notice("cert-allowed-cn", "is ignored; with ssl-ca, the server's certificate must name its host");
        }
        return tlsFiles(security);
    }

    /** The paths alone, for a table whose files another reader checks. */
    public static TlsSettings tlsPaths(Section security) {
        return new TlsSettings(
                security.file("ssl-ca").orElse(null),
                security.file("ssl-cert").orElse(null),
                security.file("ssl-key").orElse(null));
    }

    public static TlsSettings tlsFiles(Section security) {
        TlsSettings files = tlsPaths(security);
        if (security.isSet("ssl-cert") != security.isSet("ssl-key")) {
            security.problem(
                    security.isSet("ssl-cert") ? "ssl-key" : "ssl-cert",
                    "is required",
                    "give both ssl-cert and ssl-key, or neither");
        }
        // Each file by itself, so that a problem names its key. Any certificate file can be read as a CA bundle.
        if (security.isUsed() && files.ca() != null) {
            checkFiles(security, "ssl-ca", new TlsSettings(files.ca(), null, null));
        }
        if (security.isUsed()
                && files.certificate() != null
                && checkFiles(security, "ssl-cert", new TlsSettings(files.certificate(), null, null))) {
            checkFiles(security, "ssl-key", new TlsSettings(null, files.certificate(), files.key()));
        }
        return files;
    }

    @CanIgnoreReturnValue
    private static boolean checkFiles(Section security, String key, TlsSettings files) {
        try {
            Tls.context(files);
            return true;
        } catch (DrainerException e) {
            security.problem(key, e.problem(), e.remedy());
            return false;
        }
    }
}
