package io.drainer.mapping.ddl;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.Cascades;
import io.drainer.mapping.rules.Rules;
import io.drainer.model.Entry;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.TableClauses;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ForeignKey.Action;
import java.util.Map;
import java.util.Set;

/** Stops at a statement after which the check of foreign keys would fail, because the rules {@linkplain Cascades split} one. */
record CascadeGuard(Rules rules, Entry.Sql sql, DownstreamState now, boolean enabled) {
    /**
     * For the keys that a statement adds.
     *
     * @param child the table's name after the statement
     */
    void requireSoundKeys(Name table, TableName child, TableClauses clauses) {
        if (!enabled) {
            return;
        }
        for (TableClauses.Reference key : clauses.foreignKeys()) {
            TableName parent = key.parent().value();
            if (!key.inline()
                    && !parent.equals(table.value())
                    && rules.cascades().areSplit(child, parent, key.onDelete(), key.onUpdate())) {
                throw new Refusals(rules.dialect(), sql).splitsCascade(child, parent);
            }
        }
    }

    /** For the keys that follow their parent through a rename, given each table's new name and its old one. */
    void requireSameAfter(Map<TableName, TableName> origins) {
        if (!enabled || now.begun()) {
            return;
        }
        Map<TableName, TableName> parting = Maps.filterEntries(
                origins,
                move -> rules.cascades()
                        .changeByRename(move.getValue(), move.getKey(), Action.CASCADE, Action.CASCADE));
        Set<TableName> goAlong =
                parting.values().stream().map(origin -> target(origin)).collect(toImmutableSet());
        parting.forEach((name, origin) -> {
            // In a later copy of the table, its children refer to the new name.
            for (ForeignKey key : now.keysTo(target(now.copied().test(target(origin)) ? name : origin))) {
                if (!goAlong.contains(key.child())
                        && rules.cascades().changeByRename(origin, name, key.onDelete(), key.onUpdate())) {
                    throw new Refusals(rules.dialect(), sql).splitsCascade(key.child(), name);
                }
            }
        });
    }

    private TableName target(TableName table) {
        return now.claimName().apply(rules.routes().route(table));
    }
}
