package io.drainer.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The units that a real server's transactions become, by GTID and by file and offset. */
@Timeout(120)
final class TransactionsIT {
    private final MySqlServer server = SharedServers.upstream();
    private final String database = SharedServers.uniqueName("transactions");
    private final String use = "USE " + database;
    private final String xid = "'" + database + "'";

    @BeforeEach
    void createTable() {
        server.execute("CREATE DATABASE " + database, use, "CREATE TABLE t (id INT PRIMARY KEY, pad LONGBLOB)");
    }

    @AfterEach
    void dropDatabase() {
        server.execute("DROP DATABASE " + database);
    }

    @ParameterizedTest
    @CsvSource({"true, OFF", "true, ON", "false, OFF", "false, ON"})
    void everyTransactionIsOneUnit(boolean byGtid, String compression) {
        Progress from = Collected.now(server, byGtid);
        server.execute(
                use,
                "SET binlog_transaction_compression = " + compression + ", binlog_rows_query_log_events = ON",
                "BEGIN",
                "INSERT INTO t (id) VALUES (1)",
                "INSERT INTO t (id) VALUES (2)",
                "COMMIT",
                "CREATE TABLE m (id INT) ENGINE = MyISAM",
                "INSERT INTO m VALUES (3)",
                "CREATE TABLE unwanted SELECT 4 AS id",
                "CREATE TABLE copied SELECT 5 AS id");

        Collected read = Collected.read(
                Collected.source(server.endpoint()),
                from,
                table -> !table.table().equals("unwanted"));

        assertThat(read.shape())
                .isEqualTo(
                        "Begin Rows Rows Commit Begin Sql Commit Begin Rows Commit Begin Sql Commit Begin Sql Rows Commit");
        assertThat(read.ids()).containsExactly(1L, 2L, 3L, 5L);
        assertThat(read.progress().position())
                .isEqualTo(Collected.now(server, byGtid).position());
        assertThat(read.all(Entry.Rows.class).get(0).table())
                .isSameAs(read.all(Entry.Rows.class).get(1).table());
    }

