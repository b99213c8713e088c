package io.drainer.it.exact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.SqlScript;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.SessionZone;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DDL whose result depends on more than its text and its logged settings say. */
final class StatementSettingsIT extends LocalNodeTest {
    /** Only the upstream knows the first, and both servers the second. No other test uses them. */
    private static final String UPSTREAMS_ZONE = "America/St_Johns";

    private static final String COMMON_ZONE = "Australia/Lord_Howe";

    @BeforeAll
    static void loadZones() {
        load(SharedServers.upstream(), UPSTREAMS_ZONE);
        load(SharedServers.upstream(), COMMON_ZONE);
        load(SharedServers.downstream(), COMMON_ZONE);
    }

    private static void load(MySqlServer server, String name) {
        ZoneRules rules = ZoneId.of(name).getRules();
        List<Integer> offsets =
                Lists.newArrayList(rules.getOffset(Instant.EPOCH).getTotalSeconds());
        List<String> changes = new ArrayList<>();
        for (ZoneOffsetTransition change = rules.nextTransition(Instant.EPOCH);
                change.toEpochSecond() < Integer.MAX_VALUE;
                change = rules.nextTransition(change.getInstant())) {
            int offset = change.getOffsetAfter().getTotalSeconds();
            if (!offsets.contains(offset)) {
                offsets.add(offset);
            }
            changes.add("(@zone, %s, %s)".formatted(change.toEpochSecond(), offsets.indexOf(offset)));
        }
        List<String> types =
                Lists.transform(offsets, offset -> "(@zone, %s, %s)".formatted(offsets.indexOf(offset), offset));
        server.execute(
                "SET sql_log_bin = OFF",
                "INSERT INTO mysql.time_zone (use_leap_seconds) VALUES ('N')",
                "SET @zone = LAST_INSERT_ID()",
                "INSERT INTO mysql.time_zone_name VALUES ('" + name + "', @zone)",
                "INSERT INTO mysql.time_zone_transition_type (time_zone_id, transition_type_id, `offset`) VALUES "
                        + String.join(", ", types),
                "INSERT INTO mysql.time_zone_transition VALUES " + String.join(", ", changes));
    }

    @Test
    void anIndexGetsItsEntriesAtTheOffsetOfEachRowsSeason(@TempDir Path folder) {
        String usual = upstream.value("SELECT @@GLOBAL.time_zone");
        try (Drainer drainer = Drainer.of(folder, SharedServers.uniqueName("seasons"), upstream, downstream)
                .startFromNow()
                .replicate("seasons")) {
            upstream.execute("SET GLOBAL time_zone = '" + UPSTREAMS_ZONE + "'");
            upstream.execute(
                    "CREATE DATABASE seasons",
                    "CREATE TABLE seasons.t (id INT PRIMARY KEY, ts TIMESTAMP, KEY hours ((HOUR(ts))))",
                    "INSERT INTO seasons.t VALUES (1, '2024-01-15 12:00'), (2, '2024-07-15 12:00'), (3, '2024-12-15 12:00')",
                    "INSERT INTO seasons.t VALUES (4, '2024-07-15 09:00'), (5, '2024-01-15 12:00')",
                    "UPDATE seasons.t SET ts = '2024-08-15 12:00' WHERE id = 4",
                    "DELETE FROM seasons.t WHERE id = 5");
            WiredNode.catchUp(drainer);
        } finally {
            upstream.execute("SET GLOBAL time_zone = '" + usual + "'");
        }

        assertThat(downstream.column("SELECT id FROM seasons.t FORCE INDEX (hours) WHERE HOUR(ts) = 12"))
                .containsExactlyInAnyOrder("1", "2", "3", "4");
    }

    @Test
    void aZoneIsRecognisedByItsOffsets() {
        try (Session session = Session.open("upstream", upstream.endpoint())) {
            assertThat(new SessionZone(session, "'+05:30'").identify()).isEmpty();

            SessionZone zone = new SessionZone(session, "'" + UPSTREAMS_ZONE + "'");
            assertThat(zone.identify()).contains(UPSTREAMS_ZONE);
            assertThat(zone.follows(ZoneId.of("America/Goose_Bay").getRules())).isFalse();
            assertThat(session.text("SELECT @@time_zone")).isEqualTo("+00:00");
        }
    }

    /** The build's machine decides the zone. To see more than UTC, run this with TZ=America/New_York. */
    @Test
    void timesOfBothSeasonsAreConvertedInTheSystemZone() {
        convertTimesOfBothSeasons("SYSTEM");
        assertEndsEqual();
    }

