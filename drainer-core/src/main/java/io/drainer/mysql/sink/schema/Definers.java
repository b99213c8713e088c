package io.drainer.mysql.sink.schema;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Splitter;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.server.ServerError;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs definitions of views, routines and events. The DEFINER is kept. If the downstream does not let us name it, our
 * own account becomes the definer, and the object runs with its caller's rights, so that nobody gains ours.
 */
record Definers(DdlSession downstream, OrphanedObjects orphans) {
    private static final Logger LOG = LoggerFactory.getLogger(Definers.class);

    void run(Entry.Sql sql, Ddl.Define define) {
        try {
            runKeepingDefiner(sql, define);
        } catch (DrainerException e) {
            if (ServerError.of(e) != ServerError.NO_SUCH_DEFINER || define.type() != ObjectType.VIEW) {
                throw e;
            }
            orphans.define(sql, () -> runKeepingDefiner(sql, define));
        }
    }

    private void runKeepingDefiner(Entry.Sql sql, Ddl.Define define) {
        if (wouldLendOurRights(define)) {
            runAsInvoker(sql, define);
            return;
        }
        try {
            downstream.run(sql);
        } catch (DrainerException e) {
            if (ServerError.of(e) != ServerError.GLOBAL_PRIVILEGE_NEEDED
                    || define.definer().isEmpty()) {
                throw e;
            }
            runAsInvoker(sql, define);
        }
    }

    private void runAsInvoker(Entry.Sql sql, Ddl.Define define) {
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
    private boolean wouldLendOurRights(Ddl.Define define) {
        Ddl.Option security = define.security();
        if (security == null || security.value().equals("INVOKER")) {
            return false;
        }
        if (define.verb() == Ddl.Verb.CREATE || define.type() == ObjectType.VIEW) {
            // MySQL always logs the definer. TiDB logs the statement as it was typed.
            return define.definer().isEmpty();
        }
        Optional<String> us = downstream.session().findText("SELECT CURRENT_USER()");
        return security.value().equals("DEFINER")
                && downstream
                        .objects()
                        .definer(define.type(), define.name().value())
                        .equals(us)
                && !mayNameAnyDefiner();
    }

    private boolean mayNameAnyDefiner() {
        Set<String> privileges = downstream.session().texts("SHOW GRANTS").stream()
                .filter(grant -> grant.startsWith("GRANT ") && grant.contains(" ON *.* TO "))
                .flatMap(grant -> Splitter.onPattern("[ ,]").splitToStream(grant.substring(0, grant.indexOf(" ON "))))
                .collect(toImmutableSet());
        return privileges.contains("ALL")
                || privileges.containsAll(Set.of("SYSTEM_USER", "SUPER"))
                || privileges.containsAll(Set.of("SYSTEM_USER", "SET_USER_ID"))
                || privileges.containsAll(Set.of("SYSTEM_USER", "SET_ANY_DEFINER", "ALLOW_NONEXISTENT_DEFINER"));
    }
}
