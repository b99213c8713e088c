package io.drainer.engine.verify.lag;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.graph.Traverser;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.SystemSchemas;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.verify.VerifySession;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Knows which entries of the binlog can change one table: its own rows, cascades from its ancestors, and DDL. */
public final class Influences {
    /** How a foreign key can change rows without the binlog showing them. */
    public enum Cascade {
        /** Removes rows, or sets columns to NULL. */
        ON_DELETE,
        ON_UPDATE
    }

    private final Filter filter;
    private final TableName target;
    private final CaseRule caseRule;
    private final Set<TableName> sources;

    /** In lower case. A parent counts, because its name is a part of the child's definition. */
    private final Set<TableName> namedInDefinition = new HashSet<>();

    /** Tables whose logged rows may be the sources' own, as those of a MERGE table are its members'. */
    private final Set<TableName> writers;

    private final Set<TableName> cascadeOnDelete = new HashSet<>();
    private final SetMultimap<TableName, Integer> cascadeOnUpdate = HashMultimap.create();

    public Influences(VerifySession upstream, Filter filter, List<TableName> sources, TableName target) {
        this.filter = filter;
        this.target = lower(target);
        this.caseRule = upstream.caseRule();
        this.sources = sources.stream().map(caseRule::fold).collect(toImmutableSet());
        ListMultimap<TableName, ForeignKey> byChild = Multimaps.index(upstream.foreignKeys(), ForeignKey::child);
        for (TableName source : this.sources) {
            namedInDefinition.add(lower(source));
            byChild.get(source).forEach(key -> namedInDefinition.add(lower(key.parent())));
        }
        writers = upstream.tablesThatWriteInto(sources);
        Traverser<TableName> ancestors = Traverser.forGraph(child -> byChild.get(child).stream()
                .filter(ForeignKey::acts)
                .map(ForeignKey::parent)
                .toList());
        ancestors.breadthFirst(this.sources).forEach(child -> byChild.get(child).forEach(key -> watch(upstream, key)));
    }

    private void watch(VerifySession upstream, ForeignKey key) {
        if (key.actsOnDelete()) {
            cascadeOnDelete.add(key.parent());
        }
        if (key.actsOnUpdate()) {
            List<ColumnDefinition> columns =
                    upstream.table(key.parent()).map(TableDefinition::columns).orElse(List.of());
            for (String name : key.columns().values()) {
                int place = Iterables.indexOf(columns, column -> column.name().equalsIgnoreCase(name));
                cascadeOnUpdate.put(key.parent(), place);
            }
        }
    }

    boolean wants(TableName table) {
        TableName name = caseRule.fold(table);
        return sources.contains(name)
                || writers.contains(name)
                || cascadeOnDelete.contains(name)
                || cascadeOnUpdate.containsKey(name);
    }

    boolean owns(Entry.Rows rows) {
        return sources.contains(caseRule.fold(rows.table().name()));
    }

    Set<Cascade> cascades(Entry.Rows rows) {
        TableName name = caseRule.fold(rows.table().name());
        if (writers.contains(name)) {
            return EnumSet.allOf(Cascade.class);
        }
        Set<Cascade> found = EnumSet.noneOf(Cascade.class);
        for (RowChange change : rows.cascades() ? rows.changes() : List.<RowChange>of()) {
            if (change instanceof RowChange.Delete && cascadeOnDelete.contains(name)) {
                found.add(Cascade.ON_DELETE);
            } else if (change instanceof RowChange.Update update
                    && cascadeOnUpdate.get(name).stream().anyMatch(place -> mayChange(update, place))) {
                found.add(Cascade.ON_UPDATE);
            }
        }
        return found;
    }

    /** The place is negative for a column that our account cannot see. */
    private static boolean mayChange(RowChange.Update update, int place) {
        Row after = update.after();
        return place < 0
                || place >= after.size()
                || (after.has(place) && !after.get(place).equals(update.before().get(place)));
    }

    /** Whether the statement may change the table's definition or rows. In doubt it may. */
    boolean concerns(Entry.Sql sql) {
        Ddl ddl;
        try {
            ddl = filter.dialect().read(sql);
        } catch (DrainerException unreadable) {
            return true;
        }
        if (ddl instanceof Ddl.Database database) {
            return database.verb() == Ddl.Verb.DROP && filter.includesDatabase(database.name());
        }
        if (ddl instanceof Ddl.Write write) {
            return write.table() == null
                    || !SystemSchemas.ALL.contains(write.table().schema());
        }
        return ddl instanceof Ddl.Unknown
                || ddl.changed().stream()
                        .map(Name::value)
                        .anyMatch(name -> namedInDefinition.contains(lower(name))
                                || lower(filter.route(name)).equals(target));
    }

    private static TableName lower(TableName name) {
        return CaseRule.IGNORED.fold(name);
    }
}
