package io.drainer.mysql.server;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.SystemSchemas;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A product and release of server, as the answers to what we need to know of it. No other class reads
 * or compares versions. Two servers of equal flavour have the same grammar.
 *
 * @param product such as "MySQL", for messages
 * @param version what {@code SELECT VERSION()} gives, for messages
 * @param series equal for servers that print a view's query in the same way
 * @param binlogStatusQuery the statement that gives the end of the binlog, and its filters
 */
public record Flavour(
        String product,
        String version,
        String series,
        ImmutableSet<Trait> traits,
        ImmutableSet<String> systemSchemas,
        String binlogStatusQuery,
        Optional<Objection> asUpstream,
        Optional<Objection> asDownstream) {
    private static final Pattern MYSQL_RELEASE = Pattern.compile("^([0-9]{1,4})\\.([0-9]{1,3})(?:\\.([0-9]{1,3}))?");
    private static final Pattern TIDB_RELEASE =
            Pattern.compile("TiDB-v([0-9]{1,4})\\.([0-9]{1,3})(?:\\.([0-9]{1,3}))?");

    /** MySQL has every other trait, but those of {@link #MYSQL_SINCE} only from a certain release. */
    private static final Set<Trait> OF_TIDB_ALONE =
            EnumSet.of(Trait.DDL_JOBS, Trait.TIMESTAMP_READS, Trait.CLUSTER, Trait.CASE_SENSITIVE_CATALOG);

    private static final Map<Trait, Release> MYSQL_SINCE = Map.of(
            Trait.HIDDEN_MEMBERS, new Release(8, 0, 0),
            Trait.ROW_CONSTRUCTORS, new Release(8, 0, 19),
            Trait.ATOMIC_CREATE_SELECT, new Release(8, 0, 21),
            Trait.INLINE_REFERENCES, new Release(9, 0, 0));
    private static final String MASTER_STATUS = "SHOW MASTER STATUS";
    private static final String USE_ANOTHER = "use MySQL 8.0 or later, or TiDB 7.1 or later";

    /**
     * Why a server should not be one of the two sides.
     *
     * @param problem follows the server's name
     * @param fatal false if it may work all the same
     */
    public record Objection(String problem, String remedy, boolean fatal) {
        public DrainerException about(String server) {
            return new DrainerException(ErrorCode.CHECK_FAILED, server + " " + problem, remedy);
        }
    }

    private record Release(int major, int minor, int patch) {
        static Optional<Release> in(String version, Pattern pattern) {
            Matcher numbers = pattern.matcher(version);
            return numbers.find()
                    ? Optional.of(new Release(
                            Integer.parseInt(numbers.group(1)),
                            Integer.parseInt(numbers.group(2)),
                            numbers.group(3) == null ? 0 : Integer.parseInt(numbers.group(3))))
                    : Optional.empty();
        }

        boolean isBefore(Release other) {
            return Arrays.compare(new int[] {major, minor, patch}, new int[] {other.major, other.minor, other.patch})
                    < 0;
        }

        /** All of MySQL 8 prints the same conversions in a view. They went with some release of 9. */
        String series() {
            return major < 9 ? Integer.toString(major) : major + "." + minor;
        }
    }

    public static Flavour of(String version) {
        // TiDB and MariaDB begin with such a number too.
        Release release = Release.in(version, MYSQL_RELEASE).orElse(new Release(0, 0, 0));
        if (version.contains("TiDB")) {
            return tidb(version, release);
        }
        return version.contains("MariaDB") ? mariaDb(version, release) : mysql(version, release);
    }

    /** The MySQL that a binlog names by one number: 80402 for 8.4.2, or 0 if it was too old to say. */
    public static Flavour ofLogged(int version) {
        return of(version / 10_000 + "." + version / 100 % 100 + "." + version % 100);
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    private static Flavour mysql(String version, Release release) {
        Set<Trait> traits = Sets.complementOf(OF_TIDB_ALONE);
        traits.removeIf(trait -> MYSQL_SINCE.containsKey(trait) && release.isBefore(MYSQL_SINCE.get(trait)));
        Optional<Objection> asUpstream = Optional.empty();
        Optional<Objection> asDownstream = Optional.empty();
        if (release.isBefore(new Release(8, 0, 0))) {
            asUpstream = unreadable("a MySQL older than 8.0", version, "upgrade it to MySQL 8.0 or later");
            boolean tooOld = release.isBefore(new Release(5, 7, 0));
            String why = tooOld ? "is not supported" : "is untested, and may refuse a newer upstream's DDL";
            asDownstream =
                    Optional.of(new Objection("is MySQL %s, which %s".formatted(version, why), USE_ANOTHER, tooOld));
        }
        return new Flavour(
                "MySQL",
                version,
                release.series(),
                Sets.immutableEnumSet(traits),
                SystemSchemas.OF_MYSQL,
                release.isBefore(new Release(8, 2, 0)) ? MASTER_STATUS : "SHOW BINARY LOG STATUS",
                asUpstream,
                asDownstream);
    }

    private static Flavour mariaDb(String version, Release release) {
        return new Flavour(
                "MariaDB",
                version,
                release.series(),
                Sets.immutableEnumSet(Sets.complementOf(OF_TIDB_ALONE)),
                SystemSchemas.OF_MYSQL,
                MASTER_STATUS,
                unreadable("MariaDB", version, "use MySQL 8.0 or later; MariaDB's binlog has another format"),
                Optional.of(new Objection(
                        "is MariaDB (version %s), which lacks MySQL's JSON type and some of its SQL".formatted(version),
                        USE_ANOTHER,
                        true)));
    }

    /**
     * 7.1 is the first long-term release with both GET_LOCK and foreign keys that act. Without either, a statement
     * would succeed and do nothing.
     */
    private static Flavour tidb(String version, Release imitated) {
        return new Flavour(
                "TiDB",
                version,
                imitated.series(),
                Sets.immutableEnumSet(OF_TIDB_ALONE),
                SystemSchemas.ALL,
                MASTER_STATUS,
                unreadable("TiDB", version, "remove [source] and set pd-urls to read a TiDB cluster"),
                Release.in(version, TIDB_RELEASE)
                        .filter(release -> release.isBefore(new Release(7, 1, 0)))
                        .map(old -> new Objection(
                                "is %s, and the oldest TiDB that can be written to is 7.1".formatted(version),
                                "upgrade the downstream cluster",
                                true)));
    }

    private static Optional<Objection> unreadable(String product, String version, String remedy) {
        return Optional.of(new Objection(
                "is %s (version %s), which a source of type mysql cannot read".formatted(product, version),
                remedy,
                true));
    }
}
