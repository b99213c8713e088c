package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.DrainerProcess;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class MySqlDdlIntoMySql57IT extends MySqlDdlTest {
    MySqlDdlIntoMySql57IT() {
        super(Pair.MYSQL_TO_MYSQL_5_7);
    }

    @Test
    @Tag("long")
    void aDatabaseThatAnotherSessionHasAlteredIsSeenAfresh() {
        write("CREATE TABLE a (s TEXT)");
        try (DrainerProcess process = drainer.start("run")) {
            awaitCaughtUp(process);
            tamper("ALTER DATABASE CHARACTER SET latin1");
            write("CREATE TABLE b (s TEXT)");
            awaitCaughtUp(process);
        }

        assertThat(downstreamDefinition("b")).contains("CHARSET=utf8mb4");
    }

    @Test
    @Tag("long")
    void aTimestampWithoutADefaultTakesSuper() {
        // The check would foresee it.
        drainer.set("ignore-checks", List.of("downstream-privileges"));
        write("CREATE TABLE t (at TIMESTAMP NOT NULL)");

        assertStops("explicit_defaults_for_timestamp", "grant the account SUPER");
        downstream.execute("GRANT SUPER ON *.* TO " + database);
        assertEndsEqual();
    }

    @Test
    @Tag("long")
    void digitsThatTheUpstreamHasCutOffAreNotRounded() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME(2))",
                "INSERT INTO t VALUES (1, '2020-01-01 00:00:00.19')",
                "SET sql_mode = TIME_TRUNCATE_FRACTIONAL",
                "ALTER TABLE t MODIFY at DATETIME(1)");

        assertEndsEqual();
    }
}