    @ParameterizedTest
    @CsvSource({"true, 1, OFF", "true, 2000000, OFF", "false, 2000000, OFF", "true, 2000000, ON", "false, 1, ON"})
    void xaRowsComeWithTheirCommit(boolean byGtid, int size, String compression) {
        Progress from = Collected.now(server, byGtid);
        String compress = "SET binlog_transaction_compression = " + compression;
        server.execute(use, compress, "XA START " + xid, insert(1, size), "XA END " + xid, "XA PREPARE " + xid);
        server.execute(use, insert(2, 0));
        Collected beforeRestart = Collected.read(server, from);
        server.execute(use, compress, "XA COMMIT " + xid);
        server.execute(
                use, compress, "XA START " + xid, insert(3, size), "XA END " + xid, "XA COMMIT " + xid + " ONE PHASE");
        server.execute(
                use, "XA START " + xid, insert(4, 0), "XA END " + xid, "XA PREPARE " + xid, "XA ROLLBACK " + xid);

        String outcomes = "Begin Rows Resolved Commit Begin Rows Commit Begin Prepared Commit Begin Resolved Commit";
        Collected unbroken = Collected.read(server, from);
        assertThat(unbroken.shape()).isEqualTo("Begin Prepared Commit Begin Rows Commit " + outcomes);
        assertThat(unbroken.ids()).containsExactly(2L, 1L, 3L);

        Collected afterRestart = Collected.read(server, beforeRestart.progress());
        assertThat(afterRestart.shape()).isEqualTo(outcomes);
        assertThat(afterRestart.ids()).containsExactly(1L, 3L);
        assertThat(afterRestart.progress().prepared()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, ON", "false, OFF"})
    void anXaTransactionFromBeforeTheStartIsFoundAmongOthersOfItsXid(boolean byGtid, String compression) {
        String compress = "SET binlog_transaction_compression = " + compression;
        String end = "XA END " + xid;
        server.execute(use, compress, "XA START " + xid, insert(1, 0), end, "XA PREPARE " + xid, "XA COMMIT " + xid);
        server.execute(use, compress, "XA START " + xid, insert(2, 0), end, "XA PREPARE " + xid);
        server.execute("FLUSH BINARY LOGS");
        Progress from = Collected.now(server, byGtid);
        server.execute("XA COMMIT " + xid);
        server.execute(use, compress, "XA START " + xid, insert(3, 0), end, "XA PREPARE " + xid, "XA COMMIT " + xid);

        assertThat(Collected.read(server, from).ids()).containsExactly(2L, 3L);
    }

    @Test
    void ofAnXidInAPurgedBinlogOnlyTheCommitStops() {
        server.execute(use, "XA START " + xid, insert(1, 0), "XA END " + xid, "XA PREPARE " + xid);
        assertThat(Collected.after(server, "XA ROLLBACK " + xid).shape()).isEqualTo("Begin Resolved Commit");

        server.execute(use, "XA START " + xid, insert(1, 0), "XA END " + xid, "XA PREPARE " + xid);
        server.purgeBinlogs();
        assertThatThrownBy(() -> Collected.after(server, "XA COMMIT " + xid))
                .isInstanceOf(DrainerException.class)
                .hasMessageContaining("prepared before this node's start");
    }

    @Test
    void rowsAfterARolledBackSavepointAreGone() {
        Collected read = Collected.after(
                server,
                use,
                "BEGIN",
                insert(1, 0),
                "SAVEPOINT a",
                insert(2, 0),
                "ROLLBACK TO A",
                insert(3, 0),
                "COMMIT");

        assertThat(read.shape()).isEqualTo("Begin Rows Rows Commit");
        assertThat(read.ids()).containsExactly(1L, 3L);
    }

    @Test
    void cascadesAreLeftToTheDownstreamOnlyIfTheyWereNotLogged() {
        server.execute(
                use,
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE)",
                "INSERT INTO t (id) VALUES (1), (2)",
                "INSERT INTO child VALUES (1), (2)");

        Collected checked = Collected.after(server, use, "DELETE FROM t WHERE id = 1");
        Collected unchecked = Collected.after(server, use, "SET foreign_key_checks = 0", "DELETE FROM t");

        assertThat(checked.all(Entry.Rows.class))
                .extracting(rows -> rows.table().name().table() + " " + rows.cascades())
                .isEqualTo(isAtLeast(9, 6) ? List.of("child false", "t false") : List.of("t true"));
        assertThat(unchecked.all(Entry.Rows.class))
                .extracting(Entry.Rows::cascades)
                .containsExactly(false);
    }

    @Test
    void aStatementBringsItsSettingsInAFormThatAServerTakes() {
        String alter = "ALTER TABLE t ADD COLUMN made DATETIME(6) DEFAULT CURRENT_TIMESTAMP(6)";
        server.execute(use, insert(1, 0));
        Collected read = Collected.after(server, use, """
                SET sql_mode = 'ANSI_QUOTES,TIME_TRUNCATE_FRACTIONAL', time_zone = '-03:30', foreign_key_checks = 0,
                    timestamp = 1700000000.000042, auto_increment_increment = 5, lc_time_names = 'de_DE',
                    collation_connection = latin1_bin, collation_server = ascii_bin
                """, alter);

        Entry.Sql sql = read.all(Entry.Sql.class).get(0);
        assertThat(sql.text()).isEqualTo(new Value.Bytes(alter.getBytes(UTF_8)));
        assertThat(sql.database()).isEqualTo(database);
        List<String> replay = new ArrayList<>(List.of(use));
        sql.session().forEach((name, literal) -> replay.add("SET " + name + " = " + literal));
        replay.add("""
                INSERT INTO t (id, pad) VALUES (2, CONCAT_WS(' ', @@sql_mode, NOW(6), @@foreign_key_checks,
                    @@auto_increment_increment, @@lc_time_names, @@collation_connection, @@collation_server))
                """);
        server.execute(replay.toArray(String[]::new));
        assertThat(server.value("SELECT pad FROM " + database + ".t WHERE id = 2"))
                .isEqualTo(
                        "ANSI_QUOTES,TIME_TRUNCATE_FRACTIONAL 2023-11-14 18:43:20.000042 0 5 de_DE latin1_bin ascii_bin");
    }

    @Test
    void aWriteInStatementFormatIsPassedOnAsText() {
        Collected read = Collected.after(
                server, use, "SET binlog_format = STATEMENT, @id = 1", "INSERT INTO t VALUES (@id, RAND())");

        assertThat(read.shape()).isEqualTo("Begin Sql Commit");
    }

    private boolean isAtLeast(int major, int minor) {
        return server.isAtLeast(major, minor);
    }

    private static String insert(int id, int size) {
        return "INSERT INTO t (id, pad) VALUES (%d, REPEAT('x', %d))".formatted(id, size);
    }
}
