package io.drainer.mysql.sink;

import io.drainer.model.Entry;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.sink.rows.PieceSender;
import io.drainer.mysql.sink.rows.Script;
import io.drainer.mysql.sink.rows.ScriptBuilder;
import io.drainer.spi.Lane;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.PiecewiseWrite;
import io.drainer.spi.WriteMode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lanes of one applying connection.
 *
 * @param holder the id of the first lane's connection, which holds the node's lock
 * @param rowSettings the statement that prepares a session for writing rows
 */
record MySqlLanes(MySqlLane first, NodeLock lock, String holder, String rowSettings, ScriptBuilder scripts)
        implements Lanes {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlLanes.class);

    private record ScriptWrite(Script script) implements LaneWrite {
        @Override
        public double shareAhead() {
            return script.shareAhead();
        }

        @Override
        public void runAhead(Lane lane) {
            script.runAhead(((MySqlLane) lane).beginBeside());
        }

        @Override
        public void runInTurn(Lane lane) {
            script.runInTurn(((MySqlLane) lane).beginBeside());
        }
    }

    static Optional<Lanes> of(MySqlLane first, NodeLock lock, String rowSettings, ScriptBuilder scripts) {
        Optional<String> obstacle = whyOneLane(first.session);
        if (obstacle.isPresent()) {
            LOG.info("Applying on one lane, since {} {}.", first.session.name(), obstacle.get());
            return Optional.empty();
        }
        return Optional.of(new MySqlLanes(first, lock, first.session.id(), rowSettings, scripts));
    }

    private static Optional<String> whyOneLane(Session session) {
        if (!session.has(Trait.NAMES_LOCK_HOLDERS)) {
            return Optional.of("gives a successor no way to end further ones");
        }
        // Such a server refuses every write to InnoDB under READ COMMITTED.
        if (session.text("SELECT @@log_bin AND @@sql_log_bin AND @@binlog_format = 'STATEMENT'")
                .equals("1")) {
            return Optional.of("has binlog_format = STATEMENT");
        }
        if (SpareConnections.areRationed(session)) {
            return Optional.of("gives the account a max_connections_per_hour");
        }
        return Optional.empty();
    }

    @Override
    public Lane open(int slot) {
        Session session = Session.open("downstream", first.session.endpoint(), Purpose.BYTES);
        try {
            MySqlSinkConnection.requireOneServer(first.session, session);
            SpareConnections.whyNone(session).ifPresent(why -> {
                throw new OutageException(why, null);
            });
            session.execute(rowSettings);
            session.watchBeside(first.session, lock.takeLane(session, slot, holder));
            return new MySqlLane(session, first.marks.through(session));
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public LaneWrite prepare(List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted) {
        return prepare(rows, mode, uncommitted, null);
    }

    @Override
    public LaneWrite prepareInPieces(
            List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted, PiecewiseWrite.Driver driver) {
        return prepare(rows, mode, uncommitted, MySqlLane.senderFor(driver));
    }

    private LaneWrite prepare(
            List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted, @Nullable PieceSender sender) {
        List<Script> earlier =
                uncommitted.stream().map(write -> ((ScriptWrite) write).script).toList();
        return new ScriptWrite(scripts.buildBeside(earlier, rows, mode, sender));
    }
}
