package io.drainer.mysql.sink.plan;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Row;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the deletes of one {@link Plan} whose rows a cascade may have taken, or set to NULL in part.
 *
 * <p>{@code DELETE parent, child} can log the child after the parent, as it was before the cascade. Such a delete is
 * <em>exposed</em>, and need not find its row. So that a row which is really missing still stops the node:
 *
 * <pre>
 * the cascade is not logged    the row must be {@linkplain WriteStep.Kind#PRESENT present} before the parent's delete
 * it is, as by MySQL 9.6       an earlier step must have changed the same row
 * </pre>
 *
 * Neither can be had if an earlier plan may hold the start of the statement. The delete is then exposed without them.
 */
public final class Exposure {
    /** The level of the first unlogged cascade that has reached each table since its rows were last written. */
    private final Map<TableName, Integer> unloggedSince = new HashMap<>();

    private final Set<TableName> reachedByLogged = new HashSet<>();
    private final SetMultimap<TableName, Row> changedRows = HashMultimap.create();
    private final Set<TableName> uncheckable = new HashSet<>();

    /** False for a plan that begins with a transaction. */
    private boolean continues;

    /** For a plan that goes on where this one's has ended, which may be inside a statement. */
    public Exposure continued() {
        Exposure next = new Exposure();
        next.continues = true;
        next.uncheckable.addAll(unloggedSince.keySet());
        next.uncheckable.addAll(reachedByLogged);
        next.uncheckable.addAll(uncheckable);
        return next;
    }

    /** Takes the next step on a linked table, once it has its level. Returns a further step that it needs. */
    Optional<WriteStep> track(WriteStep step, TableKeys.Links links, boolean foreignKeysActed) {
        TableName table = links.table();
        boolean again = !foreignKeysActed && step.kind != WriteStep.Kind.INSERT && !changedRows.put(table, step.before);
        if (step.kind != WriteStep.Kind.DELETE) {
            for (TableName written : Sets.union(Set.of(table), step.cascades ? links.reached() : Set.of())) {
                unloggedSince.remove(written);
                uncheckable.remove(written);
            }
            return Optional.empty();
        }
        boolean excused = uncheckable.contains(table) || (again && reachedByLogged.contains(table));
        Optional<WriteStep> presence = excused
                ? Optional.empty()
                : Optional.ofNullable(unloggedSince.get(table)).map(step::presentAt);
        step.exposed = excused || presence.isPresent();
        if (step.cascades) {
            links.reached().forEach(child -> unloggedSince.putIfAbsent(child, step.level));
        } else if (links.cascadesOnDelete()) {
            (continues ? uncheckable : reachedByLogged).addAll(links.reached());
        }
        return presence;
    }
}
