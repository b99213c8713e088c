package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.spi.SourceStream;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Prepared XA transactions that are not in memory share a dump, whatever the order of their commits. */
@Timeout(120)
@ParameterizedClass
@CsvSource({"MYSQL, true", "MYSQL, false", "MYSQL_5_7, true", "MYSQL_5_7, false", "MARIADB, true", "MARIADB, false"})
final class XaFetchIT {
    private final MySqlServer server;
    private final MySqlSource source;
    private final boolean byGtid;
    private final String database = SharedServers.uniqueName("fetched");

    private Progress from;

    XaFetchIT(ServerKind kind, boolean byGtid) {
        this.server = SharedServers.upstream(kind);
        this.source = Collected.source(server.endpoint());
        this.byGtid = byGtid;
    }

    @BeforeEach
    void createTable() {
        server.execute("CREATE DATABASE " + database);
        write("CREATE TABLE t (id INT PRIMARY KEY, pad LONGBLOB)");
        from = Collected.now(server, byGtid);
    }

    @AfterEach
    void dropDatabase() {
        server.execute("DROP DATABASE " + database);
    }

    @Test
    void oneDumpServesAllCommitsAfterARestartOrALateStart() {
        LongStream.rangeClosed(1, 4).forEach(id -> prepare(id, 0));
        server.execute("FLUSH BINARY LOGS");
        // The search for those of the earlier file must not bring this one back.
        settle("COMMIT", List.of(4L));
        LongStream.rangeClosed(5, 9).forEach(id -> prepare(id, id == 6 ? 1_100_000 : 0));
        Progress restart = Collected.read(server, from).progress();
        Progress late = Collected.now(server, byGtid);
        List<Long> order = List.of(3L, 9L, 1L, 6L, 8L, 2L, 5L);
        settle("COMMIT", order);
        settle("ROLLBACK", List.of(7L));

        assertThat(dumpsToRead(restart, order))
                .as("one pass, and the large transaction")
                .isEqualTo(2);
        assertThat(dumpsToRead(late, order))
                .as("those, and a search of two files")
                .isEqualTo(4);
    }

    @Test
    void aBinlogThatIsPurgedMeanwhileStopsOnlyTheCommitThatNeedsIt() {
        prepare(1, 0);
        prepare(2, 0);
        server.execute("FLUSH BINARY LOGS");
        String kept = server.binlogOffset().replaceFirst(":.*", "");
        prepare(3, 0);
        prepare(4, 0);
        Progress restart = Collected.read(server, from).progress();
        Collected read = new Collected(restart);
        try (SourceStream stream = source.open(restart, table -> true)) {
            write("INSERT INTO t (id) VALUES (5)");
            read.pollUntil(stream, source.head(restart.position()));
            settle("COMMIT", List.of(4L));
            settle("ROLLBACK", List.of(1L));
            settle("COMMIT", List.of(3L, 2L));
            Polling.until(() -> isOldest(kept), () -> "the older binlogs stay");

            assertThatThrownBy(() -> read.pollUntil(stream, source.head(restart.position())))
                    .isInstanceOf(DrainerException.class)
                    .hasMessageContaining("POSITION_PURGED");
        }
        assertThat(read.ids()).containsExactly(5L, 4L, 3L);
    }

    @Test
    @Tag("long")
    void thoseThatOutgrowTheMemoryShareADumpUnlessTheyLieFarApart() {
        List<Long> ids = LongStream.rangeClosed(1, 14).boxed().toList();
        ids.subList(0, 12).forEach(id -> prepare(id, 900_000));
        LongStream.range(0, 9).forEach(id -> write("REPLACE INTO t VALUES (0, REPEAT('%d', 2000000))".formatted(id)));
        Progress afterGap = Collected.read(source, from, table -> false).progress();
        ids.subList(12, 14).forEach(id -> prepare(id, 900_000));
        Progress restart = Collected.read(server, afterGap).progress();
        settle("COMMIT", Lists.reverse(ids));

        assertThat(dumpsToRead(restart, Lists.reverse(ids))).isEqualTo(2);
    }

    private boolean isOldest(String file) {
        server.execute("PURGE BINARY LOGS TO '" + file + "'");
        return server.column("SHOW BINARY LOGS").get(0).equals(file);
    }

    /** How many dumps, beside its own, a stream starts to give these rows. */
    private long dumpsToRead(Progress start, List<Long> ids) {
        Collected read = new Collected(start);
        server.execute("SET sql_log_bin = 0", "TRUNCATE mysql.general_log", "SET GLOBAL log_output = 'TABLE'");
        server.execute("SET GLOBAL general_log = ON");
        try (SourceStream stream = source.open(start, table -> true)) {
            read.pollUntil(stream, source.head(start.position()));
        } finally {
            server.execute("SET GLOBAL general_log = OFF", "SET GLOBAL log_output = DEFAULT");
        }
        assertThat(read.ids()).isEqualTo(ids);
        assertThat(read.progress().prepared()).isEmpty();
        return server.number("SELECT COUNT(*) FROM mysql.general_log WHERE command_type LIKE 'Binlog Dump%'") - 1;
    }

    /** MariaDB gets them in two domains. */
    private void prepare(long id, int size) {
        write(
                server.kind() == ServerKind.MARIADB ? "SET gtid_domain_id = " + id % 2 : "DO 0",
                "XA START " + xid(id),
                "INSERT INTO t VALUES (%d, REPEAT('x', %d))".formatted(id, size),
                "XA END " + xid(id),
                "XA PREPARE " + xid(id));
    }

    private void settle(String outcome, List<Long> ids) {
        Polling.until(
                () -> server.number("SELECT COUNT(*) FROM information_schema.processlist WHERE db = ?", database) == 0,
                () -> "a prepared transaction stays with its closed connection");
        server.execute(ids.stream().map(id -> "XA " + outcome + " " + xid(id)).toArray(String[]::new));
    }

    private String xid(long id) {
        return "'" + database + "', '" + id + "'";
    }

    private void write(String... statements) {
        server.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }
}
