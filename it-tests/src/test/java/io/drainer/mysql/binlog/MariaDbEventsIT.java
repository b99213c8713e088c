package io.drainer.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Column;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.mysql.ddl.CharacterSet;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only MariaDB logs. */
@Timeout(120)
final class MariaDbEventsIT {
    private final MySqlServer server = SharedServers.upstream(ServerKind.MARIADB);
    private final String database = SharedServers.uniqueName("maria");

    @BeforeEach
    void createDatabase() {
        server.execute("CREATE DATABASE " + database);
    }

    @AfterEach
    void dropDatabase() {
        server.execute(
                "DROP DATABASE " + database,
                "SET GLOBAL log_bin_compress = DEFAULT, GLOBAL binlog_row_metadata = DEFAULT,"
                        + " GLOBAL mysql56_temporal_format = DEFAULT, GLOBAL max_binlog_stmt_cache_size = DEFAULT,"
                        + " GLOBAL binlog_stmt_cache_size = DEFAULT");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void compressedEventsAndColumnsArriveAsPlainOnes(boolean byGtid) {
        String comment = "c".repeat(300);
        String value = "é".repeat(120);
        Progress from = Collected.now(server, byGtid);
        write(
                "SET GLOBAL log_bin_compress = ON",
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(255) COMPRESSED CHARSET latin1, b LONGBLOB COMPRESSED,"
                        + " plain LONGTEXT) CHARSET utf8mb4 COMMENT '" + comment + "'",
                "INSERT INTO t VALUES (1, '', 'short', '')",
                "INSERT INTO t VALUES (2, REPEAT('v', 255), '%s', REPEAT('p', 3000000))".formatted(value),
                "SET column_compression_zlib_wrap = ON",
                "UPDATE t SET b = REPEAT('b', 2000000) WHERE id = 2",
                "DELETE FROM t WHERE id = 2");

        Collected read = Collected.read(server, from);

        assertThat(server.rows("SHOW BINLOG EVENTS IN '%s'".formatted(end().file())))
                .map(event -> event.get(2))
                .contains(
                        "Query_compressed",
                        "Write_rows_compressed_v1",
                        "Update_rows_compressed_v1",
                        "Delete_rows_compressed_v1");
        assertThat(statements(read)).singleElement().asString().contains(comment);
        Row second = new Row(new Value.Signed(2), text("v".repeat(255)), text(value), text("p".repeat(3_000_000)));
        Row updated = new Row(second.get(0), second.get(1), text("b".repeat(2_000_000)), second.get(3));
        assertThat(read.changes()
                        .equals(List.of(
                                new RowChange.Insert(new Row(new Value.Signed(1), text(""), text("short"), text(""))),
                                new RowChange.Insert(second),
                                new RowChange.Update(second, updated),
                                new RowChange.Delete(updated))))
                .isTrue();
        assertThat(layout(read).columns().get(1).size()).isEqualTo(255);
    }

    @ParameterizedTest
    @ValueSource(strings = {"MINIMAL", "FULL"})
    void optionalMetadataCountsMariaDbsColumns(String metadata) {
        Collected read = after(
                "SET GLOBAL binlog_row_metadata = " + metadata,
                """
                CREATE TABLE t (g POINT, y YEAR, u INT UNSIGNED PRIMARY KEY, z TEXT COMPRESSED CHARSET gbk, b BIT(3), i INET6,
                    e ENUM('é', 'x') COLLATE utf8mb4_nopad_bin, l VARCHAR(5) CHARSET latin1, s TINYINT,
                    j JSON, k BLOB UNIQUE, t TIMESTAMP(2) NULL)
                """,
                "SET time_zone = '+00:00'",
                "INSERT INTO t VALUES (NULL, 2000, 4294967295, 'z', 5, '1::', 'x', 'l', -1, '[]', NULL,"
                        + " '1970-01-01 00:00:00.5')");

        TableLayout table = layout(read);
        assertThat(table.isBare()).isFalse();
        assertThat(table.columns()).map(Column::collation).containsExactly(0, 0, 0, 28, 0, 63, 0, 8, 0, 46, 63, 0, 0);
        assertThat(read.inserted().get(0))
                .isEqualTo(new Row(
                        Value.NULL,
                        new Value.Unsigned(2000),
                        new Value.Unsigned(4294967295L),
                        text("z"),
                        new Value.Unsigned(5),
                        new Value.Bytes(HexFormat.of().parseHex("0001")),
                        new Value.Unsigned(2),
                        text("l"),
                        new Value.Signed(-1),
                        text("[]"),
                        Value.NULL,
                        new Value.Temporal("1970-01-01 00:00:00.50"),
                        Value.NULL));
        assertThat(table.isNamed()).isEqualTo(metadata.equals("FULL"));
        if (table.isNamed()) {
            assertThat(table.columns().get(12).name()).isEqualTo("DB_ROW_HASH_1");
            assertThat(table.columns().get(6).members()).containsExactly("é", "x");
            assertThat(table.keys()).containsExactly(new TableLayout.Key("PRIMARY", List.of(2)));
        }
    }

    @Test
    @Tag("long")
    void everyCollationGetsAnIdOfItsCharacterSetThatAllServersKnow() {
        List<List<String>> collations = server.rows("""
                SELECT full_collation_name, character_set_name
                FROM information_schema.collation_character_set_applicability
                """);
        for (List<List<String>> some : Lists.partition(collations, 700)) {
            String columns = some.stream()
                    .map(collation -> "`%1$s` CHAR(0) COLLATE `%1$s`".formatted(collation.get(0)))
                    .collect(joining(", "));

            Collected read = after(
                    "SET GLOBAL binlog_row_metadata = MINIMAL",
                    "CREATE OR REPLACE TABLE t (" + columns + ") ENGINE = MyISAM",
                    "INSERT INTO t VALUES ()");

            assertThat(layout(read).columns())
                    .allMatch(column -> column.collation() < 248)
                    .map(column -> new CharacterSet(column.collation()).toString())
                    .isEqualTo(Lists.transform(some, collation -> collation.get(1)));
        }
    }

    @Test
    void aTwoPhaseAlterRunsOnlyAtItsCommit() {
        write("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1), (1)");
        Progress from = Collected.now(server, true);
        assertThatThrownBy(() -> write("SET binlog_alter_two_phase = ON", "ALTER TABLE t ADD UNIQUE (id)"))
                .hasMessageContaining("Duplicate entry");
        write("SET binlog_alter_two_phase = ON", "ALTER TABLE t ADD added INT, FORCE");

        Collected read = Collected.read(server, from);

        assertThat(read.shape()).isEqualTo("Begin Commit Begin Commit Begin Commit Begin Sql Commit");
        Progress between = Progress.at(
                from.upstreamId(),
                from.position().plus(read.all(Entry.Begin.class).get(2).id().position()));
        assertThat(statements(Collected.read(server, between)))
                .isEqualTo(statements(read))
                .singleElement()
                .asString()
                .contains("ADD added INT");
    }

    @Test
    void createSelectIsOneUnitAndOneThatFailsStillDropsWhatItReplaces() {
        Progress from = Collected.now(server, true);
        write("CREATE TABLE t SELECT 1 AS id");
        assertThatThrownBy(
                        () -> write("CREATE OR REPLACE TABLE t (id INT PRIMARY KEY) SELECT 2 AS id UNION ALL SELECT 2"))
                .hasMessageContaining("Duplicate entry");

        Collected read = Collected.read(server, from);

        assertThat(read.shape()).isEqualTo("Begin Sql Rows Commit Begin Sql Commit");
        assertThat(statements(read).get(1)).startsWith("DROP TABLE");
    }

    @Test
    void theOldTimeFormatIsRefusedUnlessItsTableIsLeftOut() {
        write(
                "SET GLOBAL mysql56_temporal_format = OFF",
                "CREATE TABLE old (t DATETIME(3))",
                "CREATE TABLE t (id INT)");
        Progress from = Collected.now(server, true);
        write("INSERT INTO old VALUES (NOW(3))", "INSERT INTO t VALUES (1)");

        assertThatThrownBy(() -> Collected.read(server, from))
                .hasMessageContainingAll("UNSUPPORTED_CHANGE", database + ".old", "MariaDB 5.3", "FORCE");
        assertThat(Collected.read(
                                Collected.source(server.endpoint()),
                                from,
                                table -> !table.table().equals("old"))
                        .ids())
                .containsExactly(1L);

        write("SET GLOBAL mysql56_temporal_format = ON", "ALTER TABLE old FORCE");
        assertThat(after("INSERT INTO old VALUES ('2024-02-29 01:02:03.456')").inserted())
                .containsExactly(new Row(new Value.Temporal("2024-02-29 01:02:03.456")));
    }

    @Test
    void anIncidentStopsOnlyTheStreamsThatHaveYetToPassIt() {
        write(
                "CREATE TABLE m (id INT, pad TEXT) ENGINE = MyISAM",
                "SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096");
        List<Progress> before = List.of(Collected.now(server, true), Collected.now(server, false));
        assertThatThrownBy(() -> write("INSERT INTO m SELECT seq, REPEAT('x', 9000) FROM seq_1_to_9"))
                .hasMessageContaining("max_binlog_stmt_cache_size");
        Progress behind = Collected.now(server, false);
        write("INSERT INTO m (id) VALUES (1)");
        Progress later = Collected.now(server, true);
        write("INSERT INTO m (id) VALUES (2)");

        for (Progress from : before) {
            assertThatThrownBy(() -> Collected.read(server, from))
                    .hasMessageContainingAll("logged an incident", "drainer checkpoint set " + behind.position());
        }
        assertThat(Collected.read(server, behind).ids()).containsExactly(1L, 2L);
        assertThat(Collected.read(server, later).ids()).containsExactly(2L);
        server.execute("FLUSH BINARY LOGS");
    }

    /** The second domain is one of which the file before the incident has nothing, so that the file is read whole. */
    @ParameterizedTest
    @ValueSource(ints = {0, 42})
    void anIncidentStopsAStreamByGtidThatBeginsInALaterFile(int domain) {
        write(
                "CREATE TABLE m (id INT, pad TEXT) ENGINE = MyISAM",
                "SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096",
                "FLUSH BINARY LOGS");
        write("SET gtid_domain_id = " + domain, "INSERT INTO m (id) VALUES (0)");
        Progress before = Collected.now(server, true);
        BinlogOffset incident = end();
        assertThatThrownBy(() -> write("INSERT INTO m SELECT seq, REPEAT('x', 9000) FROM seq_1_to_9"))
                .hasMessageContaining("max_binlog_stmt_cache_size");
        write("FLUSH BINARY LOGS", "FLUSH BINARY LOGS", "INSERT INTO m (id) VALUES (1)");

        assertThatThrownBy(() -> Collected.read(server, before))
                .hasMessageContaining("logged an incident at " + incident.file());
    }

    @Test
    @Tag("long")
    void anIncidentInAnEarlierFileIsPastOnceAnyDomainHasGoneOn() {
        write(
                "CREATE TABLE m (id INT, pad TEXT) ENGINE = MyISAM",
                "SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096",
                "FLUSH BINARY LOGS",
                "INSERT INTO m (id) VALUES (0)");
        assertThatThrownBy(() -> write("INSERT INTO m SELECT seq, REPEAT('x', 9000) FROM seq_1_to_9"))
                .hasMessageContaining("max_binlog_stmt_cache_size");
        write("SET gtid_domain_id = 43", "INSERT INTO m (id) VALUES (1)", "FLUSH BINARY LOGS");

        assertThat(after("INSERT INTO m (id) VALUES (2)").ids()).containsExactly(2L);
    }

    @Test
    void aSequenceNumberThatItsServerUsesAgainStopsAStreamByGtid() {
        write("CREATE TABLE t (id INT)", "SET gtid_domain_id = 41, gtid_seq_no = 9", "INSERT INTO t VALUES (1)");
        Progress from = Collected.now(server, true);
        Progress byOffset = Collected.now(server, false);
        write("SET gtid_domain_id = 41, gtid_seq_no = 5", "INSERT INTO t VALUES (2)");
        write("SET gtid_domain_id = 41, gtid_seq_no = 10", "INSERT INTO t VALUES (3)");

        assertThatThrownBy(() -> Collected.read(server, from))
                .hasMessageContainingAll("used that sequence number before", "checkpoint set " + byOffset.position());
        assertThat(Collected.read(server, byOffset).ids()).containsExactly(2L, 3L);
    }

    private BinlogOffset end() {
        return (BinlogOffset) Position.parse(server.binlogOffset());
    }

    private Collected after(String... statements) {
        Progress from = Collected.now(server, true);
        write(statements);
        return Collected.read(server, from);
    }

    private void write(String... statements) {
        server.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }

    private static TableLayout layout(Collected read) {
        return read.all(Entry.Rows.class).get(0).table();
    }

    private static List<String> statements(Collected read) {
        return Lists.transform(
                read.all(Entry.Sql.class), sql -> new String(sql.text().bytes(), UTF_8));
    }

    private static Value text(String text) {
        return new Value.Bytes(text.getBytes(UTF_8));
    }
}
