package io.drainer.mysql.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The connections that hold read locks for one worker, a table each. The first is always there. */
final class Lockers {
    private final Session reader;
    private final List<Session> sessions = new CopyOnWriteArrayList<>();

    /** All of them have to reach the reader's server. */
    Lockers(Session reader) {
        this.reader = reader;
        add();
    }

    Session first() {
        return sessions.get(0);
    }

    int size() {
        return sessions.size();
    }

    /** Or to as many as can be had. */
    void growTo(long wanted) {
        try {
            while (sessions.size() < wanted) {
                add();
            }
        } catch (OutageException e) {
            if (ServerError.of(e) != ServerError.LIMIT_REACHED) {
                throw e;
            }
        }
    }

    private void add() {
        Session locker = Session.open("upstream", reader.endpoint(), Purpose.COPY);
        if (!locker.server().equals(reader.server())) {
            locker.abort();
            throw new OutageException(
                    "two connections to " + reader.endpoint().address() + " led to different servers", null);
        }
        sessions.add(locker);
    }

    /** Locks one after the other, which waits for the writes under way. The server releases each as it takes the next. */
    void lockInPassing(List<TableName> tables) {
        tables.forEach(table -> lock(first(), table));
    }

    /** No more tables than there are connections. */
    void hold(List<TableName> tables) {
        for (int index = 0; index < tables.size(); index++) {
            lock(sessions.get(index), tables.get(index));
        }
    }

    /**
     * InnoDB takes a lock of its own only without autocommit. On MySQL 5.7 nothing else waits for a prepared XA transaction
     * whose connection has closed, and on MariaDB for any open transaction. Writers queue behind that wait, so it is as
     * short as the server allows.
     */
    private void lock(Session locker, TableName table) {
        if (!reader.has(Trait.LOCKS_AWAIT_XA)) {
            locker.execute("SET autocommit = 0, innodb_lock_wait_timeout = 0");
        }
        locker.execute("LOCK TABLES " + SqlText.quote(table) + " READ");
    }

    void unlock() {
        String unlock = reader.has(Trait.LOCKS_AWAIT_XA) ? "UNLOCK TABLES" : "UNLOCK TABLES; SET autocommit = 1";
        sessions.forEach(locker -> locker.execute(unlock));
        // Many are needed seldom, and the server's connections are limited.
        while (sessions.size() > 1) {
            sessions.remove(sessions.size() - 1).close();
        }
    }

    /** From any thread. */
    void abort() {
        sessions.forEach(Session::abort);
    }
}
