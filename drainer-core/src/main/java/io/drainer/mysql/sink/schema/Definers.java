package io.drainer.mysql.sink.schema;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Splitter;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.RawConnection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs definitions of views, routines and events. The DEFINER is kept. If the downstream does not let us name it, our
 * own account becomes the definer, and the object runs with its caller's rights, so that nobody gains ours.
 */
final class Definers {
    private static final Logger LOG = LoggerFactory.getLogger(Definers.class);
    private static final int PRIVILEGE_NEEDED = 1227;

    private final RawConnection connection;
    private final DownstreamCatalog catalog;
    private final LoggedSession session;
    private final OrphanedObjects orphans;

    Definers(RawConnection connection, DownstreamCatalog catalog, LoggedSession session, OrphanedObjects orphans) {
        this.connection = connection;
        this.catalog = catalog;
        this.session = session;
        this.orphans = orphans;
    }

    void run(Entry.Sql sql, Ddl.Define define) throws SQLException {
        try {
            runKeepingDefiner(sql, define);
        } catch (SQLException e) {
            if (e.getErrorCode() != OrphanedObjects.NO_SUCH_DEFINER || define.type() != ObjectType.VIEW) {
                throw e;
            }
            orphans.define(sql, () -> runKeepingDefiner(sql, define));
        }
    }

    private void runKeepingDefiner(Entry.Sql sql, Ddl.Define define) throws SQLException {
        if (wouldLendOurRights(define)) {
            runAsInvoker(sql, define);
            return;
        }
        try {
            session.run(sql);
        } catch (SQLException e) {
            if (e.getErrorCode() != PRIVILEGE_NEEDED || define.definer().isEmpty()) {
                throw e;
            }
            runAsInvoker(sql, define);
        }
    }

    private void runAsInvoker(Entry.Sql sql, Ddl.Define define) throws SQLException {
        SqlEditor editor = new SqlEditor(sql).replace(define.definer(), "");
        if (define.security() != null) {
            editor.set(define.security(), "SQL SECURITY ", "INVOKER");
        }
        session.run(editor.result());
        LOG.warn(
                "{} {} has our account as its definer{}: the downstream does not let us name another",
                define.type(),
                define.name().value(),
                define.security() == null ? "" : " and SQL SECURITY INVOKER");
    }

    /** Whether it would make an object that is ours only by necessity run with our rights. */
    private boolean wouldLendOurRights(Ddl.Define define) throws SQLException {
        Ddl.Option security = define.security();
        if (security == null || security.value().equals("INVOKER")) {
            return false;
        }
        if (define.verb() == Ddl.Verb.CREATE || define.type() == ObjectType.VIEW) {
            // MySQL always logs the definer. TiDB logs the statement as it was typed.
            return define.definer().isEmpty();
        }
        Optional<String> us = Queries.text(connection.jdbc(), "SELECT CURRENT_USER()");
        return security.value().equals("DEFINER")
                && catalog.definer(define.type(), define.name().value()).equals(us)
                && !mayNameAnyDefiner();
    }

    private boolean mayNameAnyDefiner() throws SQLException {
        Set<String> privileges = Queries.list(connection.jdbc(), "SHOW GRANTS", row -> row.getString(1)).stream()
                .filter(grant -> grant.startsWith("GRANT ") && grant.contains(" ON *.* TO "))
                .flatMap(grant -> Splitter.onPattern("[ ,]").splitToStream(grant.substring(0, grant.indexOf(" ON "))))
                .collect(toImmutableSet());
        return privileges.contains("ALL")
                || privileges.containsAll(Set.of("SYSTEM_USER", "SUPER"))
                || privileges.containsAll(Set.of("SYSTEM_USER", "SET_USER_ID"))
                || privileges.containsAll(Set.of("SYSTEM_USER", "SET_ANY_DEFINER", "ALLOW_NONEXISTENT_DEFINER"));
    }
}
