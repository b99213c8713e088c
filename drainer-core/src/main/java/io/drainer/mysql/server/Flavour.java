package io.drainer.mysql.server;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSet;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.SystemSchemas;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A product and release of server, as the answers to what we need to know of it. No other class reads
 * or compares versions. Two servers of equal flavour have the same grammar.
 *
 * @param product such as "MySQL", for messages
 * @param version what {@code SELECT VERSION()} gives, for messages
 * @param release the same as one number, as a binlog and a versioned comment write it
 * @param series equal for servers that print a view's query in the same way
 * @param binlogStatusQuery the statement that gives the end of the binlog, and its filters
 */
public record Flavour(
        String product,
        String version,
        int release,
        String series,
        ImmutableSet<Trait> traits,
        ImmutableSet<String> systemSchemas,
        String binlogStatusQuery,
        Optional<Objection> asUpstream,
        Optional<Objection> asDownstream) {
    private static final String RELEASE = "([0-9]{1,4})\\.([0-9]{1,3})(?:\\.([0-9]{1,3}))?";
    private static final Pattern MYSQL_RELEASE = Pattern.compile("^" + RELEASE);
    /** MariaDB 10 greets as 5.5.5, for the sake of old replicas, and a proxy may repeat that. */
    private static final Pattern MARIADB_RELEASE = Pattern.compile("^(?:5\\.5\\.5-)?" + RELEASE);

    private static final Pattern TIDB_RELEASE = Pattern.compile("TiDB-v" + RELEASE);

    private static final String MASTER_STATUS = "SHOW MASTER STATUS";
    private static final String USE_ANOTHER = "use MySQL 5.7 or later, or MariaDB 10.6 or later";

    /**
     * Why a server should not be one of the two sides.
     *
     * @param problem follows the server's name
     */
    public record Objection(String problem, String remedy) {
        public DrainerException about(String server) {
            return new DrainerException(ErrorCode.CHECK_FAILED, server + " " + problem, remedy);
        }
    }

    public static Flavour of(String version) {
        // TiDB and MariaDB begin with such a number too.
        int release = release(version, MYSQL_RELEASE).orElse(0);
        if (version.contains("TiDB")) {
            return tidb(version, release);
        }
        return version.contains("MariaDB") ? mariaDb(version) : mysql(version, release);
    }

    /** The MySQL that a binlog names by one number: 80402 for 8.4.2, or 0 if it was too old to say. */
    public static Flavour ofLogged(int version) {
        return mysql(version / 10_000 + "." + version / 100 % 100 + "." + version % 100, version);
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /**
     * Whether the server runs the text of a versioned comment. MariaDB passes over those for MySQL 5.7 and later, whose
     * syntax it may lack.
     *
     * @param marked whether the comment has MariaDB's "M" before its exclamation mark
     * @param since its number, or 0 if it has none
     */
    public boolean runsComment(boolean marked, int since) {
        if (!has(Trait.MARIADB_GRAMMAR)) {
            return !marked && since <= release;
        }
        return since <= release && (marked || since < 5_07_00 || since > 9_99_99);
    }

    /** The release as one number, as a binlog gives it. */
    private static Optional<Integer> release(String version, Pattern pattern) {
        return pattern.matcher(version).results().findFirst().map(numbers -> {
            int minor = Math.min(99, Integer.parseInt(numbers.group(2)));
            int patch = Math.min(99, Integer.parseInt(requireNonNullElse(numbers.group(3), "0")));
            return Integer.parseInt(numbers.group(1)) * 10_000 + minor * 100 + patch;
        });
    }

    /** All of MySQL 8 prints the same conversions in a view. They went with some release of 9. */
    private static String series(int release) {
        return release / 10_000 + (release < 9_00_00 ? "" : "." + release / 100 % 100);
    }

    private static Flavour mysql(String version, int release) {
        Optional<Objection> tooOld = tooOld("MySQL", version, release < 5_07_00);
        return new Flavour(
                "MySQL",
                version,
                release,
                series(release),
                Trait.of(Family.MYSQL, release),
                SystemSchemas.OF_MYSQL,
                release < 8_02_00 ? MASTER_STATUS : "SHOW BINARY LOG STATUS",
                tooOld,
                tooOld);
    }

    /** 10.6 is the first long-term release whose DDL outlasts a crash, and that logs XA transactions as they are prepared. */
    private static Flavour mariaDb(String version) {
        int release = release(version, MARIADB_RELEASE).orElse(0);
        Optional<Objection> tooOld = tooOld("MariaDB", version, release < 10_06_00);
        return new Flavour(
                "MariaDB",
                version,
                release,
                "MariaDB " + series(release),
                Trait.of(Family.MARIADB, release),
                SystemSchemas.OF_MYSQL,
                MASTER_STATUS,
                tooOld,
                tooOld);
    }

    private static Optional<Objection> tooOld(String product, String version, boolean isTooOld) {
        return Optional.of(
                        new Objection("is %s (version %s), which is too old".formatted(product, version), USE_ANOTHER))
                .filter(objection -> isTooOld);
    }

    /**
     * 7.1 is the first long-term release with both GET_LOCK and foreign keys that act. Without either, a statement
     * would succeed and do nothing.
     */
    private static Flavour tidb(String version, int imitated) {
        return new Flavour(
                "TiDB",
                version,
                imitated,
                series(imitated),
                Trait.of(Family.TIDB, imitated),
                SystemSchemas.ALL,
                MASTER_STATUS,
                Optional.of(new Objection(
                        "is TiDB (version %s), which a source of type mysql cannot read".formatted(version),
                        "remove [source] and set pd-urls to read a TiDB cluster")),
                release(version, TIDB_RELEASE)
                        .filter(release -> release < 7_01_00)
                        .map(old -> new Objection(
                                "is %s, and the oldest TiDB that can be written to is 7.1".formatted(version),
                                "upgrade the downstream cluster")));
    }
}
