package io.drainer.mysql.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Grants;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.spi.ContentionException;
import io.drainer.spi.copy.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads through the connection of a snapshot that {@link MySqlSnapshots} has begun. Definitions hold still, so each is read once. */
final class MySqlSnapshot implements Snapshot {
    private final MySqlUpstreamCatalog catalog;
    private final Session helper;
    private final Map<TableName, ListedTable> listed;
    private final Position position;
    private final Map<TableName, TableDefinition> definitions = new HashMap<>();
    private final Map<TableName, TableDefinition> comparable = new HashMap<>();
    private final Map<TableName, PrintedTable> texts = new HashMap<>();

    /** The catalog is inside the snapshot, and the helper outside any transaction. */
    MySqlSnapshot(MySqlUpstreamCatalog catalog, Session helper, List<ListedTable> tables, Position position) {
        this.catalog = catalog;
        this.helper = helper;
        this.listed = Maps.uniqueIndex(tables, ListedTable::name);
        this.position = position;
    }

    @Override
    public Position position() {
        return position;
    }

    @Override
    public String incarnation() {
        return catalog.incarnation();
    }

    @Override
    public List<TableName> tableNames() {
        return catalog.tableNames();
    }

    @Override
    public TableDefinition definition(TableName table) {
        return definitions.computeIfAbsent(table, this::readDefinition);
    }

    private TableDefinition readDefinition(TableName table) {
        // The engine decided how the table was locked.
        TableDefinition definition = catalog.table(table)
                .filter(found ->
                        found.engine().equals(requireNonNull(listed.get(table)).engine()))
                .orElseThrow(() -> new ContentionException("it was replaced"));
        // The catalog lists only the columns that the account has rights on, while SHOW CREATE TABLE prints them all.
        if (text(table).columnCount() > definition.columns().size()) {
            throw new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    "%s has to be copied, and the upstream hides some columns of it from this account".formatted(table),
                    "run there: GRANT SELECT ON %s TO %s; and start again"
                            .formatted(
                                    SqlText.quote(table),
                                    Grants.read(helper, false).account()));
        }
        for (ColumnDefinition column : definition.columns()) {
            if (column.type() == null && definition.storage().holdsRows()) {
                throw new DrainerException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "the column %s of %s has the unknown type %s"
                                .formatted(column.name(), table, column.declaration()),
                        "leave the table out with ignore-table");
            }
        }
        return definition;
    }

    @Override
    public TableDefinition comparable(TableName table) {
        return comparable.computeIfAbsent(table, name -> catalog.withExactMembers(definition(name)));
    }

    @Override
    public List<TableName> members(TableName table) {
        return definition(table).storage() == Engine.MERGE ? MySqlCopyCatalog.members(table, text(table)) : List.of();
    }

    @Override
    public Entry.Sql printed(TableName table) {
        return catalog.sql.table(table, text(table));
    }

    private PrintedTable text(TableName table) {
        return texts.computeIfAbsent(table, catalog::printed);
    }

    @Override
    public Creation creation(TableName table, TableName target, TableName spelling, boolean implicitIndexes) {
        Engine engine = definition(table).storage();
        if (engine == Engine.FEDERATED) {
            // A query for more would go to the other server, and the engine takes no ALTER.
            return new Creation(printed(table), List.of());
        }
        ExactColumns columns = new ExactColumns(catalog.server, table, definition(table));
        PrintedTable exact = columns.corrected(text(table));
        if (engine == Engine.ARCHIVE) {
            // It would refuse every row, as below that number.
            exact = exact.withoutNextNumber();
        }
        List<String> clauses = new ArrayList<>(columns.droppedDefaults(exact));

        if (implicitIndexes) {
            ImplicitIndexes.Rewritten rewritten = new ImplicitIndexes(table, exact).rewrite(helper);
            exact = rewritten.table();
            for (int number : rewritten.spares()) {
                clauses.add("DROP FOREIGN KEY " + SqlText.quote(target.table() + "_ibfk_" + number));
            }
        }
        Entry.Sql create = catalog.sql.table(table, exact);
        if (clauses.isEmpty()) {
            return new Creation(create, List.of());
        }
        clauses.addAll(catalog.facts(table).floatDefaultClauses());
        String alter = "ALTER TABLE %s %s".formatted(SqlText.quote(spelling), String.join(", ", clauses));
        return new Creation(create, List.of(catalog.sql.statement(alter)));
    }

    @Override
    public void scan(TableName table, TableDefinition target, Consumer<Entry.Rows> batches) {
        new TableScan(table, definition(table), target, catalog.charsets()).read(catalog.server, batches);
    }
}
