package io.drainer.it.exact;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import io.drainer.it.exact.Table.Column;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.List;

/** Creates tables of every shape, and changes them. */
final class SchemaGenerator {
    private static final List<String> NAMES = List.of(
            "c", "c", "c", "select", "a`b", "it's", "\"q\"", "x\\y", "?", "%s", "a.b", "; --", " 编号 é", "/*", "{d}",
            "1e");
    private static final List<String> ACTIONS = List.of("CASCADE", "CASCADE", "SET NULL", "RESTRICT", "NO ACTION");

    private final Dice dice;
    private final ClientSession session;
    private final List<Table> tables = new ArrayList<>();
    private int names;

    SchemaGenerator(Dice dice, ClientSession session) {
        this.dice = dice;
        this.session = session;
    }

    List<Table> tables() {
        return tables;
    }

    /** Some combinations of types and keys are not allowed, so it tries until one is. */
    void createTable() {
        Table table;
        do {
            table = new Table(newName());
        } while (!session.attempt(definition(table)));
        tables.add(table);
    }

    private String definition(Table table) {
        List<String> parts = new ArrayList<>();
        for (int count = dice.between(1, 6); count > 0; count--) {
            Column column = newColumn();
            table.columns.add(column);
            parts.add(declare(column));
        }
        if (dice.oneIn(3)) {
            parts.add(dice.between(0, parts.size()), generatedColumn(table));
        }
        if (dice.oneIn(4)) {
            parts.add(automaticColumn());
        }
        if (!dice.oneIn(4)) {
            table.primaryKey = keyColumns(table);
            table.columns.replaceAll(column ->
                    table.primaryKey.contains(column) ? new Column(column.name(), column.type(), false) : column);
            parts.add("PRIMARY KEY " + keyParts(table.primaryKey));
        }
        while (dice.oneIn(3)) {
            parts.add(index(table));
        }
        if (!tables.isEmpty() && dice.oneIn(2)) {
            addForeignKey(table, dice.oneIn(5) ? table : dice.pick(tables), parts);
        }
        return "CREATE TABLE %s (%s) %s"
                .formatted(
                        table.name,
                        String.join(", ", parts),
                        dice.pick(
                                "",
                                "",
                                "",
                                "",
                                "ROW_FORMAT = REDUNDANT",
                                "CHARSET gbk",
                                "PARTITION BY KEY () PARTITIONS 3"));
    }

    private Column newColumn() {
        return new Column(newName(), dice.oneIn(4) ? SqlType.smallNumbers() : SqlType.any(dice), !dice.oneIn(3));
    }

    private String declare(Column column) {
        return column.name() + " " + column.type().declaration() + (column.nullable() ? "" : " NOT NULL")
                + (dice.oneIn(8) ? " INVISIBLE" : "");
    }

    private String generatedColumn(Table table) {
        Column base = dice.pick(table.columns);
        String formula = dice.pick(
                "BIGINT AS (CRC32(%s) %% 7)",
                "VARCHAR(8) AS (LEFT(HEX(%s), 8))",
                "TINYINT AS (LENGTH(%s))",
                base.type().declaration() + " AS (%s)");
        return newName() + " " + formula.formatted(base.name()) + dice.pick(" VIRTUAL", " STORED")
                + (base.type().keyLength() == null
                        ? ""
                        : dice.pick("", "", " UNIQUE", base.nullable() ? "" : " NOT NULL UNIQUE"));
    }

    /** The server fills it, and would fill it differently downstream. */
    private String automaticColumn() {
        return newName()
                + dice.pick(
                        " TIMESTAMP(6) NULL DEFAULT NOW(6) ON UPDATE NOW(6)",
                        " DATETIME(6) ON UPDATE NOW(6)",
                        " CHAR(36) DEFAULT (UUID())",
                        " BIGINT NOT NULL AUTO_INCREMENT UNIQUE");
    }

    private List<Column> keyColumns(Table table) {
        List<Column> fit = table.columns.stream()
                .filter(column -> column.type().keyLength() != null)
                .toList();
        return dice.some(fit.isEmpty() ? table.columns : fit, 2);
    }

    private static String keyParts(List<Column> columns) {
        return columns.stream()
                .map(column -> column.name() + Strings.nullToEmpty(column.type().keyLength()))
                .collect(joining(", ", "(", ")"));
    }

