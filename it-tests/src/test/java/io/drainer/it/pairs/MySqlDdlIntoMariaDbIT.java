package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class MySqlDdlIntoMariaDbIT extends MySqlDdlTest {
    MySqlDdlIntoMariaDbIT() {
        super(Pair.MYSQL_TO_MARIADB);
    }

    @Test
    @Tag("long")
    void anEnforcedEngineIsTakenOnlyWhereTheRowsStayTheSame() {
        WiredNode.catchUp(drainer);
        write(
                "CREATE TABLE parent (id INT PRIMARY KEY) ENGINE = MyISAM",
                "CREATE TABLE child (p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE) ENGINE = MyISAM");
        downstream.execute("SET GLOBAL enforce_storage_engine = InnoDB");
        try {
            assertStops("enforce_storage_engine", "child");
        } finally {
            downstream.execute("SET GLOBAL enforce_storage_engine = NULL");
        }

        WiredNode.catchUp(drainer);
        assertThat(downstreamDefinition("parent")).contains("InnoDB");
        assertThat(downstreamDefinition("child")).contains("MyISAM");
    }

    @Test
    @Tag("long")
    void aClockThatCannotBeSetStopsOnlyWhatReadsIt() {
        try (MySqlServer strict = MySqlServer.builder(ServerKind.MARIADB)
                        .throwaway()
                        .withoutTls()
                        .options("--secure-timestamp=YES")
                        .start();
                Drainer node = Drainer.of(folder.resolve("strict"), nodeId, upstream, strict)
                        .set("ignore-checks", List.of("downstream-privileges"))
                        .replicate(database)
                        .startFromNow()) {
            write("CREATE TABLE t (id INT PRIMARY KEY) CHARSET latin1", "INSERT INTO t VALUES (1)");
            WiredNode.catchUp(node);
            write("ALTER TABLE t ADD at DATETIME DEFAULT NOW()");

            assertThat(((Outcome.Stopped) WiredNode.run(node)).reason())
                    .hasMessageContaining("secure_timestamp other than YES");
        }
    }
}
