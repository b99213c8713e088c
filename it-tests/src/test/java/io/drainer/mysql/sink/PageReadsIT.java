package io.drainer.mysql.sink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.NodeId;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.binlog.Collected;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.spi.Lane;
import io.drainer.spi.PiecewiseWrite;
import io.drainer.spi.TableConnection;
import io.drainer.spi.WriteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The queries that read ahead of a write, on rows from a real binlog. */
final class PageReadsIT {
    private static final int ROWS = 400;

    /**
     * A table with the columns k and n, and how many entries a row has in the indexes that are read.
     *
     * @param key makes k of the number i
     * @param entries in all those indexes
     * @param entriesOfN in those that hold n
     */
    private record Shape(String columns, String key, int entries, int entriesOfN) {
        Shape on(ServerKind kind) {
            return kind == ServerKind.MARIADB && columns.contains("PARTITION") ? new Shape(columns, key, 1, 0) : this;
        }
    }

    private static final List<Shape> SHAPES = List.of(
            new Shape("k INT PRIMARY KEY, n INT, v INT, KEY `a ``name';?` (n)", "i", 2, 1),
            new Shape("k BIGINT UNSIGNED PRIMARY KEY, n INT, v INT, KEY (v, n)", "18446744073709551615 - i", 2, 1),
            new Shape("k VARCHAR(20) CHARSET latin1 PRIMARY KEY, n INT, v INT, KEY (n DESC)", "CONCAT('é''', i)", 2, 1),
            new Shape("k VARCHAR(20) NOT NULL, n INT, v INT, UNIQUE (k), KEY (n)", "CONCAT(i, '😀')", 1, 0),
            new Shape("k VARCHAR(20), n INT, v INT, PRIMARY KEY (k(9)), KEY (n)", "CONCAT(i, ' and so on')", 0, 0),
            new Shape("k BINARY(8) PRIMARY KEY, n INT, v INT, UNIQUE (v), KEY (n)", "CONCAT(i, x'00ff')", 2, 1),
            new Shape("k DECIMAL(9,2) PRIMARY KEY, n INT, v TEXT, KEY (v(5)), FULLTEXT (v)", "i / 4", 1, 0),
            new Shape("k DOUBLE PRIMARY KEY, n INT, v INT AS (n + 1) VIRTUAL, KEY (v)", "i / 7e0", 1, 0),
            new Shape(
                    "k TIMESTAMP(3) NOT NULL DEFAULT '2001-01-01' PRIMARY KEY, n INT, v INT, KEY (n)",
                    "FROM_UNIXTIME(1e9 + i / 8)",
                    2,
                    1),
            new Shape("k TIME(2) PRIMARY KEY, n INT, v INT, KEY (n)", "SEC_TO_TIME(i / 4 - 50)", 2, 1),
            new Shape(
                    "k BIT(16), e ENUM('2', '1') DEFAULT '1', s SET('a', 'b') DEFAULT 'b', y YEAR DEFAULT 2001, n INT, v INT,"
                            + " PRIMARY KEY (e, s, y, k), KEY (n, y)",
                    "i",
                    2,
                    1),
            new Shape(
                    "k INT PRIMARY KEY, n INT, v INT, KEY (n)) PARTITION BY KEY (k) (PARTITION a, PARTITION b",
                    "i",
                    2,
                    1));

    private final MySqlServer upstream = SharedServers.upstream();
    private final String database = SharedServers.uniqueName("ahead");

    /** The values of n are few, so an entry is found only with the help of the primary key. */
    @ParameterizedTest(name = "on {0}")
    @EnumSource
    void everyEntryThatAChangeTouchesIsLookedUpAndNoOther(ServerKind kind) {
        MySqlServer downstream = SharedServers.downstream(kind);
        onBoth(downstream, "CREATE DATABASE " + database + " COLLATE utf8mb4_general_ci");
        for (int index = 0; index < SHAPES.size(); index++) {
            Shape shape = SHAPES.get(index).on(kind);
            String table = database + ".t" + index;
            onBoth(
                    downstream,
                    "SET time_zone = '+00:00'",
                    "CREATE TABLE %s (%s)".formatted(table, shape.columns),
                    insert(table, shape.key, 0, ROWS));
            List<Entry.Rows> rows = logged(
                    "UPDATE %s SET n = n + 1 ORDER BY k LIMIT 10".formatted(table),
                    "DELETE FROM %s ORDER BY k DESC LIMIT 10".formatted(table),
                    insert(table, shape.key, ROWS, 10));

            write(downstream, rows, (write, lane) -> {
                assertThat(write.rows()).isEqualTo(30);
                int lookups = write.readPages(lane, 0, 30);
                assertThat(lookups)
                        .as(shape.columns)
                        .isEqualTo(10 * (Math.min(1, shape.entries) + 2 * shape.entriesOfN + 2 * shape.entries));

                // By now the indexes are known, so the catalog adds nothing.
                long keys = status(lane, "Handler_read_key");
                long steps = stepsOf(lane);
                assertThat(write.readPages(lane, 0, 13) + write.readPages(lane, 13, 30))
                        .isEqualTo(lookups);
                assertThat(stepsOf(lane) - steps).as(shape.columns).isLessThanOrEqualTo(2L * lookups);
                assertThat(status(lane, "Handler_read_key") - keys)
                        .as(shape.columns)
                        .isBetween((long) lookups, 2L * lookups);
            });
        }
        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
    }

