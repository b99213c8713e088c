package io.drainer.mapping;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Decides about statements that change existing tables, which can move rows across the filter or out of a merged table. */
final class TableChangeFilter {
    private final Rules rules;
    private final NameRules names;
    private final Routes routes;
    private final Selection selection;
    private final RoutedStatement routed;
    private final Refusals refuse;
    private final Occupancy occupancy;
    private final CascadeGuard cascades;

    TableChangeFilter(
            Rules rules,
            Selection selection,
            RoutedStatement routed,
            Refusals refuse,
            Occupancy occupancy,
            CascadeGuard cascades) {
        this.rules = rules;
        this.names = rules.names();
        this.routes = rules.routes();
        this.selection = selection;
        this.routed = routed;
        this.refuse = refuse;
        this.occupancy = occupancy;
        this.cascades = cascades;
    }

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
        if ((!taken || occupancy.isMerged(table)) && !change.clauses().columns().equals(ColumnChanges.NONE)) {
            occupancy.strays(table);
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
        cascades.requireSoundKeys(change.table(), newName == null ? table : newName.value(), change.clauses());
        if (newName != null) {
            move(table, newName.value(), event);
            cross(Map.of(newName.value(), table), Set.of(newName.value()), kinds);
        } else if (partner != null) {
            if (!names.includes(partner.value())) {
                return List.of();
            }
            occupancy.requireSole(table, event);
            occupancy.requireSole(partner.value(), event);
        } else if (EnumSet.of(
                        FilterEvent.TRUNCATE_TABLE,
                        FilterEvent.DROP_TABLE_PARTITION,
                        FilterEvent.TRUNCATE_TABLE_PARTITION)
                .contains(event)) {
            occupancy.requireSole(table, event);
        } else if (event == FilterEvent.ALTER_TABLE) {
            occupancy.requireNoLossOfValues(change);
        }
        routed.table(change.table());
        routed.table(newName);
        routed.table(partner);
        routed.clauses(change.table(), change.clauses());
        routed.parents(change.table(), change.parents());
        return List.of(OtherRows.noted(rules, change, routed.editor().result()));
    }

    /** A table is ours by the name that it has before the statement, whatever names it passes through. */
    List<Entry.Sql> rename(Ddl.Rename rename) {
        Map<TableName, Boolean> holdsOurs = new HashMap<>();
        List<Ddl.Move> kept = new ArrayList<>();
        for (Ddl.Move move : rename.moves()) {
            Boolean passing = holdsOurs.remove(move.from().value());
            boolean ours =
                    passing != null ? passing : selection.takes(move.from().value(), FilterEvent.RENAME_TABLE);
            holdsOurs.put(move.to().value(), ours);
            if (ours) {
                move(move.from().value(), move.to().value(), FilterEvent.RENAME_TABLE);
                // A table may be renamed to the name that its route had given it.
                if (!routes.route(move.from().value())
                        .equals(routes.route(move.to().value()))) {
                    kept.add(move);
                }
            }
        }
        cross(
                rename.origins(UnaryOperator.identity()),
                Maps.filterValues(holdsOurs, ours -> ours).keySet(),
                FilterEvent.RENAME_TABLE);
        if (kept.isEmpty()) {
            return List.of();
        }
        if (kept.size() < rename.moves().size()) {
            return List.of(routed.renameOf(kept));
        }
        for (Ddl.Move move : kept) {
            routed.table(move.from());
            routed.table(move.to());
        }
        return routed.result();
    }

    /** One of the two directions in which an EXCHANGE PARTITION moves rows. */
    private void exchange(TableName from, TableName to, FilterEvent... kinds) {
        if (rules.lacksRows(from, to) && selection.takes(to, kinds)) {
            occupancy.takesRowsOf(from, to);
        }
    }

    private void move(TableName from, TableName to, FilterEvent event) {
        if (NameRules.isSystem(to.schema())) {
            throw refuse.entersSystemSchema(to);
        }
        occupancy.mayHandOver(from, to);
        occupancy.requireSole(from, event);
        occupancy.departs(from);
        occupancy.requireSole(to, event);
        occupancy.arrives(to);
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
                if (names.includes(origin)) {
                    occupancy.mayHandOver(origin, name);
                }
                occupancy.arrivesUnseen(name);
            }
            if (rules.lacksRows(origin, name) && selection.takes(name, kinds)) {
                occupancy.takesRowsOf(origin, name);
                if (!applied.contains(name)) {
                    occupancy.enters(origin, name);
                }
            }
        });
        occupancy.leftovers().rename(Maps.filterValues(origins, origin -> !names.includes(origin)));
        Sets.difference(origins.keySet(), applied).forEach(occupancy::strays);
        Map<TableName, TableName> ours = Maps.filterKeys(origins, applied::contains);
        ours.forEach((name, origin) -> occupancy.requireNoLossOfHistory(origin, name));
        cascades.requireSameAfter(ours);
        Maps.filterKeys(ours, name -> !names.includes(name)).forEach((name, origin) -> occupancy.leaves(origin, name));
    }

    private static FilterEvent event(Ddl.ChangeTable change) {
        return switch (change.change()) {
            case ALTER, REPLACE_FILES -> change.newName() == null ? FilterEvent.ALTER_TABLE : FilterEvent.RENAME_TABLE;
            case TRUNCATE -> FilterEvent.TRUNCATE_TABLE;
            case CREATE_INDEX -> FilterEvent.CREATE_INDEX;
            case DROP_INDEX -> FilterEvent.DROP_INDEX;
            case ADD_PARTITION -> FilterEvent.ADD_TABLE_PARTITION;
            case DROP_PARTITION -> FilterEvent.DROP_TABLE_PARTITION;
            case TRUNCATE_PARTITION -> FilterEvent.TRUNCATE_TABLE_PARTITION;
        };
    }
}
