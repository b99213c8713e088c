package io.drainer.mysql.checks.facts;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.checks.facts.PendingDdl.Answer;
import io.drainer.mysql.ddl.ColumnClauses;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.catalog.Catalog;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Whether the backlog is still to change a downstream table's engine or foreign keys. No row would show such a difference,
 * so the whole backlog is searched, and only a statement counts that is about that table and passes the filter.
 */
public final class PendingAlters implements AutoCloseable {
    private static final Pattern SETS_ENGINE = Pattern.compile("(?i)\\bengine\\b");
    private static final Pattern DROPS_KEY = Pattern.compile("(?i)\\bdrop\\s+(foreign|constraint)\\b");

    private final PendingDdl search;
    private final Filter filter;

    /** Names that come to stand for a table which may be another in every way. A database has an empty table name. */
    private final Set<TableName> replaced = new HashSet<>();

    private final Set<TableName> converted = new HashSet<>();
    private final Set<TableName> losingKeys = new HashSet<>();
    private final SetMultimap<TableName, TableName> newParents = HashMultimap.create();
    private final SetMultimap<TableName, String> movedColumns = HashMultimap.create();

    PendingAlters(PendingDdl search, Filter filter) {
        this.search = search;
        this.filter = filter;
        search.tell(this::add);
    }

    public Answer onEngine(TableName target) {
        return search.answer(() -> isReplaced(target) || converted.contains(key(target)));
    }

    /**
     * The tables by their downstream names.
     *
     * @param columns see {@link ForeignKey#columns}
     */
    public Answer onForeignKey(TableName child, TableName parent, Map<String, String> columns) {
        return search.answer(() -> isReplaced(child)
                || isReplaced(parent)
                || losingKeys.contains(key(child))
                || newParents.containsEntry(key(child), key(parent))
                || !Collections.disjoint(movedColumns.get(key(child)), columns.keySet())
                || !Collections.disjoint(movedColumns.get(key(parent)), columns.values()));
    }

    private boolean isReplaced(TableName table) {
        return replaced.contains(key(table)) || replaced.contains(key(new TableName(table.schema(), "")));
    }

    private void add(Entry.Sql logged) {
        try {
            filter.apply(logged).forEach(this::addRouted);
        } catch (DrainerException refused) {
            // The node stops there, so such a statement mends nothing.
        }
    }

    private void addRouted(Entry.Sql statement) {
        Ddl ddl = DdlReader.read(statement);
        PendingShapes.replacedBy(ddl).forEach(name -> replaced.add(key(name)));
        if (ddl instanceof Ddl.ChangeTable alter) {
            TableName table = key(alter.table().value());
            String text = Statements.text(statement);
            if (SETS_ENGINE.matcher(text).find()) {
                converted.add(table);
            }
            if (DROPS_KEY.matcher(text).find()) {
                losingKeys.add(table);
            }
            alter.parents().forEach(parent -> newParents.put(table, key(parent.value())));
            movedColumns.putAll(table, ColumnClauses.changed(statement, alter).moved());
        }
    }

    private static TableName key(TableName name) {
        return Catalog.fold(name, true);
    }

    @Override
    public void close() {
        search.close();
    }
}
