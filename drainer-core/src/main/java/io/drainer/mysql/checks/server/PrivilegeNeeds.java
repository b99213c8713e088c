package io.drainer.mysql.checks.server;

import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Grants;
import io.drainer.mysql.server.catalog.Permission;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects what an account lacks, and the grants that mend it. A name with an empty table stands for a database. */
final class PrivilegeNeeds {
    /** What a global privilege is held on. */
    static final TableName SERVER = new TableName("", "");

    static final ImmutableList<String> ROWS = ImmutableList.of("SELECT", "INSERT", "UPDATE", "DELETE");

    private final CheckedServer server;
    private final Grants grants;
    private final Set<String> blocking = new LinkedHashSet<>();
    private final Set<String> limiting = new LinkedHashSet<>();

    /** By database, as most accounts are granted, which takes one statement for any number of tables. "" is the server. */
    private final SetMultimap<String, String> toGrant = LinkedHashMultimap.create();

    private boolean lacksRoutines;

    PrivilegeNeeds(CheckedServer server) {
        this.server = server;
        this.grants = server.grants();
    }

    /** Notes privileges without which the node would stop. */
    void require(List<String> privileges, TableName on) {
        note(privileges, on, blocking, "");
    }

    void require(List<String> privileges, TableName on, String purpose) {
        note(privileges, on, blocking, " (" + purpose + ")");
    }

    void require(Permission permission) {
        if (!grants.may(permission)) {
            require(List.of(grants.privilegeFor(permission)), SERVER);
        }
    }

    void requireRoutines(String database) {
        if (!grants.seesRoutines(database)) {
            String privilege = server.has(Trait.SHOW_ROUTINE) ? "SHOW_ROUTINE" : "the right to read routines";
            blocking.add(privilege + " (to copy routines)");
            lacksRoutines = true;
        }
    }

    /** Notes privileges that only some work needs. */
    void want(List<String> privileges, TableName on, String purpose) {
        if (!toGrant.get(on.schema()).containsAll(privileges)) {
            note(privileges, on, limiting, " (" + purpose + ")");
        }
    }

    private void note(List<String> asked, TableName on, Set<String> findings, String purpose) {
        // MariaDB lets a foreign key refer to a table that the account may write.
        boolean refers =
                server.has(Trait.MARIADB_PRIVILEGES) && grants.lacking(ROWS, on).isEmpty();
        List<String> privileges = asked.stream()
                .filter(each -> !refers || !each.equals("REFERENCES"))
                .toList();
        List<String> lacking = on.equals(SERVER)
                ? privileges.stream().filter(each -> !grants.hasGlobal(each)).toList()
                : grants.lacking(privileges, on);
        if (!lacking.isEmpty()) {
            findings.add(String.join(", ", lacking) + (on.equals(SERVER) ? "" : " in " + on.schema()) + purpose);
            toGrant.putAll(on.schema(), privileges);
        } else if (!on.equals(SERVER)) {
            noteDoubt(privileges, on);
        }
    }

    /** Such an account may well work, so this refuses no start. */
    private void noteDoubt(List<String> privileges, TableName on) {
        List<String> doubtful = grants.lackingAtWorst(privileges, on);
        if (!doubtful.isEmpty()) {
            limiting.add("%s in %s, unless the server heeds the right one of the grants that match that name"
                    .formatted(String.join(", ", doubtful), on.schema()));
            toGrant.putAll(on.schema(), privileges);
        }
    }

    private String granting(String database) {
        String privileges = String.join(", ", toGrant.get(database));
        return database.isEmpty() ? grants.granting(privileges, "*.*") : grants.grantingIn(privileges, database);
    }

    boolean wantsAny() {
        return !limiting.isEmpty();
    }

    Verdict verdict() {
        if (toGrant.isEmpty() && !lacksRoutines) {
            return Verdict.pass(grants.account() + " has the privileges that it needs");
        }
        String message = grants.account() + " lacks " + Phrases.list(Sets.union(blocking, limiting), "; ");
        String byRoles = server.has(Trait.MARIADB_PRIVILEGES)
                ? "; or, if one of its roles has them, SET DEFAULT ROLE that_role FOR " + grants.account()
                : "; or, if its roles have them, SET DEFAULT ROLE ALL TO " + grants.account();
        // The administrator of many a hosted server lacks SHOW_ROUTINE, and so cannot grant it.
        String bySelect =
                lacksRoutines && server.has(Trait.SHOW_ROUTINE) ? "; SELECT ON *.* can stand in for SHOW_ROUTINE" : "";
        List<String> statements = new ArrayList<>(Collections2.transform(toGrant.keySet(), this::granting));
        if (lacksRoutines) {
            statements.add(grants.toShowRoutines());
        }
        String fix = Fixes.sql(statements, server.where() + bySelect + (grants.hasRoles() ? byRoles : ""));
        return blocking.isEmpty() ? Verdict.warn(message, fix) : Verdict.fail(ErrorCode.ACCESS_DENIED, message, fix);
    }
}
