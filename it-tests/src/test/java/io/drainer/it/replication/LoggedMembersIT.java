package io.drainer.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.ReplicationTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With full metadata the binlog names the members of ENUM and SET columns, in each column's character set. */
class LoggedMembersIT extends ReplicationTest {
    @BeforeEach
    void logMembers() {
        upstream.execute("SET GLOBAL binlog_row_metadata = FULL");
    }

    @AfterEach
    void restoreMetadata() {
        upstream.execute("SET GLOBAL binlog_row_metadata = DEFAULT");
    }

    @Test
    void theSameMembersPassInEveryFormAndOthersStopTheNode() {
        write(
                """
                CREATE TABLE t (a ENUM('', '😀', 'x\\\\y', 'n\\nl\\r\\0\\t', 'q''","'), b SET('é', '€') CHARSET latin1,
                    c ENUM('a', x'ff80') CHARSET binary, d ENUM('é ', '😀') CHARSET binary, e VARCHAR(1) CHARSET greek,
                    f ENUM('é', '😀') CHARSET utf16, g SET('é', 'z') CHARSET utf32, h ENUM(x'815c', x'815f', '表') CHARSET sjis,
                    i ENUM('да', 'не') CHARSET cp1251)""",
                "CREATE TABLE few (a SET('x'), b ENUM('é') CHARSET latin1, c ENUM('é'), d ENUM('😀', '😢'))",
                "INSERT INTO few VALUES (1, 1, 1, 1)",
                "INSERT INTO t VALUES (2, 2, 2, 2, '', 2, 2, 2, 2)",
                "ALTER TABLE t MODIFY i ENUM('не', 'да') CHARSET cp1251",
                "UPDATE t SET b = 1");
        WiredNode.catchUp(drainer);
        assertEqualSides();

        // The server prints both orders as question marks, so only the rows can show which members the upstream had.
        write("UPDATE few SET d = '😢'");
        tamper("DELETE FROM few", "ALTER TABLE few MODIFY d ENUM('😢', '😀')");
        assertThat(WiredNode.run(drainer).toString()).contains("enum('😢','😀')", "enum('😀','😢')");

        tamper("ALTER TABLE few MODIFY d ENUM('😀', '😢')", "INSERT INTO few VALUES (1, 1, 1, 1)");
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }
}
