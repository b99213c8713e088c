package io.drainer.model.statement;

import com.google.common.collect.Sets;
import java.util.Set;

/**
 * What ALTER TABLE does to the order of the columns, and to the members of ENUMs and SETs. Names are in lower case.
 *
 * @param appended added after the last column
 * @param moved dropped, renamed (under both names), or put in a given place
 * @param relabelled given a list of members
 */
public record ColumnChanges(Set<String> appended, Set<String> moved, Set<String> relabelled) {
    public static final ColumnChanges NONE = new ColumnChanges(Set.of(), Set.of(), Set.of());

    public ColumnChanges {
        appended = Set.copyOf(appended);
        moved = Set.copyOf(moved);
        relabelled = Set.copyOf(relabelled);
    }

    public ColumnChanges and(ColumnChanges other) {
        return new ColumnChanges(
                Sets.union(appended, other.appended),
                Sets.union(moved, other.moved),
                Sets.union(relabelled, other.relabelled));
    }

    /** Whether a place or a member's number may mean something else afterwards. */
    public boolean disturbs() {
        return !moved.isEmpty() || !relabelled.isEmpty();
    }
}
