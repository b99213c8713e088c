package io.drainer.mysql.checks.binlog;

import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.server.AccountLimits;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends a connection for asking, again and again, whether the upstream has become a replica. A login each time would fill an
 * audit log and use up an hourly limit, so the connection stays open. An account that cannot spare one logs in seldom instead.
 */
public final class ReplicaWatch {
    /** A turn comes about once a second. */
    private static final int TURNS_BETWEEN_LOGINS = 60;

    private final Supplier<CheckedServer> connect;
    private volatile @Nullable CheckedServer kept;
    private int turnsToWait;

    public ReplicaWatch(Supplier<CheckedServer> connect) {
        this.connect = connect;
    }

    /** Asks the question, unless it is too early for another login. */
    public void takeTurn(Consumer<CheckedServer> question) {
        CheckedServer server = kept;
        if (server != null) {
            question.accept(server);
        } else if (--turnsToWait < 0) {
            server = connect.get();
            kept = server;
            question.accept(server);
            if (!AccountLimits.of(server).leaveRoom()) {
                kept = null;
                turnsToWait = TURNS_BETWEEN_LOGINS;
                server.close();
            }
        }
    }

    /** From any thread. It must follow a turn that has failed. The next turn connects again. */
    public void disconnect() {
        CheckedServer server = kept;
        kept = null;
        if (server != null) {
            server.session().abort();
        }
    }
}