    @Test
    void timesOfBothSeasonsAreConvertedInAZoneThatTheDownstreamKnows() {
        convertTimesOfBothSeasons(COMMON_ZONE);
        assertEndsEqual();
    }

    @Test
    void withoutTheZoneTheyStopTheNode() {
        convertTimesOfBothSeasons(UPSTREAMS_ZONE);
        assertStops(ErrorCode.UNSUPPORTED_CHANGE, UPSTREAMS_ZONE, "mysql_tzinfo_to_sql");
    }

    private void convertTimesOfBothSeasons(String zone) {
        write(
                "SET time_zone = '" + zone + "'",
                "CREATE TABLE t (id INT PRIMARY KEY, was_local DATETIME, was_instant TIMESTAMP NULL)",
                "INSERT INTO t VALUES (1, '2022-01-01', '2022-01-01'), (2, '2022-07-01', '2022-07-01')",
                "ALTER TABLE t MODIFY was_local TIMESTAMP NULL, CHANGE was_instant now_local DATETIME");
    }

    @Test
    void withoutTheZoneTheOffsetOfTheRightSeasonServes() {
        write(
                "SET time_zone = '" + UPSTREAMS_ZONE + "', timestamp = 1700000000",
                "CREATE TABLE t (ts TIMESTAMP DEFAULT '2020-07-01 12:00:00' COMMENT '2020-01-01', n INT)"
                        + " PARTITION BY RANGE (UNIX_TIMESTAMP(ts)) (PARTITION a VALUES LESS THAN (UNIX_TIMESTAMP('2020-08-01')))",
                "INSERT INTO t VALUES (DEFAULT, 1)",
                "ALTER TABLE t ADD PARTITION (PARTITION b VALUES LESS THAN (UNIX_TIMESTAMP('2021-01-01')))",
                "ALTER TABLE t MODIFY n BIGINT, ADD added DATETIME DEFAULT NOW()");
        assertEndsEqual();

        write(
                "SET time_zone = '" + UPSTREAMS_ZONE + "'",
                "CREATE TABLE seasons (a TIMESTAMP DEFAULT '2020-01-01', b TIMESTAMP DEFAULT 20200701)");
        assertStops(ErrorCode.UNSUPPORTED_CHANGE, UPSTREAMS_ZONE);
    }

    @Test
    void convertToDefaultTakesTheSessionsDatabase() {
        String outside = SharedServers.uniqueName("outside");
        String convert = "ALTER TABLE " + database + ".%s CONVERT TO CHARACTER SET DEFAULT";
        for (String table : List.of("own", "collated", "none", "chosen", "other")) {
            write("CREATE TABLE " + table + " (s VARCHAR(3)) CHARSET gbk");
        }
        write(convert.formatted("own"), convert.formatted("collated") + " COLLATE utf8mb4_bin");
        upstream.execute(convert.formatted("none"));
        write("SET collation_database = latin2_bin", convert.formatted("chosen"));
        assertEndsEqual();

        String create = "CREATE DATABASE " + outside + " COLLATE greek_bin";
        upstream.execute(create, "USE " + outside, convert.formatted("other"));
        assertStops(ErrorCode.UNSUPPORTED_CHANGE, outside);
        downstream.execute(create);
        assertEndsEqual();
    }

    @Test
    void aRoutinesTypeAndCommentKeepTheirText() {
        String script = """
                USE %s;
                SET NAMES %s, sql_mode = '%s';
                CREATE FUNCTION %s(a ENUM('%s)')) RETURNS ENUM('%5$s', 'a\\\\b') CHARSET utf8mb4 DETERMINISTIC NO SQL COMMENT '%5$s ''\\\\\n' RETURN '%5$s';
                CREATE PROCEDURE %4$s() SQL SECURITY INVOKER COMMENT '%5$s' DO '%5$s';
                """;
        SqlScript.of(
                        "latin1",
                        script.formatted(database, "latin1", "", "é", "ü").getBytes(ISO_8859_1))
                .run(upstream);
        SqlScript.of("sjis", script.formatted(database, "sjis", "", "s", "表").getBytes(Charset.forName("Shift_JIS")))
                .run(upstream);
        SqlScript.of(
                        "plain",
                        script.formatted(database, "utf8mb4", "NO_BACKSLASH_ESCAPES", "p", "é")
                                .getBytes(UTF_8))
                .run(upstream);
        assertEndsEqual();
    }
}
