package io.drainer.app.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import com.google.common.primitives.Longs;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.tidb.TidbSourceSettings;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads the keys of a TiDB upstream. They keep the places that TiDB Binlog gave them, so they have no table of their own. */
final class TidbReader {
    private static final URI DEFAULT_PD = URI.create("http://127.0.0.1:2379");
    private static final Duration DEFAULT_SYNCED_AFTER = Duration.ofMinutes(5);
    private static final String ADDRESS = "([\\w.-]+|\\[[0-9A-Fa-f:.]+])";

    private static final ImmutableList<String> KEYS = ImmutableList.of(
            "pd-urls", "tidb-status-addrs", "detect-interval", "initial-commit-ts", "compressor", "synced-check-time");
    private static final ImmutableList<String> SYNCER_KEYS =
            ImmutableList.of("load-schema-snapshot", "ignore-txn-commit-ts", "sql-mode");
    private static final ImmutableList<String> SECURITY_KEYS =
            ImmutableList.of("ssl-ca", "ssl-cert", "ssl-key", "cert-allowed-cn");

    private TidbReader() {}

    /** Empty if the upstream is not needed, or a problem has been noted. */
    static Optional<SourceConfig> read(Section root, boolean needed) {
        Section syncer = root.table("syncer");
        Section security = root.table("security");
        if (!needed) {
            acceptUnread(root, KEYS);
            acceptUnread(syncer, SYNCER_KEYS);
            acceptUnread(security, SECURITY_KEYS);
            return Optional.empty();
        }
        TlsSettings tls = EndpointReader.tlsFiles(security);
        List<String> allowedNames = security.texts("cert-allowed-cn");
        if (tls.ca() == null && (tls.certificate() != null || !allowedNames.isEmpty())) {
            security.problem(
                    "ssl-ca", "is required, because without it no connection uses TLS", "name the cluster's CA");
        }
        if (syncer.flag("load-schema-snapshot").orElse(false)) {
            syncer.notice("load-schema-snapshot", "is ignored, because the schema comes from TiDB's status port");
        }
        TidbSourceSettings settings = new TidbSourceSettings(
                pdUrls(root, tls),
                each(
                        root,
                        "tidb-status-addrs",
                        TidbReader::statusAddress,
                        "write addresses such as \"10.0.0.1:10080\""),
                tls,
                Set.copyOf(allowedNames),
                root.parse(
                                "initial-commit-ts",
                                text -> number(text, TidbSourceSettings.NOW, Long.MAX_VALUE),
                                "write a commit ts, -1 for now, or 0 for the oldest that the Pumps have")
                        .orElse(TidbSourceSettings.NOW),
                root.isSet("compressor")
                        && root.choice("compressor", Map.of("gzip", true)).orElse(false),
                root.parse("detect-interval", text -> number(text, 1, 86_400), "write a number of seconds")
                        .map(Duration::ofSeconds)
                        .orElse(TidbSourceSettings.DEFAULT_DETECT_INTERVAL),
                TidbSourceSettings.DEFAULT_SILENCE_LIMIT,
                Set.copyOf(each(
                        syncer,
                        "ignore-txn-commit-ts",
                        text -> number(text, 0, Long.MAX_VALUE),
                        "write a list of commit timestamps")),
                syncer.parse(
                                "sql-mode",
                                TidbReader::sqlModes,
                                "write the upstream's sql_mode, with commas between the names")
                        .orElse(List.of()));
        Duration syncedAfter = root.parse(
                        "synced-check-time", text -> number(text, 0, Integer.MAX_VALUE), "write a number of minutes")
                .map(Duration::ofMinutes)
                .orElse(DEFAULT_SYNCED_AFTER);
        return Optional.of(new SourceConfig.Tidb(settings, syncedAfter));
    }

    /** For a file that has another upstream. */
    static void ignore(Section root) {
        noteIgnored(root, KEYS);
        noteIgnored(root.table("syncer"), SYNCER_KEYS);
    }

    private static List<URI> pdUrls(Section root, TlsSettings tls) {
        if (!root.has("pd-urls")) {
            root.notice(
                    "pd-urls",
                    "is not set and there is no [source], so the upstream is the TiDB cluster at " + DEFAULT_PD);
            return List.of(DEFAULT_PD);
        }
        String remedy = "write URLs such as \"http://10.0.0.1:2379\", with commas between them";
        if (root.commaSeparated("pd-urls").isEmpty()) {
            root.problem("pd-urls", "is empty", remedy);
        }
        List<URI> urls = each(root, "pd-urls", TidbReader::pdUrl, remedy);
        if (tls.ca() == null && urls.stream().anyMatch(url -> "https".equals(url.getScheme()))) {
            root.problem("pd-urls", "has an https URL, but there is no CA", "add ssl-ca under [security]");
        }
        return urls;
    }

    private static URI pdUrl(String text) {
        // Not quoted in the message: it may hold a password.
        checkArgument(
                text.matches("https?://" + ADDRESS + "(:[0-9]+)?/?"), "has an entry that is not the URL of a server");
        URI url = URI.create(text);
        checkArgument(HostAndPort.fromString(url.getAuthority()).getPortOrDefault(1) > 0, "has the port 0");
        return url;
    }

    private static HostAndPort statusAddress(String text) {
        checkArgument(text.matches(ADDRESS + ":[1-9][0-9]*"), "has an entry that is not a host and a port");
        return HostAndPort.fromString(text);
    }

    private static List<String> sqlModes(String text) {
        // TiDB has this one by default. MySQL 8.0 refuses it, and it says nothing about tables.
        List<String> modes = SqlMode.names(text).stream()
                .filter(mode -> !mode.equals("NO_AUTO_CREATE_USER"))
                .toList();
        List<String> known = SqlMode.names(Long.toString(Long.MAX_VALUE));
        modes.forEach(mode -> checkArgument(known.contains(mode), "%s is not a mode of MySQL 8.0", mode));
        return modes;
    }

    private static long number(String text, long least, long most) {
        Long number = Longs.tryParse(text);
        checkArgument(
                number != null && number >= least && number <= most,
                "is not a whole number from %s to %s",
                least,
                most);
        return number;
    }

    private static <T> List<T> each(Section table, String key, Function<String, T> parser, String remedy) {
        try {
            return table.commaSeparated(key).stream()
                    .map(String::strip)
                    .map(parser)
                    .toList();
        } catch (IllegalArgumentException e) {
            table.problem(key, String.valueOf(e.getMessage()), remedy);
            return List.of();
        }
    }

    private static void acceptUnread(Section table, List<String> keys) {
        table.knownKeys().addAll(keys);
    }

    private static void noteIgnored(Section table, List<String> keys) {
        keys.stream()
                .filter(table::isSet)
                .forEach(key -> table.notice(key, "is ignored, because it is for a TiDB upstream"));
    }
}
