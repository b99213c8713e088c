package io.drainer.it.exact;

import static java.util.stream.Collectors.joining;

import io.drainer.it.exact.Table.Column;
import io.drainer.it.fixture.SharedServers;
import java.util.List;
import java.util.stream.IntStream;

/** Runs transactions of every kind, under all that a session can switch on. */
final class WriteGenerator {
    private final Dice dice;
    private final ClientSession session;
    private final List<Table> tables;

    WriteGenerator(Dice dice, ClientSession session, List<Table> tables) {
        this.dice = dice;
        this.session = session;
        this.tables = tables;
    }

    void changeSetting() {
        session.attempt("SET "
                + switch (dice.between(0, 6)) {
                    case 0 -> "binlog_row_image = " + dice.pick("FULL", "MINIMAL", "NOBLOB");
                    case 1 -> "binlog_row_value_options = " + dice.pick("''", "PARTIAL_JSON", "PARTIAL_JSON");
                    case 2 -> "binlog_transaction_compression = " + dice.pick("ON", "OFF");
                    case 3 -> "foreign_key_checks = " + dice.pick("0", "1", "1");
                    case 4 -> "time_zone = " + dice.pick("'+00:00'", "'-03:30'", "'+13:00'", "SYSTEM");
                    case 5 -> "sql_generate_invisible_primary_key = " + dice.pick("ON", "OFF", "OFF");
                    default ->
                        "sql_mode = "
                                + dice.pick(
                                        "DEFAULT",
                                        "''",
                                        "'ALLOW_INVALID_DATES'",
                                        "'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO'");
                });
    }

    void transaction() {
        switch (dice.between(0, 9)) {
            case 0, 1, 2 -> {
                session.attempt("BEGIN");
                statements();
                session.attempt(dice.oneIn(8) ? "ROLLBACK" : "COMMIT");
            }
            case 3 -> xa();
            default -> statement();
        }
    }

    private void xa() {
        String xid = "'" + SharedServers.uniqueName("xid") + "'";
        session.attempt("XA START " + xid);
        statements();
        session.attempt("XA END " + xid);
        if (dice.oneIn(4)) {
            session.attempt("XA COMMIT " + xid + " ONE PHASE");
        } else {
            session.attempt("XA PREPARE " + xid);
            session.attempt(dice.pick("XA COMMIT ", "XA COMMIT ", "XA ROLLBACK ") + xid);
        }
    }

    private void statements() {
        for (int count = dice.between(1, 8); count > 0; count--) {
            if (dice.oneIn(5)) {
                // A temporary table cannot be rolled back, so the server then logs what ROLLBACK TO undoes.
                session.attempt(dice.pick(
                        "SAVEPOINT s",
                        "SAVEPOINT `S 2`",
                        "ROLLBACK TO s",
                        "ROLLBACK TO `s 2`",
                        "CREATE TEMPORARY TABLE IF NOT EXISTS scratch (n INT)"));
            }
            statement();
        }
    }

    private void statement() {
        Table table = dice.pick(tables);
        switch (dice.between(0, 9)) {
            case 0, 1, 2, 3 -> insert(table);
            case 4 -> session.attempt("DELETE FROM " + table.name + someRows());
            case 5 -> handOver(table);
            default ->
                session.attempt(
                        "UPDATE " + dice.pick("", "IGNORE ") + table.name + " SET " + assignments(table) + someRows());
        }
    }

    private void insert(Table table) {
        List<Column> columns = dice.oneIn(4) ? dice.some(table.columns, table.columns.size()) : table.columns;
        String rows = IntStream.range(0, dice.between(1, 6))
                .mapToObj(row ->
                        columns.stream().map(column -> column.anyValue(dice)).collect(joining(", ", "(", ")")))
                .collect(joining(", "));
        String verb = dice.pick("INSERT", "INSERT IGNORE", "INSERT IGNORE", "REPLACE");
        session.attempt("%s INTO %s (%s) VALUES %s%s"
                .formatted(
                        verb,
                        table.name,
                        columns.stream().map(Column::name).collect(joining(", ")),
                        rows,
                        verb.equals("INSERT") ? " ON DUPLICATE KEY UPDATE " + assignments(table) : ""));
    }

    /** One row gives a value up, and another takes it. */
    private void handOver(Table table) {
        Column column = dice.pick(table.columns);
        String value = dice.pick(column.type().values());
        String update = "UPDATE IGNORE %s SET %s = ".formatted(table.name, column.name());
        session.attempt(update + column.anyValue(dice) + " WHERE " + column.name() + " = " + value);
        session.attempt(update + value + someRows());
    }

    private String assignments(Table table) {
        return dice.some(table.columns, 3).stream()
                .map(column -> column.name() + " = " + newValue(column))
                .collect(joining(", "));
    }

    private String newValue(Column column) {
        if (column.type().isJson() && !dice.oneIn(3)) {
            return dice.pick(
                            "JSON_SET(%s, '$.a', 2.5)",
                            "JSON_REPLACE(%s, '$.b[0]', 'é', '$.a', DATE '2000-01-01')",
                            "JSON_REMOVE(%s, '$.b[1]')",
                            "JSON_SET(%s, '$.n', JSON_ARRAY())",
                            "JSON_SET(%s, '$.b[7]', TRUE, '$.\"odd ''key\"', NULL)")
                    .formatted(column.name());
        }
        return column.type().equals(SqlType.smallNumbers()) && dice.oneIn(2)
                ? column.name() + dice.pick(" + 1", " - 1")
                : column.anyValue(dice);
    }

    private String someRows() {
        return " WHERE RAND(%d) < 0.%d LIMIT %d"
                .formatted(dice.between(0, 1 << 20), dice.between(2, 9), dice.between(1, 7));
    }
}