    private String index(Table table) {
        Column column = dice.pick(table.columns);
        if (dice.oneIn(3)) {
            return column.type().isJson()
                    ? "KEY ((CAST(%s->'$.n' AS %s ARRAY)))"
                            .formatted(column.name(), dice.pick("UNSIGNED", "CHAR(9)", "DECIMAL(5,2)", "DATETIME"))
                    : dice.pick("UNIQUE", "KEY")
                            + dice.pick(" ((CRC32(%s) %% 11))", " ((LEFT(HEX(%s), 6)))")
                                    .formatted(column.name());
        }
        return dice.pick("UNIQUE ", "UNIQUE ", "KEY ") + keyParts(keyColumns(table));
    }

    private void addForeignKey(Table child, Table parent, List<String> parts) {
        if (parent.primaryKey.isEmpty()
                || parent.primaryKey.stream()
                        .anyMatch(column -> !"".equals(column.type().keyLength()))) {
            return;
        }
        List<Column> references = parent.primaryKey.stream()
                .map(column -> new Column(newName(), column.type(), true))
                .toList();
        references.forEach(column -> parts.add(declare(column)));
        child.columns.addAll(references);
        parts.add("FOREIGN KEY %s REFERENCES %s %s ON DELETE %s ON UPDATE %s"
                .formatted(
                        keyParts(references),
                        parent.name,
                        keyParts(parent.primaryKey),
                        dice.pick(ACTIONS),
                        dice.pick(ACTIONS)));
    }

    /** Tries one DDL statement. */
    void change() {
        Table table = dice.pick(tables);
        Column column = dice.pick(table.columns);
        String alter = "ALTER TABLE " + table.name + " ";
        switch (dice.between(0, 11)) {
            case 0, 1 -> {
                Column added = newColumn();
                // A geometry has no default, and the server fills it with bytes that no statement can write.
                boolean fillable =
                        added.nullable() || !added.type().declaration().equals("GEOMETRY");
                if (fillable
                        && session.attempt(
                                alter + "ADD " + declare(added) + dice.pick("", " FIRST", " AFTER " + column.name()))) {
                    table.columns.add(added);
                }
            }
            case 2 -> {
                if (table.columns.size() > 1 && session.attempt(alter + "DROP " + column.name())) {
                    table.columns.remove(column);
                }
            }
            case 3 -> {
                Column changed = new Column(dice.oneIn(2) ? newName() : column.name(), SqlType.any(dice), true);
                if (session.attempt(
                        alter + "CHANGE " + column.name() + " " + declare(changed) + dice.pick("", " FIRST"))) {
                    table.columns.set(table.columns.indexOf(column), changed);
                }
            }
            case 4, 5 -> session.attempt(alter + "ADD " + index(table));
            case 6 ->
                session.attempt(alter
                        + dice.pick(
                                "DROP PRIMARY KEY",
                                "ADD PRIMARY KEY " + keyParts(keyColumns(table)),
                                "FORCE",
                                "CONVERT TO CHARACTER SET DEFAULT"));
            case 7 ->
                session.attempt(alter + "ADD "
                        + (dice.oneIn(2) ? generatedColumn(table) : newName() + " DATETIME(6) DEFAULT NOW(6)"));
            case 8 -> session.attempt("TRUNCATE " + table.name);
            case 9 -> swap(table, dice.pick(tables));
            case 10 -> copy(table);
            default -> {
                if (tables.size() > 1 && session.attempt("DROP TABLE " + table.name)) {
                    tables.remove(table);
                }
                createTable();
            }
        }
    }

    private void swap(Table one, Table other) {
        String name = one.name;
        if (session.attempt(
                "RENAME TABLE %1$s TO passing, %2$s TO %1$s, passing TO %2$s".formatted(name, other.name))) {
            one.name = other.name;
            other.name = name;
        }
    }

    private void copy(Table table) {
        Table copy = new Table(newName());
        copy.columns.addAll(table.columns);
        String columns = table.columns.stream().map(Column::name).collect(joining(", "));
        if (session.attempt("CREATE TABLE " + copy.name + (dice.oneIn(3) ? " LIKE " : " SELECT " + columns + " FROM ")
                + table.name)) {
            tables.add(copy);
        }
    }

    private String newName() {
        return SqlText.quote(dice.pick(NAMES) + names++);
    }
}
