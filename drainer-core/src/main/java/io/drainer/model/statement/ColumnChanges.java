package io.drainer.model.statement;

import com.google.common.collect.Sets;
import io.drainer.model.table.Shape;
import java.util.Set;

/**
 * What ALTER TABLE does to the order of the columns, and to the members of ENUMs and SETs. Names are in lower case.
 *
 * @param appended added after the last column
 * @param moved dropped, renamed (under both names), or put in a given place
 * @param relabelled given a list of members
 * @param redefined declared anew, and so perhaps with another sign or character set. This and {@code converted} are told
 *     only of a server whose rows may be {@linkplain io.drainer.model.Column#bare bare}, since other rows show such a change.
 * @param converted whether all text gets another character set
 */
public record ColumnChanges(
        Set<String> appended, Set<String> moved, Set<String> relabelled, Set<String> redefined, boolean converted) {
    public static final ColumnChanges NONE = new ColumnChanges(Set.of(), Set.of(), Set.of());

    public ColumnChanges {
        appended = Set.copyOf(appended);
        moved = Set.copyOf(moved);
        relabelled = Set.copyOf(relabelled);
        redefined = Set.copyOf(redefined);
    }

    public ColumnChanges(Set<String> appended, Set<String> moved, Set<String> relabelled) {
        this(appended, moved, relabelled, Set.of(), false);
    }

    public ColumnChanges and(ColumnChanges other) {
        return new ColumnChanges(
                Sets.union(appended, other.appended),
                Sets.union(moved, other.moved),
                Sets.union(relabelled, other.relabelled),
                Sets.union(redefined, other.redefined),
                converted || other.converted);
    }

    /** The part of a table's shape that is the same before and after. */
    public Shape untouched(Shape shape) {
        return shape.without(Sets.union(appended, moved), relabelled, name -> converted || redefined.contains(name));
    }

    /** Whether the same bits in a bare row may mean something else afterwards. */
    public boolean recodes() {
        return converted || !redefined.isEmpty();
    }

    /** Whether a place, a member's number or a bare value may mean something else afterwards. */
    public boolean disturbs() {
        return !moved.isEmpty() || !relabelled.isEmpty() || recodes();
    }
}
