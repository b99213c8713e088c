package io.drainer.app.product;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import io.drainer.app.http.TidbService;
import io.drainer.app.toml.Section;
import io.drainer.mapping.Filter;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.tidb.TidbSourceSettings;
import io.drainer.tidb.TidbUpstream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The TiDB cluster at {@code pd-urls}. Its keys keep the places that TiDB Binlog gave them, so they have no table of their
 * own.
 *
 * @param syncedAfter {@code synced-check-time}: how long only heartbeats must come before the node counts as synced
 */
public record TidbFactory(TidbSourceSettings settings, Duration syncedAfter) implements UpstreamFactory {
    private static final URI DEFAULT_PD = URI.create("http://127.0.0.1:2379");
    private static final Duration DEFAULT_SYNCED_AFTER = Duration.ofMinutes(5);
    private static final String ADDRESS = "([\\w.-]+|\\[[0-9A-Fa-f:.]+])";

    private static final ImmutableList<String> KEYS = ImmutableList.of(
            "pd-urls", "tidb-status-addrs", "detect-interval", "initial-commit-ts", "compressor", "synced-check-time");
    private static final ImmutableList<String> SYNCER_KEYS =
            ImmutableList.of("load-schema-snapshot", "ignore-txn-commit-ts", "sql-mode");

    /** Empty if the upstream is not needed, or a problem has been noted. */
    static Optional<UpstreamFactory> read(Section root, boolean needed) {
        Section syncer = root.table("syncer");
        Section security = root.table("security");
        if (!needed) {
            root.accept(KEYS);
            syncer.accept(SYNCER_KEYS);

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
                root.parseEach(
                        "tidb-status-addrs", TidbFactory::statusAddress, "write addresses such as \"10.0.0.1:10080\""),
                tls,
                Set.copyOf(allowedNames),
                root.parse(
                                "initial-commit-ts",
                                Section.between(TidbSourceSettings.NOW, Long.MAX_VALUE),
                                "write a commit ts, -1 for now, or 0 for the oldest that the Pumps have")
                        .orElse(TidbSourceSettings.NOW),
                root.isSet("compressor")
                        && root.choice("compressor", Map.of("gzip", true)).orElse(false),
                root.parse("detect-interval", Section.between(1, 86_400), "write a number of seconds")
                        .map(Duration::ofSeconds)
                        .orElse(TidbSourceSettings.DEFAULT_DETECT_INTERVAL),
                TidbSourceSettings.DEFAULT_SILENCE_LIMIT,
                Set.copyOf(syncer.parseEach(
                        "ignore-txn-commit-ts",
                        Section.between(0, Long.MAX_VALUE),
                        "write a list of commit timestamps")),
                syncer.parse(
                                "sql-mode",
                                TidbFactory::sqlModes,
                                "write the upstream's sql_mode, with commas between the names")
                        .orElse(List.of()));
        Duration syncedAfter = root.parse(
                        "synced-check-time", Section.between(0, Integer.MAX_VALUE), "write a number of minutes")
                .map(Duration::ofMinutes)
                .orElse(DEFAULT_SYNCED_AFTER);
        return Optional.of(new TidbFactory(settings, syncedAfter));
    }

    /** For a file that has another upstream. */
    static void ignore(Section root) {
        String reason = "it is for a TiDB upstream";
        root.ignore(reason, KEYS);
        root.table("syncer").ignore(reason, SYNCER_KEYS);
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
        List<URI> urls = root.parseEach("pd-urls", TidbFactory::pdUrl, remedy);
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

    @Override
    public UpstreamSide create(Filter filter) {
        TidbUpstream cluster =
                new TidbUpstream(settings, table -> filter.rulesFor(table).ignoresRows() && filter.takesRows(table));
        return new UpstreamSide(
                cluster, Optional.empty(), Optional.of(new TidbService(cluster.changes(), syncedAfter)));
    }
}
