package io.drainer.it.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.SqlScript;
import io.drainer.spi.Cutover;
import io.drainer.spi.TableSink;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The script of {@code cutover-sql} between unlike servers, each with its stock modes and collations. */
class FlavourCutoverIT {
    private static final String PROGRAMS = """
            CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, s VARCHAR(99));
            CREATE TABLE T (id INT AUTO_INCREMENT PRIMARY KEY);
            CREATE TABLE audit (`rank` INT, `offset` INT);
            INSERT INTO t VALUES (70, ''); DELETE FROM t; INSERT INTO T VALUES (9); DELETE FROM T;
            create trigger /* for each row */ after before insert on t for
              each row set new.s = concat(new.s, '1');
            ALTER DATABASE COLLATE utf8mb4_bin;
            CREATE TRIGGER noted AFTER INSERT ON t FOR EACH ROW INSERT INTO audit (%s) VALUES (1, 2);
            CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM t;
            SET NAMES latin1;
            CREATE TRIGGER `é` BEFORE INSERT ON t FOR EACH ROW PRECEDES after SET NEW.s = CONCAT(NEW.s, 'é');
            """;

    private final String database = SharedServers.uniqueName("cutover");

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"MYSQL_5_7, MYSQL", "MARIADB, MYSQL", "MYSQL, MARIADB", "MYSQL, MYSQL_5_7"})
    void soItIsOnTheOtherPairs(ServerKind from, ServerKind to, @TempDir Path folder) {
        countersTriggersAndEventsWorkDownstream(from, to, folder);
    }

    @ParameterizedTest
    @CsvSource("MARIADB, MARIADB")
    void countersTriggersAndEventsWorkDownstream(ServerKind from, ServerKind to, @TempDir Path folder) {
        MySqlServer upstream = SharedServers.upstream(from);
        MySqlServer downstream = SharedServers.downstream(to);
        boolean sequences = from == ServerKind.MARIADB && to == from;
        // Each upstream leaves bare the word that it does not reserve.
        String columns = from == ServerKind.MYSQL ? "`rank`, offset" : "rank, `offset`";
        upstream.execute("CREATE DATABASE %s CHARSET utf8mb4 COLLATE utf8mb4_general_ci".formatted(database));
        SqlScript.of(
                        "programs",
                        ("SET NAMES utf8mb4; USE " + database + ";" + PROGRAMS.formatted(columns)).getBytes(ISO_8859_1))
                .run(upstream);
        if (sequences) {
            upstream.execute("CREATE SEQUENCE " + database + ".s NOCACHE");
        }

        try (Drainer drainer =
                Drainer.of(folder, database, upstream, downstream).replicate(database)) {
            WiredNode.catchUp(drainer);
            upstream.execute("INSERT INTO %s.T VALUES (19)".formatted(database));
            if (sequences) {
                upstream.execute("DO SETVAL(%s.s, 41)".formatted(database));
            }
            Cutover.Handover handover = WiredNode.withSides(
                    drainer, (parts, source) -> source.cutover().orElseThrow().script((TableSink) parts.sink()));
            assertThat(handover.omissions()).isEmpty();
            SqlScript script = SqlScript.of("cutover", handover.text().bytes());
            script.run(downstream);
            script.run(downstream);
        }

        downstream.execute("USE " + database, "INSERT INTO t (s) VALUES ('>')", "INSERT INTO T VALUES ()");
        assertThat(downstream.rows("SELECT t.*, audit.*, T.id FROM %1$s.t, %1$s.audit, %1$s.T".formatted(database)))
                .singleElement()
                .hasToString("[71, >é1, 1, 2, 20]");
        assertThat(downstream.value("SELECT status FROM information_schema.events WHERE event_schema = ?", database))
                .isEqualTo("ENABLED");
        if (sequences) {
            assertThat(downstream.number("SELECT NEXTVAL(%s.s)".formatted(database)))
                    .isEqualTo(42);
        }
    }
}
