package io.drainer.mysql.server.catalog;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the connected account may do. SHOW GRANTS is the one source that needs no privilege and includes those of the
 * active roles, which the views of information_schema leave out. On MariaDB its lines hold the hash of the password, so
 * none of them is kept or shown.
 */
public final class Grants {
    static final String ALL = "ALL PRIVILEGES";
    private static final String QUOTED = "`(?:[^`]++|``)++`|\"(?:[^\"]++|\"\")++\"";
    private static final Pattern ON_COLUMNS =
            Pattern.compile("[A-Za-z]+ ?\\((?:(?:" + QUOTED + "|[^\\s,()`\"]++)[, ]*+)++\\)");

    /**
     * Providers add privileges of their own, such as Aurora's LOAD FROM S3. TiDB 7.1 quotes no name, whatever it holds. The
     * lines about roles, routines and proxies do not match.
     */
    private static final Pattern LINE = Pattern.compile(
            "(GRANT|REVOKE) ([^`'\"()]*?) ON (" + QUOTED + "|[^`\"]+?)\\.(" + QUOTED + "|[^.`\"]+?) (?:TO|FROM) (.*)",
            Pattern.DOTALL);

    private static final Pattern ROLE_LINE = Pattern.compile("GRANT [`'\"]");

    /** MariaDB writes a role without a host. */
    private static final Pattern ROLE = Pattern.compile("(?:" + QUOTED + ")(?!@)");

    private static final TableName ROUTINES = new TableName("mysql", "proc");

    private enum Trust {
        AT_BEST,
        AT_WORST
    }

    private final String account;
    private final Flavour flavour;
    private final CaseRule caseRule;
    private final Set<String> global = new HashSet<>();
    private final DatabasePatterns byPattern;

    /** MariaDB heeds one pattern of the account's, one of its role's and one of PUBLIC's, and adds those up. */
    private final DatabasePatterns ofRole;

    private final DatabasePatterns ofPublic;

    /** An empty table name stands for the database, here and in {@link #revoked}. */
    private final SetMultimap<TableName, String> byName = HashMultimap.create();

    private final SetMultimap<TableName, String> revoked = HashMultimap.create();
    private final boolean hasRoles;

    /**
     * Reads the lines of SHOW GRANTS.
     *
     * @param currentUser as CURRENT_USER() gives it
     * @param wildcards whether % and _ in the name of a database are wildcards, as they are without partial_revokes
     */
    Grants(String currentUser, List<String> lines, boolean wildcards, Flavour flavour, CaseRule caseRule) {
        this.account = SqlText.quoteAccount(currentUser);
        this.flavour = flavour;
        this.caseRule = caseRule;
        hasRoles = lines.stream().anyMatch(line -> ROLE_LINE.matcher(line).lookingAt());
        byPattern = new DatabasePatterns(caseRule, flavour, hasRoles && !flavour.has(Trait.MARIADB_PRIVILEGES));
        ofRole = new DatabasePatterns(caseRule, flavour, false);
        ofPublic = new DatabasePatterns(caseRule, flavour, false);
        for (String line : lines) {
            Matcher parts = LINE.matcher(line);
            if (parts.matches()
                    || parts.reset(ON_COLUMNS.matcher(line).replaceAll("")).matches()) {
                add(parts, wildcards);
            }
        }
    }

    public static Grants read(Session session, boolean wildcards) {
        // A server with skip-grant-tables refuses the statement, and allows everything else.
        Set<ServerError> unchecked = Set.of(ServerError.PREVENTED_BY_OPTION, ServerError.NO_SUCH_GRANT);
        List<String> lines = ServerError.unless(unchecked, () -> session.texts("SHOW GRANTS"))
                .orElse(List.of("GRANT " + ALL + " ON *.* TO everyone"));
        return new Grants(
                session.text("SELECT CURRENT_USER()"), lines, wildcards, session.flavour(), session.caseRule());
    }

    private void add(Matcher line, boolean wildcards) {
        Set<String> privileges =
                ImmutableSet.copyOf(Splitter.on(',').trimResults().split(Ascii.toUpperCase(line.group(2))));
        boolean wholeDatabase = line.group(4).equals("*");
        TableName name =
                caseRule.fold(new TableName(unquote(line.group(3)), wholeDatabase ? "" : unquote(line.group(4))));
        if (line.group(1).equals("REVOKE")) {
            revoked.putAll(name, privileges);
        } else if (line.group(3).equals("*")) {
            global.addAll(privileges);
        } else if (wholeDatabase && wildcards) {
            patternsOf(line.group(5)).add(unquote(line.group(3)), privileges);
        } else {
            byName.putAll(name, privileges);
        }
    }

    private DatabasePatterns patternsOf(String grantee) {
        if (grantee.startsWith("PUBLIC")) {
            return ofPublic;
        }
        return ROLE.matcher(grantee).lookingAt() ? ofRole : byPattern;
    }

