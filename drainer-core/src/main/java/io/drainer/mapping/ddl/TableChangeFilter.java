package io.drainer.mapping.ddl;

import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.NameRules;
import io.drainer.mapping.rules.Rules;
import io.drainer.model.Entry;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Note;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides about statements that change existing tables, which can move rows across the filter or out of a merged table. */
record TableChangeFilter(
        Rules rules,
        Selection selection,
        RoutedStatement routed,
        Refusals refuse,
        PlacementChange placement,
        CascadeGuard cascades) {

    List<Entry.Sql> changeTable(Ddl.ChangeTable change) {
        TableName table = change.table().value();
        FilterEvent event = event(change);
        // A partition clause or a new name still makes an ALTER TABLE.
        boolean alter = !EnumSet.of(FilterEvent.TRUNCATE_TABLE, FilterEvent.CREATE_INDEX, FilterEvent.DROP_INDEX)
                .contains(event);
        FilterEvent[] kinds = {event, alter ? FilterEvent.ALTER_TABLE : event};
        Name newName = change.newName();
        Name partner = change.partner();
        if (partner != null) {
            exchange(table, partner.value(), kinds);
            exchange(partner.value(), table, kinds);
        }
        boolean taken = selection.takes(table, kinds);
        if ((!taken || placement.isMerged(table)) && !change.clauses().columns().equals(ColumnChanges.NONE)) {
            placement.diverges(table);
        }
        if (!taken) {
            if (newName != null) {
                cross(Map.of(newName.value(), table), Set.of(), kinds);
            }
            return List.of();
        }
        if (change.change() == Ddl.Change.REPLACE_FILES) {
            throw refuse.replacesFiles(table);
        }
        if (change.clauses().versioned()) {
            throw refuse.versions(table);
        }
        TableName name = newName == null ? table : newName.value();
        cascades.requireSoundKeys(change, name);
        cascades.requireNoKeyOfItsOwn(table, name);
        if (newName != null) {
            move(table, newName.value(), event);
            cross(Map.of(newName.value(), table), Set.of(newName.value()), kinds);
        } else if (partner != null) {
            if (!rules.names().includes(partner.value())) {
                return List.of();
            }
            placement.requireSole(table, event);
            placement.requireSole(partner.value(), event);
        } else if (FilterEvent.REMOVALS.contains(event)) {
            placement.requireSole(table, event);
        } else if (event == FilterEvent.ALTER_TABLE) {
            placement.requireNoLossOfValues(change);
            placement.requireNoLossOfHistory(change);
        }
        routed.tableAndClauses(change);
        routed.table(newName);
        routed.table(partner);
        return change.clauses().inventsValues() && rules.of(table).givesOtherRows()
                ? List.of(Note.OTHER_ROWS.on(routed.editor().result(), ""))
                : routed.result();
    }

    /** A table is ours by the name that it has before the statement, whatever names it passes through. */
    List<Entry.Sql> rename(Ddl.Rename rename) {
        Map<TableName, Boolean> holdsOurs = new HashMap<>();
        List<Ddl.Move> kept = new ArrayList<>();
        for (Ddl.Move move : rename.moves()) {
            TableName from = move.from().value();
            TableName to = move.to().value();
            boolean ours = requireNonNullElseGet(
                    holdsOurs.remove(from), () -> selection.takes(from, FilterEvent.RENAME_TABLE));
            holdsOurs.put(to, ours);
            if (ours) {
                move(from, to, FilterEvent.RENAME_TABLE);
                // A table may be renamed to the name that its route had given it.
                if (!rules.routes().route(from).equals(rules.routes().route(to))) {
                    kept.add(move);
                }
            }
        }
        cross(rename.renames(), Maps.filterValues(holdsOurs, ours -> ours).keySet(), FilterEvent.RENAME_TABLE);
        rename.renames().forEach((name, origin) -> cascades.requireNoKeyOfItsOwn(origin, name));
        if (kept.isEmpty()) {
            return List.of();
        }
        if (kept.size() < rename.moves().size()) {
            return List.of(routed.renameOf(kept));
        }
        rename.changed().forEach(routed::table);
        return routed.result();
    }

    /** One of the two directions in which an EXCHANGE PARTITION moves rows. */
    private void exchange(TableName from, TableName to, FilterEvent... kinds) {
        if (lacksRows(from, to) && selection.takes(to, kinds)) {
            placement.takesRowsOf(from, to);
        }
    }

    /** Whether the downstream lacks rows of the one table that it would need once they are the other's. */
    private boolean lacksRows(TableName from, TableName to) {
        // A history may go on under any name, with the rows that the upstream has deleted.
        return !rules.names().includes(from)
                || rules.of(from).ignoresMoreThan(rules.of(to), Set.of(FilterEvent.INSERT, FilterEvent.UPDATE));
    }

    private void move(TableName from, TableName to, FilterEvent event) {
        if (NameRules.isSystem(to.schema())) {
            throw refuse.entersSystemSchema(to);
        }
        placement.mayHandOver(from, to);
        placement.requireSole(from, event);
        placement.departs(from);
        placement.requireSole(to, event);
        placement.arrives(to);
    }

    /**
     * Follows renamed tables into the filter, out of it, and past it.
     *
     * @param origins the name that each table ends with, and the one that it began with
     * @param applied those of the former that the statement brings about downstream
     */
    private void cross(Map<TableName, TableName> origins, Set<TableName> applied, FilterEvent... kinds) {
        origins.forEach((name, origin) -> {
            if (!applied.contains(name)) {
                if (rules.names().includes(origin)) {
                    placement.mayHandOver(origin, name);
                }
                placement.arrivesUnseen(name);
            }
            if (lacksRows(origin, name) && selection.takes(name, kinds)) {
                placement.takesRowsOf(origin, name);
                if (!applied.contains(name)) {
                    placement.enters(origin, name);
                }
            }
        });
        placement
                .renamedOut()
                .rename(Maps.filterValues(origins, origin -> !rules.names().includes(origin)));
        Sets.difference(origins.keySet(), applied).forEach(placement::diverges);
        Map<TableName, TableName> ours = Maps.filterKeys(origins, applied::contains);
        ours.forEach((name, origin) -> placement.requireNoLossOfHistory(origin, name));
        cascades.requireSameAfter(ours);
        Maps.filterKeys(ours, name -> !rules.names().includes(name))
                .forEach((name, origin) -> placement.leaves(origin, name));
    }

    private static FilterEvent event(Ddl.ChangeTable change) {
        return switch (change.change()) {
            case ALTER, REPLACE_FILES -> change.newName() == null ? FilterEvent.ALTER_TABLE : FilterEvent.RENAME_TABLE;
            case REORGANIZE_LISTS -> FilterEvent.ALTER_TABLE;
            case TRUNCATE -> FilterEvent.TRUNCATE_TABLE;
            case CREATE_INDEX -> FilterEvent.CREATE_INDEX;
            case DROP_INDEX -> FilterEvent.DROP_INDEX;
            case ADD_PARTITION -> FilterEvent.ADD_TABLE_PARTITION;
            case DROP_PARTITION -> FilterEvent.DROP_TABLE_PARTITION;
            case TRUNCATE_PARTITION -> FilterEvent.TRUNCATE_TABLE_PARTITION;
        };
    }
}
