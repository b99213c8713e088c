package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.Transfers;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each pair from the first copy, through a stream that is killed, to {@code verify}. Old servers log their stock metadata. */
class MigrationIT {
    private static final long SEED = 57_1011;
    private static final int KILLS = 2;

    private static final String CUSTOMERS = """
            CREATE TABLE customers (
              id BIGINT UNSIGNED PRIMARY KEY, mail VARCHAR(80) NOT NULL, town VARCHAR(20) CHARACTER SET latin1,
              `rank` TINYINT UNSIGNED, kind ENUM('new', 'known'), profile JSON, score FLOAT, photo BLOB,
              seen TIMESTAMP(3) NULL, changed TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
              UNIQUE KEY by_mail (mail))""";
    private static final String ORDERS = """
            CREATE TABLE orders (
              id INT UNSIGNED PRIMARY KEY, customer BIGINT UNSIGNED, total DECIMAL(12, 2) NOT NULL DEFAULT 0,
              FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE)""";

    private static final String VISITS =
            "CREATE TABLE visits (day INT PRIMARY KEY) PARTITION BY RANGE COLUMNS (day) (PARTITION early VALUES LESS THAN (10))";

    @ParameterizedTest
    @EnumSource
    void copiesStreamsThroughKillsAndVerifies(Pair pair, @TempDir Path folder) {
        MySqlServer upstream = pair.upstream();
        MySqlServer downstream = pair.downstream();
        String database = SharedServers.uniqueName("shop");
        upstream.execute("CREATE DATABASE " + database);
        Transfers.createTables(upstream, database, false);
        write(
                upstream,
                database,
                CUSTOMERS,
                ORDERS,
                VISITS,
                "CREATE VIEW towns AS SELECT DISTINCT town FROM customers");
        addCustomer(upstream, database, 0);

        try (Drainer node = pair.node(folder).replicate(database)) {
            try (Transfers transfers = new Transfers(upstream, database, SEED)) {
                WiredNode.catchUp(node);
                for (int kill = 1; kill <= KILLS; kill++) {
                    DrainerProcess process = node.start("run");
                    long before = journalRows(upstream, database);
                    addCustomer(upstream, database, kill);
                    process.await("new journal rows", () -> journalRows(downstream, database) > before);
                    write(upstream, database, "ALTER TABLE orders ADD COLUMN note" + kill + " VARCHAR(10) DEFAULT 'é'");
                    process.kill();
                }
                assertThat(transfers.committed()).isPositive();
            }
            write(
                    upstream,
                    database,
                    "UPDATE customers SET profile = JSON_SET(profile, '$.visits', 2), `rank` = 254",
                    "DELETE FROM customers WHERE mail = 'zoë1@example.com'");
            WiredNode.catchUp(node);

            assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
            assertThat(downstream.number("SELECT COUNT(*) FROM " + database + ".orders"))
                    .isEqualTo(KILLS);
            node.run("verify").expectExit(0);
        }
    }

    /** The numbers have their highest bit set, and each text needs its own character set. */
    private static void addCustomer(MySqlServer server, String database, int number) {
        write(
                server,
                database,
                """
                INSERT INTO customers (id, mail, town, `rank`, kind, profile, score, photo, seen)
                VALUES (18446744073709551615 - %1$d, 'zoë%1$d@example.com', 'Besançon', 255, 'known',
                  '{"likes": ["🍋", 1.5, null], "visits": 1}', 1.1234567, x'00ff27', '2030-03-31 01:30:00.125')""".formatted(number),
                "INSERT INTO orders (id, customer, total) VALUES (4294967295 - %1$d, 18446744073709551615 - %1$d, 9.99)"
                        .formatted(number));
    }

    private static long journalRows(MySqlServer server, String database) {
        return server.number("SELECT COUNT(*) FROM " + database + ".journal");
    }

    private static void write(MySqlServer server, String database, String... statements) {
        server.execute(
                Lists.asList("USE " + database, "SET NAMES utf8mb4", statements).toArray(String[]::new));
    }
}