    private static String unquote(String name) {
        String quote = name.substring(0, 1);
        return "`\"".contains(quote) ? name.substring(1, name.length() - 1).replace(quote + quote, quote) : name;
    }

    /** Quoted for a GRANT. */
    public String account() {
        return account;
    }

    /** The statement that gives the account privileges on an object, which is written as SQL has it. */
    public String granting(String privileges, String on) {
        return "GRANT %s ON %s TO %s".formatted(privileges, on, account);
    }

    /** The same for a whole database, so that no grant on a pattern hides it or is hidden by it. That may take several. */
    public String grantingIn(String privileges, String database) {
        return byPattern.toGrant(Splitter.on(", ").splitToList(privileges), database).entrySet().stream()
                .map(grant -> granting(String.join(", ", grant.getValue()), SqlText.quote(grant.getKey()) + ".*"))
                .collect(joining("; "));
    }

    /** Whether roles are granted to it. They count only if they are active at login. */
    public boolean hasRoles() {
        return hasRoles;
    }

    /** The databases that are exempt from a global privilege, and so may be hidden in spite of it. */
    public Set<String> partlyRevoked() {
        return revoked.keySet().stream().map(TableName::schema).collect(toImmutableSet());
    }

    public boolean hasGlobal(String privilege) {
        return holds(global, privilege);
    }

    public boolean may(Permission permission) {
        return permission.privileges(flavour).stream().anyMatch(this::hasGlobal);
    }

    /** The narrowest global privilege that gives it on this server. */
    public String privilegeFor(Permission permission) {
        return permission.privileges(flavour).get(0);
    }

    /** Whether it may make any account the definer of a view, routine or event, even one that does not exist. */
    public boolean mayNameAnyDefiner() {
        if (flavour.has(Trait.MARIADB_PRIVILEGES)) {
            return hasGlobal("SET USER");
        }
        if (!flavour.has(Trait.DYNAMIC_PRIVILEGES)) {
            return hasGlobal("SUPER");
        }
        return hasGlobal("SYSTEM_USER")
                && (hasGlobal("SUPER")
                        || hasGlobal("SET_USER_ID")
                        || (hasGlobal("SET_ANY_DEFINER") && hasGlobal("ALLOW_NONEXISTENT_DEFINER")));
    }

    /** Whether it sees all routines of a database, with their bodies. */
    public boolean seesRoutines(String database) {
        if (flavour.has(Trait.DATA_DICTIONARY)) {
            return hasGlobal("SELECT") || hasGlobal("SHOW_ROUTINE");
        }
        return has("SELECT", ROUTINES)
                || (flavour.has(Trait.SHOW_CREATE_ROUTINE) && has("SHOW CREATE ROUTINE", new TableName(database, "")));
    }

    /** The statement after which it {@linkplain #seesRoutines sees the routines} of every database. */
    public String toShowRoutines() {
        if (!flavour.has(Trait.DATA_DICTIONARY)) {
            return granting("SELECT", ROUTINES.toString());
        }
        return granting(flavour.has(Trait.SHOW_ROUTINE) ? "SHOW_ROUTINE" : "SELECT", "*.*");
    }

    /** Whether a global privilege is granted by its name, and not only as a part of ALL. */
    public boolean names(String privilege) {
        return global.contains(privilege);
    }

    /** Those of the privileges that are lacking on a table; for an empty table name, on the whole database. */
    public List<String> lacking(List<String> privileges, TableName table) {
        return lacking(privileges, table, Trust.AT_BEST);
    }

    /** As {@link #lacking}, if of several grants that match the database equally well the server heeds the worst. */
    public List<String> lackingAtWorst(List<String> privileges, TableName table) {
        return lacking(privileges, table, Trust.AT_WORST);
    }

    private List<String> lacking(List<String> privileges, TableName table, Trust trust) {
        TableName name = caseRule.fold(table);
        TableName database = new TableName(name.schema(), "");
        Set<String> granted = Sets.union(byName.get(name), byName.get(database));
        return privileges.stream()
                .filter(privilege -> !holds(granted, privilege)
                        && Stream.of(byPattern, ofRole, ofPublic)
                                .noneMatch(patterns -> trust == Trust.AT_BEST
                                        ? patterns.mayGive(privilege, name.schema())
                                        : patterns.surelyGives(privilege, name.schema()))
                        && (!hasGlobal(privilege) || holds(revoked.get(database), privilege)))
                .toList();
    }

    public boolean has(String privilege, TableName table) {
        return lacking(List.of(privilege), table).isEmpty();
    }

    static boolean holds(Set<String> privileges, String privilege) {
        return privileges.contains(privilege) || privileges.contains(ALL);
    }
}
