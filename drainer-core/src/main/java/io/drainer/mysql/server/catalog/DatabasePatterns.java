package io.drainer.mysql.server.catalog;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An account's grants on whole databases, whose names are LIKE patterns. Those that match one database do not add up: a
 * server heeds only one of them. So a GRANT on {@code shop} takes away what the account had there by {@code sho%}.
 */
final class DatabasePatterns {
    private static final Pattern SYMBOL = Pattern.compile("\\\\?+(.)", Pattern.DOTALL);
    private static final int EXACT = Integer.MAX_VALUE;

    /** The server prefers the grant with the highest rank. */
    private record Grant(String spelling, Pattern databases, int rank, Set<String> privileges) {}

    private final CaseRule caseRule;
    private final boolean specific;
    private final boolean ranksByLength;
    private final boolean hasRoles;
    private final List<Grant> grants = new ArrayList<>();
    private final Map<String, List<Grant>> byDatabase = new HashMap<>();

    /** On MySQL the grants of roles do add up, and SHOW GRANTS does not tell them from the account's own. */
    DatabasePatterns(CaseRule caseRule, Flavour flavour, boolean hasRoles) {
        this.caseRule = caseRule;
        this.specific = flavour.has(Trait.SPECIFIC_GRANTS);
        this.ranksByLength = flavour.has(Trait.MARIADB_PRIVILEGES);
        this.hasRoles = hasRoles;
    }

    void add(String spelling, Set<String> privileges) {
        String expression = SYMBOL.matcher(caseRule.fold(spelling)).replaceAll(symbol -> switch (symbol.group()) {
            case "%" -> ".*";
            case "_" -> ".";
            default -> Matcher.quoteReplacement(Pattern.quote(symbol.group(1)));
        });
        // The roles within a role may each have a grant of this spelling, which the server merges.
        Set<String> merged = new LinkedHashSet<>(privileges);
        grants.stream()
                .filter(grant -> grant.spelling().equals(spelling))
                .forEach(grant -> merged.addAll(grant.privileges()));
        grants.removeIf(grant -> grant.spelling().equals(spelling));
        int rank = ranksByLength ? rankByLength(spelling) : rankByPrefix(spelling);
        grants.add(new Grant(spelling, Pattern.compile(expression, Pattern.DOTALL), rank, merged));
    }

    /** MariaDB prefers the pattern that matches the fewest names. */
    private static int rankByLength(String spelling) {
        List<String> symbols =
                SYMBOL.matcher(spelling).results().map(MatchResult::group).toList();
        return symbols.contains("%")
                ? symbols.size() - Collections.frequency(symbols, "%")
                : EXACT - Collections.frequency(symbols, "_");
    }

    /** MySQL prefers the pattern whose first wildcard comes last. */
    private static int rankByPrefix(String spelling) {
        int firstWildcard = SYMBOL.matcher(spelling)
                .results()
                .filter(symbol -> symbol.group().equals("%") || symbol.group().equals("_"))
                .map(MatchResult::end)
                .findFirst()
                .orElse(EXACT);
        return spelling.equals("%") ? 0 : firstWildcard;
    }

    /** Whether a grant that the server may heed for the database gives the privilege. */
    boolean mayGive(String privilege, String database) {
        return candidates(database).stream().anyMatch(grant -> Grants.holds(grant.privileges(), privilege));
    }

    /** Whether the account has the privilege there, whichever grant the server heeds. */
    boolean surelyGives(String privilege, String database) {
        return mayGive(privilege, database)
                && (hasRoles
                        || candidates(database).stream()
                                .allMatch(grant -> Grants.holds(grant.privileges(), privilege)));
    }

    /** What to grant on which pattern, so that the account gains these privileges in the database and loses none. */
    Map<String, Set<String>> toGrant(List<String> privileges, String database) {
        Set<String> wanted = ImmutableSet.copyOf(privileges);
        List<Grant> candidates = candidates(database);
        if (candidates.isEmpty()) {
            return Map.of(database, wanted);
        }
        boolean namesIt = candidates.size() == 1
                && (candidates.get(0).rank() == EXACT
                        || caseRule.fold(candidates.get(0).spelling()).equals(caseRule.fold(database)));
        if (namesIt || !specific) {
            return Maps.toMap(candidates.stream().map(Grant::spelling).toList(), spelling -> wanted);
        }
        // A name without wildcards outranks all others, so it has to repeat what they gave.
        ImmutableSet.Builder<String> all = ImmutableSet.<String>builder().addAll(wanted);
        candidates.forEach(grant -> all.addAll(grant.privileges()));
        Set<String> repeated = all.build();
        return Map.of(
                database.replaceAll("[\\\\%_]", "\\\\$0"),
                repeated.contains(Grants.ALL) ? Set.of(Grants.ALL) : repeated);
    }

    /** The grants that the server may heed for the database. */
    private List<Grant> candidates(String database) {
        return byDatabase.computeIfAbsent(database, this::findCandidates);
    }

    private List<Grant> findCandidates(String database) {
        List<Grant> matching = grants.stream()
                .filter(grant ->
                        grant.databases().matcher(caseRule.fold(database)).matches())
                .toList();
        int best = matching.stream().mapToInt(Grant::rank).max().orElse(0);
        return specific && !hasRoles
                ? matching.stream().filter(grant -> grant.rank() == best).toList()
                : matching;
    }
}
