package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.error.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a batch ends, and what is merged within it, must not show in the outcome. */
final class BatchingIT extends LocalNodeTest {
    private void createOrders() {
        write(
                "CREATE TABLE orders (id INT PRIMARY KEY)",
                "CREATE TABLE item (id INT PRIMARY KEY, o INT, n INT, FOREIGN KEY (o) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE part (id INT PRIMARY KEY, i INT, FOREIGN KEY (i) REFERENCES item (id) ON DELETE CASCADE)",
                "CREATE TABLE note (o INT, text CHAR(1), FOREIGN KEY (o) REFERENCES orders (id) ON DELETE SET NULL ON UPDATE SET NULL)",
                "INSERT INTO orders VALUES (1), (2), (3), (4), (5), (6), (7), (8)",
                "INSERT INTO item SELECT id, id, 0 FROM orders UNION SELECT id + 10, id, 0 FROM orders",
                "INSERT INTO part SELECT id, id FROM item",
                "INSERT INTO note SELECT id, 'a' FROM orders UNION SELECT NULL, 'a'");
    }

    @ParameterizedTest(name = "{0} rows to a batch")
    @ValueSource(ints = {1, 10_000})
    void statementsOnAParentAndItsChildrenArrive(int batchRows) {
        createOrders();
        node.batchRows(batchRows);
        write(
                "CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE)",
                "INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, NULL)",
                "CREATE TABLE audit (o INT, FOREIGN KEY (o) REFERENCES orders (id) ON DELETE SET NULL)",
                "CREATE TRIGGER audited AFTER DELETE ON orders FOR EACH ROW INSERT INTO audit VALUES (NULL)",
                "DELETE orders, item FROM orders STRAIGHT_JOIN item ON o = orders.id WHERE orders.id IN (1, 2)",
                "DELETE orders, item, part FROM orders STRAIGHT_JOIN item ON o = orders.id STRAIGHT_JOIN part ON i = item.id WHERE orders.id = 3",
                "DELETE orders, part FROM orders STRAIGHT_JOIN part ON i = orders.id WHERE orders.id = 4",
                "DELETE orders, note FROM orders STRAIGHT_JOIN note ON o = orders.id WHERE orders.id = 5",
                "DELETE item, orders FROM item STRAIGHT_JOIN orders ON o = orders.id WHERE orders.id = 6",
                "UPDATE orders STRAIGHT_JOIN item ON o = orders.id SET orders.id = 70, n = 1 WHERE orders.id = 7",
                "UPDATE item STRAIGHT_JOIN orders ON o = orders.id SET orders.id = 80, n = 1 WHERE orders.id = 8",
                "DELETE a, b FROM tree a STRAIGHT_JOIN tree b ON b.up = a.id WHERE a.id = 1",
                "SET binlog_row_image = MINIMAL",
                "DELETE orders, item FROM orders STRAIGHT_JOIN item ON o = orders.id WHERE orders.id = 70");
        assertEndsEqual();
    }

    @Test
    void aCascadeHidesNoMissingRow() {
        createOrders();
        node.catchUp();
        tamper("SET foreign_key_checks = 0", "DELETE FROM item WHERE id = 2");

        write("BEGIN", "DELETE FROM orders WHERE id = 1", "DELETE FROM item WHERE id = 2", "COMMIT");

        assertStops(ErrorCode.ROW_MISSING, "(id=2) of " + database + ".item");
        assertThat(downstream.number("SELECT COUNT(*) FROM " + database + ".orders"))
                .isEqualTo(8);
    }

    @ParameterizedTest(name = "safe-mode = {0}")
    @ValueSource(booleans = {false, true})
    void numbersThatComeAndGoAreUsedUp(boolean safeMode) {
        if (safeMode) {
            node.safeMode();
        }
        write(
                "CREATE TABLE queue (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, k INT)",
                "CREATE TABLE renumbered (k INT PRIMARY KEY, id INT AUTO_INCREMENT, KEY (id))",
                "CREATE TABLE replaced LIKE renumbered",
                "BEGIN",
                "INSERT INTO queue VALUES (1, 1), (9223372036854775900, 2)",
                "DELETE FROM queue",
                "INSERT INTO renumbered VALUES (1, 1)",
                "UPDATE renumbered SET id = 50",
                "UPDATE renumbered SET id = 2",
                "INSERT INTO replaced VALUES (1, 70)",
                "DELETE FROM replaced",
                "INSERT INTO replaced VALUES (1, 3)",
                "COMMIT");
        node.catchUp();

        for (String table : List.of("queue", "renumbered", "replaced")) {
            write("SET sql_log_bin = 0", "INSERT INTO " + table + " (k) VALUES (9)");
            tamper("INSERT INTO " + table + " (k) VALUES (9)");
        }
        assertEndsEqual();
    }
}
