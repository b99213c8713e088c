package io.drainer.it.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SqlScript;
import io.drainer.spi.TableSink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs the script that {@code cutover-sql} prints. */
class CutoverSqlIT extends ReplicationTest {
    private static final String SETTINGS =
            "definer, sql_mode, character_set_client, collation_connection, database_collation";

    private final String routed = database + "_copy";

    @Test
    void theScriptGivesTheDownstreamTheSameTriggersAndEvents() throws IOException {
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "*" }
                target = { schema = "%2$s" }
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "audit" }
                target = { schema = "%2$s", table = "trail" }
                [[syncer.ignore-table]]
                db-name = "%1$s"
                tbl-name = "ignored"
                """.formatted(database, routed));
        for (MySqlServer server : List.of(upstream, downstream)) {
            server.execute("CREATE USER '" + nodeId + "@x'", "GRANT ALL ON *.* TO '" + nodeId + "@x'");
        }
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(99))",
                "CREATE TABLE audit (s VARCHAR(99))",
                "CREATE TABLE ignored (id INT)",
                "CREATE TRIGGER elsewhere BEFORE INSERT ON ignored FOR EACH ROW SET NEW.id = 1",
                "CREATE EVENT asleep ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DISABLE DO DELETE FROM t");
        SqlScript.of("from a latin1 client", """
                USE %1$s;
                SET NAMES latin1, sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES';
                CREATE DEFINER = '%2$s@x' TRIGGER "é FOR EACH ROW x" BEFORE INSERT ON t FOR EACH ROW SET NEW."s" = NEW.s || 'é''\\';
                CREATE DEFINER = '%2$s@x' EVENT "lé" ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM "t";
                """.formatted(database, nodeId).getBytes(ISO_8859_1))
                .run(upstream);
        write("ALTER DATABASE COLLATE utf8mb4_bin", """
                CREATE TRIGGER `über` BEFORE INSERT ON t FOR EACH ROW PRECEDES `é FOR EACH ROW x` BEGIN
                    SET NEW.s = CONCAT(NEW.s, ';;密\\\\'); -- a comment
                    INSERT INTO %s.audit VALUES (NEW.s);
                END""".formatted(database));
        WiredNode.catchUp(drainer);
        List<List<String>> events = events(downstream, routed);

        Path file = Files.write(folder.resolve("cutover.sql"), read());
        SqlScript.read(file).run(downstream);
        SqlScript.read(file).run(downstream);

        assertThat(triggers(downstream, routed)).hasSize(2).isEqualTo(triggers(upstream, database));
        assertThat(events(downstream, routed))
                .as("but for their status, events are as they were")
                .isEqualTo(events);
        assertThat(downstream.column(
                        "SELECT CONCAT(event_name, ' ', status) FROM information_schema.events WHERE event_schema = ? ORDER BY 1",
                        routed))
                .containsExactly("asleep DISABLED", "lé ENABLED");
        assertThat(downstream.value(
                        "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?", routed))
                .isEqualTo("utf8mb4_bin");
        downstream.execute("INSERT INTO " + routed + ".t VALUES (1, '>')");
        assertThat(downstream.column("SELECT s FROM " + routed + ".t")).containsExactly(">;;密\\é'\\");
        assertThat(downstream.column("SELECT s FROM " + routed + ".trail")).containsExactly(">;;密\\");

        write("CREATE TRIGGER risky AFTER DELETE ON t FOR EACH ROW DELETE FROM audit WHERE audit.s = OLD.s");
        Drainer.Result result = drainer.run("cutover-sql").expectExit(1);
        assertThat(result.stdout()).isEqualTo(new String(read(), UTF_8)).doesNotContain("TRIGGER `risky`");
        assertThat(result.stderr()).contains("Trigger risky on " + database + ".t is left out");
    }

    @Test
    void countersAreRaisedToTheUpstreamsAndNeverLowered() throws IOException {
        write(
                "CREATE TABLE `it's` (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY)",
                "CREATE TABLE ahead (id INT AUTO_INCREMENT PRIMARY KEY)",
                "INSERT INTO ahead VALUES ()",
                "ANALYZE TABLE `it's`",
                "START TRANSACTION",
                "INSERT INTO `it's` VALUES (18446744073709551000)",
                "ROLLBACK");
        WiredNode.catchUp(drainer);
        tamper("ALTER TABLE ahead AUTO_INCREMENT = 50");

        SqlScript.read(Files.write(folder.resolve("cutover.sql"), read())).run(downstream);

        tamper("INSERT INTO `it's` VALUES ()", "INSERT INTO ahead VALUES ()");
        assertThat(downstreamColumn("id", "`it's`")).containsExactly("18446744073709551001");
        assertThat(downstreamColumn("id", "ahead")).containsExactly("1", "50");
    }

    @Test
    void anAccountThatCannotSeeTriggersOrEventsIsRefused() {
        write("CREATE TABLE t (id INT)");
        upstream.execute("CREATE USER " + nodeId, "GRANT SELECT ON *.* TO " + nodeId);
        drainer.set("source.user", nodeId);
        assertThatThrownBy(this::read).hasMessageContainingAll("ACCESS_DENIED", "GRANT TRIGGER");

        upstream.execute("GRANT TRIGGER ON %s.* TO %s".formatted(database, nodeId));
        assertThatThrownBy(this::read).hasMessageContainingAll("ACCESS_DENIED", "GRANT EVENT");
    }

    /** In this JVM, because the fixture reads a process's output as UTF-8, and the script is not. */
    private byte[] read() {
        return WiredNode.withSides(
                drainer,
                (parts, source) -> source.cutover()
                        .orElseThrow()
                        .script((TableSink) parts.sink())
                        .text()
                        .bytes());
    }

    private static List<List<String>> triggers(MySqlServer server, String database) {
        return server.rows(
                "SELECT trigger_name, action_timing, event_manipulation, action_order, " + SETTINGS
                        + " FROM information_schema.triggers WHERE trigger_schema = ? AND event_object_table = 't' ORDER BY 1",
                database);
    }

    private static List<List<String>> events(MySqlServer server, String database) {
        return server.rows(
                "SELECT event_name, event_definition, time_zone, starts, " + SETTINGS
                        + " FROM information_schema.events WHERE event_schema = ? ORDER BY 1",
                database);
    }
}
