package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Faults of a running jar that fall inside one DDL statement or one XA transaction. */
final class InterruptionsIT extends ReplicationTest {
    @Test
    void aLongDdlRunsOnceThroughACutAndALostReply() throws SQLException {
        write("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)");
        try (TcpProxy proxy = TcpProxy.plaintextTo(downstream);
                Connection reader = downstream.connect()) {
            DrainerProcess process = drainer.downstreamVia(proxy).start("run");
            awaitCaughtUp(process);
            // An open transaction keeps the statement waiting, for as long as the test likes.
            reader.setAutoCommit(false);
            Queries.text(reader, "SELECT n FROM " + database + ".t");
            write("ALTER TABLE " + database + ".t ADD INDEX (n)");
            process.await("the statement", () -> !runningAlters().isEmpty());
            List<String> first = runningAlters();

            proxy.cut();
            process.await("the statement on a new connection", () -> !first.containsAll(runningAlters()));
            reader.rollback();
            awaitCaughtUp(process);
            assertEqualSides();

            CompletableFuture<Void> cut = proxy.cutAfter("ADD INDEX");
            write("ALTER TABLE t ADD INDEX (n)", "INSERT INTO t VALUES (2)");
            awaitCaughtUp(process);
            assertThat(cut).isDone();
            assertThat(process.stderr()).contains("had run before the interruption");
        }
        assertEqualSides();
    }

    private List<String> runningAlters() {
        return downstream.column(
                "SELECT id FROM information_schema.processlist WHERE info LIKE ?", "ALTER TABLE " + database + ".t %");
    }

    @Test
    void aStandbyElsewhereCommitsWhatWasPreparedBeforeItTookOver() {
        String xid = "'" + database + "'";
        write(
                "CREATE TABLE t (n INT)",
                "XA START " + xid,
                "INSERT INTO t VALUES (1), (1)",
                "XA END " + xid,
                "XA PREPARE " + xid);
        DrainerProcess owner = drainer.start("run");
        awaitCaughtUp(owner);
        DrainerProcess standby =
                drainer.set("data-dir", folder.resolve("elsewhere")).start("run", "--standby");
        standby.awaitLog("Standing by");

        owner.terminate().expectExit(0);
        standby.awaitLog("Receiving from");
        assertThat(downstreamColumn("n", "t")).isEmpty();
        write("XA COMMIT " + xid);

        awaitCaughtUp(standby);
        assertThat(downstreamColumn("n", "t")).containsExactly("1", "1");
    }
}
