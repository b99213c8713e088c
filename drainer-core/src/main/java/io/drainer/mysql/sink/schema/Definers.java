package io.drainer.mysql.sink.schema;

import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Grants;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs definitions of views, routines and events. The DEFINER is kept. If the downstream does not let us name it, our
 * own account becomes the definer, and the object runs with its caller's rights, so that nobody gains ours.
 */
record Definers(DdlSession downstream, OrphanedObjects orphans, Entry.Sql sql, Ddl.Define define) {
    private static final Logger LOG = LoggerFactory.getLogger(Definers.class);

    void run() {
        try {
            runKeepingDefiner();
        } catch (DrainerException e) {
            if (ServerError.of(e) != ServerError.NO_SUCH_DEFINER
                    || define.type() != ObjectType.VIEW
                    || !downstream.session().has(Trait.STORED_PROGRAMS)) {
                throw e;
            }
            orphans.define(sql, this::runKeepingDefiner);
        }
    }

    private void runKeepingDefiner() {
        if (wouldLendOurRights()) {
            runAsInvoker();
            return;
        }
        try {
            downstream.run(sql);
        } catch (DrainerException e) {
            if (ServerError.of(e) != ServerError.GLOBAL_PRIVILEGE_NEEDED
                    || define.definer().isEmpty()) {
                throw e;
            }
            runAsInvoker();
        }
    }

    private void runAsInvoker() {
        SqlEditor editor = new SqlEditor(sql).replace(define.definer(), "");
        if (define.security() != null) {
            editor.set(define.security(), "SQL SECURITY ", "INVOKER");
        }
        downstream.run(editor.result());
        LOG.warn(
                "{} {} has our account as its definer{}: the downstream does not let us name another",
                define.type(),
                define.name().value(),
                define.security() == null ? "" : " and SQL SECURITY INVOKER");
    }

    /** Whether it would make an object that is ours only by necessity run with our rights. */
    private boolean wouldLendOurRights() {
        Ddl.Option security = define.security();
        if (security == null || security.value().equals("INVOKER")) {
            return false;
        }
        if (define.verb() == Ddl.Verb.CREATE || define.type() == ObjectType.VIEW) {
            // MySQL always logs the definer. TiDB logs the statement as it was typed.
            return define.definer().isEmpty();
        }
        if (!security.value().equals("DEFINER")) {
            return false;
        }
        Optional<String> definer =
                downstream.objects().definer(define.type(), define.name().value());
        return definer.equals(downstream.session().findText("SELECT CURRENT_USER()"))
                && !Grants.read(downstream.session(), false).mayNameAnyDefiner();
    }
}