    @ParameterizedTest(name = "on {0}")
    @EnumSource
    void aReadWaitsForNoLockAndLeavesNone(ServerKind kind) {
        MySqlServer downstream = SharedServers.downstream(kind);
        String table = database + ".t";
        onBoth(
                downstream,
                "CREATE DATABASE " + database,
                "CREATE TABLE " + table + " (k INT PRIMARY KEY, n INT, KEY of_n (n))",
                insert(table, "i", 0, 1200));

        write(downstream, logged("UPDATE " + table + " SET n = n + 1"), (write, lane) -> {
            assertThat(write.readPages(lane, 0, 1)).isEqualTo(3);
            downstream.execute("SET lock_wait_timeout = 1", "ALTER TABLE " + table + " DROP INDEX of_n");
            assertThatThrownBy(() -> write.readPages(lane, 0, 1)).isInstanceOf(DrainerException.class);

            assertThat(write.writeUpTo(1)).isEqualTo(PiecewiseWrite.PIECE_ROWS);
            assertThat(write.readPages(lane, 490, 510)).isEqualTo(20);
        });
        assertThat(downstream.rows("SELECT * FROM " + table))
                .isEqualTo(upstream.rows("SELECT * FROM " + table + " ORDER BY k"));
    }

    @Test
    void tablesWithoutAnIndexToReadAreLeftAlone() {
        MySqlServer downstream = SharedServers.downstream();
        onBoth(
                downstream,
                "CREATE DATABASE " + database,
                "CREATE TABLE " + database + ".keyless (k INT, n INT, KEY (n))",
                "CREATE TABLE " + database + ".hidden (k INT, n INT, UNIQUE (k) INVISIBLE, UNIQUE ((k + 1)))",
                "CREATE TABLE " + database + ".locking (k INT PRIMARY KEY, n INT) ENGINE = MyISAM");

        for (String table : List.of("keyless", "hidden", "locking")) {
            write(downstream, logged(insert(database + "." + table, "i", 0, 5)), (write, lane) -> {
                assertThat(write.readPages(lane, 0, 5)).isZero();
            });
        }
    }

    @Tag("long")
    @ParameterizedTest(name = "on {0}")
    @EnumSource
    void afterTheReadsTheWriteFindsItsPagesInMemory(ServerKind kind) {
        try (MySqlServer downstream = MySqlServer.builder(kind)
                .withoutTls()
                .options("--innodb-buffer-pool-load-at-startup=0", "--loose-innodb-change-buffering=none")
                .start()) {
            String table = database + ".t";
            onBoth(
                    downstream,
                    "CREATE DATABASE " + database,
                    "CREATE TABLE %s (k INT PRIMARY KEY, n INT, v CHAR(250), KEY (n, v)) CHARSET latin1"
                            .formatted(table),
                    insert(table, "2 * i", 0, 300),
                    "INSERT INTO %1$s SELECT a.k * 300 + b.k + 600, b.n, MD5(a.k * 300 + b.k) FROM %1$s a, %1$s b WHERE a.k < 400"
                            .formatted(table));
            downstream.stop();
            downstream.start();
            List<Entry.Rows> rows = logged(
                    "UPDATE %s SET v = MD5(v) WHERE k %% 1002 = 2".formatted(table),
                    "DELETE FROM %s WHERE k %% 1002 = 334".formatted(table),
                    "INSERT INTO %1$s SELECT k + 1, n, MD5(v) FROM %1$s WHERE k %% 1002 = 668".formatted(table));

            write(downstream, rows, (write, lane) -> {
                String reads = "Innodb_buffer_pool_reads";
                long atStart = status(lane, reads);
                assertThat(write.readPages(lane, 0, write.rows())).isPositive();
                long afterReads = status(lane, reads);
                assertThat(write.writeUpTo(write.rows())).isEqualTo(write.rows());

                assertThat(afterReads - atStart).isGreaterThan(write.rows());
                assertThat(status(lane, reads) - afterReads).isLessThan((afterReads - atStart) / 5);
            });
        }
    }

    private void onBoth(MySqlServer downstream, String... statements) {
        upstream.execute(statements);
        downstream.execute(statements);
    }

    private static String insert(String table, String key, int first, int count) {
        String numbers = IntStream.range(first, first + count)
                .mapToObj(number -> "SELECT " + number + " AS i")
                .collect(joining(" UNION ALL "));
        return "INSERT INTO %s (k, n) SELECT %s, i %% 2 FROM (%s) numbers".formatted(table, key, numbers);
    }

    private List<Entry.Rows> logged(String... statements) {
        return Collected.after(upstream, statements).all(Entry.Rows.class);
    }

    /** Writes and commits the rows. The driver also gets a further lane. */
    private static void write(MySqlServer downstream, List<Entry.Rows> rows, BiConsumer<PiecewiseWrite, Lane> driver) {
        MySqlSink sink = new MySqlSink(
                new MySqlSinkSettings(downstream.endpoint(), Map.of(), false, Optional.empty(), Map.of()),
                new Filter(FilterSettings.EVERYTHING, new MySqlDialect()));
        List<PiecewiseWrite> driven = new ArrayList<>();
        try (TableConnection connection = sink.connect(new NodeId(SharedServers.uniqueName("node")));
                Lane lane = connection.lanes().orElseThrow().open(1)) {
            connection
                    .prepareInPieces(rows, WriteMode.EXACT, false, pieces -> {
                        driven.add(pieces);
                        driver.accept(pieces, lane);
                    })
                    .run();
            connection.commit();
        }
        assertThat(driven).hasSize(1);
    }

    /** How many rows the lane has come to by walking an index. */
    private static long stepsOf(Lane lane) {
        return status(lane, "Handler_read_next") + status(lane, "Handler_read_prev");
    }

    private static long status(Lane lane, String variable) {
        return ((MySqlLane) lane).session.one("SHOW STATUS LIKE '" + variable + "'", row -> row.getLong(2));
    }
}
