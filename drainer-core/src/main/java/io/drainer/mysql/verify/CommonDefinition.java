package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Multimaps;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.ExactMembers;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Renaming;
import io.drainer.spi.verify.Side;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the parts of a definition that MySQL and TiDB both keep and can be made to say alike: columns, keys and foreign
 * keys. Each prints expressions and queries from its own parser's tree, so those cannot be compared, and are reported as
 * left out. SHOW is used because TiDB goes through all of its tables to answer from information_schema.
 */
final class CommonDefinition {
    private static final Pattern CHECK = Pattern.compile("\n  CONSTRAINT " + PrintedTable.NAME + " CHECK ");
    private static final Pattern PARTITIONS = Pattern.compile("\n(/\\*!\\d+ )?PARTITION BY ");
    private static final Pattern ENGINE = Pattern.compile("\n\\).*? ENGINE=(\\w+)");
    /** The name of a view's column, unless the server made it up from an expression. */
    private static final Pattern GIVEN_NAME = Pattern.compile("(?iU)(?!(name|my)_exp_)[\\w$]+");

    private static final String EXPRESSIONS = "expressions";

    private final Session session;
    private final Side side;
    private final TableName table;
    private final Set<String> downstreamCollations;

    private final List<String> columns = new ArrayList<>();
    private final Set<String> rest = new LinkedHashSet<>();
    private final Map<String, String> details = new LinkedHashMap<>();
    private final Set<String> leftOut = new TreeSet<>();

    private CommonDefinition(Session session, Side side, TableName table, Set<String> downstreamCollations) {
        this.session = session;
        this.side = side;
        this.table = table;
        this.downstreamCollations = downstreamCollations;
    }

    static DefinitionText read(
            Session session, Side side, TableName table, Renaming names, Set<String> downstreamCollations) {
        String create = new String(new Catalog(session).showCreateTable(table), ISO_8859_1);
        CommonDefinition common = new CommonDefinition(session, side, table, downstreamCollations);
        return create.startsWith("CREATE ALGORITHM") ? common.ofView() : common.ofTable(create, names);
    }

    /** The two servers' names for a collation differ only in what they call utf8mb3. */
    static String collationName(String name) {
        return name.replaceFirst("^utf8_", "utf8mb3_");
    }

    /** A line for the names of a view's columns. */
    static String viewColumns(List<String> names) {
        return names.stream()
                .map(name -> GIVEN_NAME.matcher(name).matches() ? ShownColumn.reference(name) : "an expression")
                .collect(joining(", ", "the columns (", ")"));
    }

    private DefinitionText ofView() {
        String names =
                viewColumns(shownColumns().stream().map(ShownColumn::name).toList());
        return new DefinitionText(
                true, false, List.of(), Set.of(names), Map.of(), Map.of(), Set.of("the queries of views"), List.of());
    }

    private DefinitionText ofTable(String create, Renaming names) {
        // SHOW leaves out a column that the account may not read. This has the server say so.
        session.execute("SELECT * FROM %s LIMIT 0".formatted(SqlText.quote(table)));
        shownColumns().forEach(this::addColumn);
        Set<String> foreignColumns = new HashSet<>();
        for (ShownForeignKey key : ShownForeignKey.in(create, table.schema())) {
            foreignColumns.add(key.columns());
            rest.add(key.line(names.table().apply(key.parent())));
        }
        addKeys(foreignColumns);
        if (CHECK.matcher(create).find()) {
            leftOut.add("CHECK constraints");
        }
        if (PARTITIONS.matcher(create).find()) {
            leftOut.add("partitions");
        }
        Matcher engine = ENGINE.matcher(create);
        boolean holdsRows = !engine.find() || Engine.named(engine.group(1)).holdsRows();
        return new DefinitionText(false, holdsRows, columns, rest, details, Map.of(), leftOut, List.of());
    }

    private List<ShownColumn> shownColumns() {
        return session.list(SqlText.of("SHOW FULL COLUMNS FROM " + SqlText.quote(table)), ShownColumn::read);
    }

    private void addColumn(ShownColumn column) {
        String name = SqlText.quote(column.name());
        columns.add(column.line(
                session.has(Trait.HIDDEN_MEMBERS)
                        ? PlainCells.asTidbPrints(
                                ExactMembers.declaration(session, table, column.name(), column.type()))
                        : column.type()));
        String collation = collationName(column.collation());
        if (side == Side.DOWNSTREAM || collation.isEmpty() || downstreamCollations.contains(collation)) {
            details.put("the collation of " + name, collation.isEmpty() ? "none" : collation);
        } else {
            leftOut.add("collations that the downstream lacks");
        }
        if (column.isGenerated()) {
            leftOut.add(EXPRESSIONS);
        } else if (side == Side.DOWNSTREAM || hasComparableDefault(column)) {
            details.put("the default of " + name, column.plainDefault());
        } else {
            leftOut.add("defaults that are not plain literals");
        }
    }

    private boolean hasComparableDefault(ShownColumn column) {
        return column.hasComparableDefault()
                && !(session.has(Trait.MARIADB_GRAMMAR) && column.mayHaveExpressionAsDefault());
    }

    /** Without their names, and without the index of a foreign key, which MySQL drops for a better one and TiDB keeps. */
    private void addKeys(Set<String> foreignColumns) {
        List<IndexPart> parts = session.list(SqlText.of("SHOW INDEX FROM " + SqlText.quote(table)), IndexPart::read);
        for (List<IndexPart> index :
                Multimaps.asMap(Multimaps.index(parts, IndexPart::index)).values()) {
            String kind = index.get(0).kind();
            String list = index.stream().map(IndexPart::text).collect(joining(", ", "(", ")"));
            if (index.stream().anyMatch(part -> part.text().equals(IndexPart.EXPRESSION))) {
                leftOut.add(EXPRESSIONS);
            }
            if (kind.equals("FULLTEXT")) {
                leftOut.add("full-text indexes");
            } else if (!(kind.equals("KEY") && foreignColumns.contains(list))) {
                rest.add(kind + " " + list);
            }
        }
    }

    /** A row of SHOW INDEX. */
    private record IndexPart(String index, String kind, String text) {
        static final String EXPRESSION = "an expression";

        static IndexPart read(ResultSet row) throws SQLException {
            String index = Strings.nullToEmpty(ShownColumn.text(row, 3));
            String kind = row.getInt(2) == 0 ? "UNIQUE KEY" : "KEY";
            if (index.equals("PRIMARY")) {
                kind = "PRIMARY KEY";
            } else if ("FULLTEXT".equals(ShownColumn.text(row, 11))) {
                kind = "FULLTEXT";
            }
            // TiDB gives the word NULL as the column of an expression, so only the expression itself tells.
            if (row.getMetaData().getColumnCount() >= 15 && row.getBytes(15) != null) {
                return new IndexPart(index, kind, EXPRESSION);
            }
            String prefix = ShownColumn.text(row, 8);
            String column = ShownColumn.reference(Strings.nullToEmpty(ShownColumn.text(row, 5)));
            return new IndexPart(index, kind, column + (prefix == null ? "" : "(" + prefix + ")"));
        }
    }
}
