package io.drainer.mysql.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Progress;
import io.drainer.model.table.ListedTable;
import io.drainer.spi.ContentionException;
import io.drainer.spi.TableReader;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.Snapshots;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Takes snapshots of one table while single rows are committed to it, and counts the commits that each position covers. */
@Tag("long")
class SnapshotPositionsIT {
    private static final int SNAPSHOTS = Integer.getInteger("drainer.snapshots", 15);

    private final String database = SharedServers.uniqueName("counted");
    private final AtomicBoolean running = new AtomicBoolean(true);
    private final List<CompletableFuture<Void>> others = new ArrayList<>();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"MARIADB, InnoDB, false", "MARIADB, InnoDB, true", "MARIADB, Aria, false", "MYSQL_5_7, InnoDB, true"})
    void aSnapshotHasTheRowsThatItsPositionCovers(ServerKind kind, String engine, boolean xa) {
        MySqlServer upstream = SharedServers.upstream(kind);
        TableName table = new TableName(database, "t");
        upstream.execute("CREATE DATABASE " + database, "CREATE TABLE %s (n INT) ENGINE = %s".formatted(table, engine));
        BinlogOffset start = (BinlogOffset) Position.parse(upstream.binlogOffset());
        Position like = xa ? start : Position.parse(upstream.gtidExecuted());
        String insert = "INSERT INTO %s VALUES (1)".formatted(table);
        List<Map.Entry<Position, Long>> seen;
        try (Drainer drainer = Drainer.of(folder, database, upstream, upstream).replicate(database)) {
            repeat(() -> {
                if (xa) {
                    upstream.execute("XA START 'x'", insert, "XA END 'x'", "XA PREPARE 'x'");
                    commitOnceDetached(upstream);
                } else {
                    upstream.execute(insert, insert, insert);
                }
            });
            repeat(() ->
                    upstream.execute("SHOW STATUS LIKE 'Binlog%'", "SHOW STATUS LIKE 'Binlog%'", "DO SLEEP(0.002)"));
            seen = WiredNode.withSides(
                    drainer,
                    (parts, source) ->
                            snapshots(source.tables().orElseThrow(), new ListedTable(table, false, engine, 0), like));
        } finally {
            running.set(false);
            others.forEach(CompletableFuture::join);
        }

        List<Long> commits =
                upstream.rows("SHOW BINLOG EVENTS IN '%s' FROM %d".formatted(start.file(), start.offset())).stream()
                        .filter(event -> String.valueOf(event.get(5)).startsWith("XA COMMIT"))
                        .map(event -> Long.parseLong(event.get(1)))
                        .toList();
        assertThat(seen)
                .allSatisfy(snapshot -> assertThat(snapshot.getValue())
                        .as("the rows as of %s", snapshot.getKey())
                        .isEqualTo(
                                snapshot.getKey() instanceof BinlogOffset offset
                                        ? commits.stream()
                                                .filter(at -> at < offset.offset())
                                                .count()
                                        : sequence(snapshot.getKey()) - sequence(like)));
    }

    /** The delay holds the commit back after its rows have become visible. */
    @Test
    void anXaCommitThatMySql57ShowsEarlyIsCoveredByThePosition() {
        MySqlServer upstream = SharedServers.upstream(ServerKind.MYSQL_5_7);
        ListedTable table = prepareInsert(upstream, "t");
        long usual = upstream.number("SELECT @@sync_binlog");
        try {
            Position position = withSnapshots(upstream, snapshots -> {
                upstream.execute("SET GLOBAL sync_binlog = 1, GLOBAL binlog_group_commit_sync_delay = 1000000");
                others.add(CompletableFuture.runAsync(
                        () -> commitOnceDetached(upstream), task -> new Thread(task).start()));
                Polling.until(
                        () -> upstream.number("SELECT COUNT(*) FROM " + table.name()) == 1,
                        () -> "the row did not show");
                return begin(snapshots, table, upstream);
            });
            others.forEach(CompletableFuture::join);

            assertThat(position).isEqualTo(Position.parse(upstream.gtidExecuted()));
        } finally {
            upstream.execute("SET GLOBAL binlog_group_commit_sync_delay = 0, GLOBAL sync_binlog = " + usual);
        }
    }

    @Test
    void anXaTransactionThatStaysPreparedOnAnotherTableStopsNoSnapshot() {
        MySqlServer upstream = SharedServers.upstream(ServerKind.MYSQL_5_7);
        ListedTable table = prepareInsert(upstream, "other");
        try {
            Position position = withSnapshots(upstream, snapshots -> begin(snapshots, table, upstream));

            assertThat(position).isEqualTo(Position.parse(upstream.gtidExecuted()));
        } finally {
            commitOnceDetached(upstream);
        }
    }

    /** Makes the tables t and other, and returns the first. */
    private ListedTable prepareInsert(MySqlServer upstream, String into) {
        upstream.execute(
                "CREATE DATABASE " + database,
                "USE " + database,
                "CREATE TABLE t (n INT)",
                "CREATE TABLE other (n INT)",
                "XA START 'x'",
                "INSERT INTO %s VALUES (1)".formatted(into),
                "XA END 'x'",
                "XA PREPARE 'x'");
        return new ListedTable(new TableName(database, "t"), false, "InnoDB", 0);
    }

    private Position withSnapshots(MySqlServer upstream, Function<Snapshots, Position> work) {
        try (Drainer drainer = Drainer.of(folder, database, upstream, upstream).replicate(database)) {
            return WiredNode.withSides(drainer, (parts, source) -> {
                try (Snapshots snapshots = source.tables().orElseThrow().snapshots()) {
                    return work.apply(snapshots);
                }
            });
        }
    }

    private static Position begin(Snapshots snapshots, ListedTable table, MySqlServer upstream) {
        return snapshots
                .begin(List.of(table), Progress.at("", Position.parse(upstream.gtidExecuted())))
                .position();
    }

    /** Enough of them, and until the table has changed between the first and the last. */
    private static List<Map.Entry<Position, Long>> snapshots(TableReader reader, ListedTable table, Position like) {
        List<Map.Entry<Position, Long>> seen = new ArrayList<>();
        while (seen.size() < SNAPSHOTS || seen.get(0).equals(seen.get(seen.size() - 1))) {
            try (Snapshots snapshots = reader.snapshots()) {
                Snapshot snapshot = snapshots.begin(List.of(table), Progress.at("", like));
                AtomicLong rows = new AtomicLong();
                snapshot.scan(
                        table.name(),
                        snapshot.definition(table.name()),
                        batch -> rows.addAndGet(batch.changes().size()));
                snapshots.end();
                seen.add(Map.entry(snapshot.position(), rows.get()));
            } catch (ContentionException written) {
                // A copy tries again too.
            }
        }
        return seen;
    }

    private static long sequence(Position position) {
        return ((DomainGtids) position).last(0).orElseThrow().sequence();
    }

    /** The server knows the transaction by another connection only once it has ended the first. */
    private static void commitOnceDetached(MySqlServer upstream) {
        Polling.until(
                () -> {
                    try (Connection connection = upstream.connect();
                            Statement statement = connection.createStatement()) {
                        statement.execute("XA COMMIT 'x'");
                        return true;
                    } catch (SQLException attached) {
                        return false;
                    }
                },
                () -> "the XA transaction could not be committed");
    }

    private void repeat(Runnable work) {
        others.add(CompletableFuture.runAsync(
                () -> {
                    while (running.get()) {
                        work.run();
                    }
                },
                task -> new Thread(task).start()));
    }
}
