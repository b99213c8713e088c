package io.drainer.mapping.ddl;

import io.drainer.checkpoint.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Follows, through one statement, the tables that were renamed out of the filter and have stayed downstream. One becomes
 * obsolete when the upstream drops it, under whatever name it has there by then, or when another table needs its name. Left
 * in place, it would also hold on to the names of its constraints, and to the rows that its foreign keys refer to.
 */
final class RenamedOutTables {
    /** Every commit writes them all. Beyond this number the oldest is forgotten, and stays downstream. */
    private static final int MOST = 200;

    /** The downstream name of each, by its upstream name, the oldest first. */
    private final Map<TableName, TableName> targets;

    private final Set<TableName> obsolete = new HashSet<>();

    RenamedOutTables(Map<TableName, TableName> before) {
        targets = new LinkedHashMap<>(before);
    }

    Map<TableName, TableName> remaining() {
        return targets;
    }

    Set<TableName> obsolete() {
        return obsolete;
    }

    Optional<TableName> targetOf(TableName upstreamName) {
        return Optional.ofNullable(targets.get(upstreamName));
    }

    /** Whether what the downstream has under this name is one of these tables, obsolete or not. */
    boolean occupy(TableName target) {
        return targets.containsValue(target) || obsolete.contains(target);
    }

    void add(TableName upstreamName, TableName target) {
        targets.put(upstreamName, target);
        if (targets.size() > MOST) {
            targets.remove(targets.keySet().iterator().next());
        }
    }

    /** Tables get other names upstream, all at once: each new name, with the old one. */
    void rename(Map<TableName, TableName> origins) {
        Map<TableName, TableName> moved = new HashMap<>();
        origins.forEach((name, origin) -> targetOf(origin).ifPresent(target -> moved.put(name, target)));
        targets.keySet().removeAll(origins.values());
        targets.putAll(moved);
    }

    void drop(TableName upstreamName) {
        targetOf(upstreamName).ifPresent(this::makeWayFor);
    }

    /** The upstream drops some of them. One whose drop is {@code ignored} is the user's from now on. */
    void dropAll(Predicate<TableName> dropped, Predicate<TableName> ignored) {
        targets.keySet().removeIf(dropped.and(ignored));
        List.copyOf(targets.keySet()).stream().filter(dropped).forEach(this::drop);
    }

    void makeWayFor(TableName target) {
        if (targets.values().remove(target)) {
            obsolete.add(target);
        }
    }
}
