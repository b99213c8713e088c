package io.drainer.engine.verify.lag;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.catalog.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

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
    private final boolean ignoresCase;
    private final Set<TableName> sources;

    /** In lower case. A parent counts, because its name is a part of the child's definition. */
    private final Set<TableName> namedInDefinition = new HashSet<>();

    /** What is written through a MERGE table is logged under its name, and not under its member's. */
    private final Set<TableName> merges;

    private final Set<TableName> cascadeOnDelete = new HashSet<>();
    private final SetMultimap<TableName, Integer> cascadeOnUpdate = HashMultimap.create();

    public Influences(Connection connection, Catalog upstream, Filter filter, List<TableName> sources, TableName target)
            throws SQLException {
        this.filter = filter;
        this.target = lower(target);
        this.ignoresCase = upstream.ignoresCase();
        this.sources = sources.stream().map(upstream::fold).collect(toImmutableSet());
        ListMultimap<TableName, ForeignKey> byChild = Multimaps.index(upstream.foreignKeys(), ForeignKey::child);
        for (TableName source : this.sources) {
            namedInDefinition.add(lower(source));
            byChild.get(source).forEach(key -> namedInDefinition.add(lower(key.parent())));
        }
        merges = mergesOver(connection, upstream, sources);
        Set<TableName> seen = new HashSet<>(this.sources);
        Deque<TableName> children = new ArrayDeque<>(seen);
        while (!children.isEmpty()) {
            for (ForeignKey key : byChild.get(children.remove())) {
                watch(upstream, key);
                if (key.acts() && seen.add(key.parent())) {
                    children.add(key.parent());
                }
            }
        }
    }

    /** Listing a MERGE table's members takes opening it, so every one counts for every MyISAM table. */
    private static Set<TableName> mergesOver(Connection connection, Catalog upstream, List<TableName> sources)
            throws SQLException {
        for (TableName source : sources) {
            if (upstream.table(source)
                    .filter(table -> table.engine().equals("MyISAM"))
                    .isPresent()) {
                return Set.copyOf(Queries.list(
                        connection,
                        "SELECT table_schema, table_name FROM information_schema.tables WHERE engine = 'MRG_MYISAM'",
                        row -> upstream.fold(new TableName(row.getString(1), row.getString(2)))));
            }
        }
        return Set.of();
    }

    private void watch(Catalog upstream, ForeignKey key) throws SQLException {
        if (key.actsOnDelete()) {
            cascadeOnDelete.add(key.parent());
        }
        if (key.actsOnUpdate()) {
            List<ColumnDefinition> columns =
                    upstream.table(key.parent()).map(TableDefinition::columns).orElse(List.of());
            for (String name : upstream.referencedColumns(key)) {
                cascadeOnUpdate.put(
                        key.parent(),
                        Iterables.indexOf(columns, column -> column.name().equalsIgnoreCase(name)));
            }
        }
    }

    boolean wants(TableName table) {
        TableName name = Catalog.fold(table, ignoresCase);
        return sources.contains(name)
                || merges.contains(name)
                || cascadeOnDelete.contains(name)
                || cascadeOnUpdate.containsKey(name);
    }

    boolean owns(Entry.Rows rows) {
        return sources.contains(Catalog.fold(rows.table().name(), ignoresCase));
    }

    Set<Cascade> cascades(Entry.Rows rows) {
        TableName name = Catalog.fold(rows.table().name(), ignoresCase);
        if (merges.contains(name)) {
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
            ddl = DdlReader.read(sql);
        } catch (DrainerException unreadable) {
            return true;
        }
        if (ddl instanceof Ddl.Database database) {
            return database.verb() == Ddl.Verb.DROP && filter.includesDatabase(database.name());
        }
        if (ddl instanceof Ddl.Write write) {
            return write.table() == null || !write.table().schema().equals("mysql");
        }
        return ddl instanceof Ddl.Unknown
                || tablesOf(ddl)
                        .map(Name::value)
                        .anyMatch(name -> namedInDefinition.contains(lower(name))
                                || lower(filter.route(name)).equals(target));
    }

    private static Stream<Name> tablesOf(Ddl ddl) {
        if (ddl instanceof Ddl.CreateTable create) {
            return Stream.of(create.table());
        } else if (ddl instanceof Ddl.ChangeTable change) {
            return Stream.of(change.table(), change.newName(), change.partner()).filter(Objects::nonNull);
        } else if (ddl instanceof Ddl.Rename rename) {
            return rename.moves().stream().flatMap(move -> Stream.of(move.from(), move.to()));
        } else if (ddl instanceof Ddl.Drop drop) {
            return drop.names().stream();
        }
        return ddl instanceof Ddl.Define define ? Stream.of(define.name()) : Stream.empty();
    }

    private static TableName lower(TableName name) {
        return Catalog.fold(name, true);
    }
}
