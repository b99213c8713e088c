package io.drainer.mysql.checks.server;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Grants;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.check.Verdict;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects what an account lacks, and the grants that mend it. */
final class PrivilegeNeeds {
    private final Grants grants;
    private final String role;
    private final Set<String> blocking = new LinkedHashSet<>();
    private final Set<String> limiting = new LinkedHashSet<>();
    private final SetMultimap<String, String> toGrant = LinkedHashMultimap.create();

    PrivilegeNeeds(CheckedServer server) {
        this.grants = server.grants();
        this.role = server.role();
    }

    /** Notes a global privilege, without which the node would stop. */
    void requireGlobal(String privilege) {
        noteGlobal(privilege, blocking, "");
    }

    void requireGlobal(String privilege, String purpose) {
        noteGlobal(privilege, blocking, " (" + purpose + ")");
    }

    /** As {@link #requireGlobal}, for one that only some work needs. */
    void wantGlobal(String privilege, String purpose) {
        noteGlobal(privilege, limiting, " (" + purpose + ")");
    }

    private void noteGlobal(String privilege, Set<String> findings, String purpose) {
        if (!grants.hasGlobal(privilege)) {
            findings.add(privilege + purpose);
            toGrant.put("*.*", privilege);
        }
    }

    /** Notes privileges on a table, or for an empty name on a database, without which the node would stop. */
    void require(List<String> privileges, TableName on) {
        note(privileges, on, blocking, "");
    }

    void require(List<String> privileges, TableName on, String purpose) {
        note(privileges, on, blocking, " (" + purpose + ")");
    }

    /** As {@link #require}, for those that only some work needs. */
    void want(List<String> privileges, TableName on, String purpose) {
        if (!toGrant.get(databaseOf(on)).containsAll(privileges)) {
            note(privileges, on, limiting, " (" + purpose + ")");
        }
    }

    private void note(List<String> privileges, TableName on, Set<String> findings, String purpose) {
        List<String> lacking = grants.lacking(privileges, on);
        if (!lacking.isEmpty()) {
            findings.add("%s in %s%s".formatted(String.join(", ", lacking), on.schema(), purpose));
            toGrant.putAll(databaseOf(on), privileges);
        }
    }

    /** Fixes grant by database, as most accounts are granted, which takes one statement for any number of tables. */
    private static String databaseOf(TableName table) {
        return SqlText.quote(table.schema()) + ".*";
    }

    boolean wantsAny() {
        return !limiting.isEmpty();
    }

    Verdict verdict() {
        if (toGrant.isEmpty()) {
            return Verdict.pass(grants.account() + " has the privileges that it needs");
        }
        String message = "%s lacks %s"
                .formatted(grants.account(), Phrases.list(List.copyOf(Sets.union(blocking, limiting)), "; "));
        String fix = Fixes.sql(
                toGrant.asMap().entrySet().stream()
                        .map(each -> "GRANT %s ON %s TO %s"
                                .formatted(String.join(", ", each.getValue()), each.getKey(), grants.account()))
                        .toList(),
                "on the " + role
                        + (grants.hasRoles()
                                ? "; or, if its roles have them, SET DEFAULT ROLE ALL TO " + grants.account()
                                : ""));
        return blocking.isEmpty() ? Verdict.warn(message, fix) : Verdict.fail(ErrorCode.ACCESS_DENIED, message, fix);
    }
}
