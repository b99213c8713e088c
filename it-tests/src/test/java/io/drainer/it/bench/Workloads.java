package io.drainer.it.bench;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The workloads at one scale, where 1 is the size that the published figures have. Their data is the same each time. */
record Workloads(double scale) {
    static final List<String> COMPARED = List.of("cold", "large", "mixed", "inserts", "hot", "orders");

    static final int SYSBENCH_TABLES = 4;
    private static final int COLD_ROWS = 1_500_000;

    Workload named(String name) {
        return switch (name) {
            case "cold" -> cold();
            case "mixed" -> mixed();
            case "inserts" -> inserts(scaled(200_000));
            case "hot" -> hot();
            case "large" -> large();
            case "orders" -> orders();
            default -> throw new IllegalArgumentException(name);
        };
    }

    /** As sysbench's oltp_write_only: an indexed update, a plain one, and a delete with its insert. */
    Workload mixed() {
        int rows = mixedTableRows();
        int transactions = scaled(75_000);
        String transaction = "DECLARE target INT; START TRANSACTION;"
                + onRandomRow(1, rows, "UPDATE %1$s SET k = k + 1 WHERE id = target;")
                + onRandomRow(2, rows, "UPDATE %1$s SET c = " + text("-1 - i", 119) + " WHERE id = target;")
                + onRandomRow(
                        3,
                        rows,
                        "DELETE FROM %1$s WHERE id = target; INSERT INTO %1$s VALUES (target, " + columns("i") + ");")
                + "COMMIT;";
        return new Workload("mixed", "Mixed", sysbenchTables(rows), transaction, transactions, 4L * transactions, 1);
    }

    int mixedTableRows() {
        return scaled(100_000);
    }

    /** Rows to copy, and no backlog. Each row counts as a change. */
    Workload existingRows() {
        int rows = scaled(250_000);
        return new Workload("copy", "First copy", sysbenchTables(rows), "", 0, (long) SYSBENCH_TABLES * rows, 1);
    }

    private Workload cold() {
        int count = scaled(20_000);
        return new Workload("cold", "Cold rows", coldTable(), scatteredUpdate("i"), count, count, 1, true);
    }

    /** The updates of {@link #cold}, as one transaction. */
    Workload coldLarge() {
        int count = scaled(20_000);
        String transaction = """
                DECLARE n INT DEFAULT 0;
                START TRANSACTION;
                WHILE n < %d DO %s SET n = n + 1; END WHILE;
                COMMIT;""".formatted(count, scatteredUpdate("n"));
        return new Workload("cold-large", "Cold rows in one transaction", coldTable(), transaction, 1, count, 1, true);
    }

    /** 320 MB, all of it in the primary key, so that an update needs one page. */
    private List<String> coldTable() {
        return List.of(
                "CREATE TABLE t (id INT PRIMARY KEY, k INT NOT NULL, c CHAR(120) NOT NULL, pad CHAR(60) NOT NULL)",
                fill("t", 0, scaled(COLD_ROWS)));
    }

    private String scatteredUpdate(String seed) {
        return "UPDATE t SET k = k + 1 WHERE id = 1 + " + random(1, seed, scaled(COLD_ROWS)) + ";";
    }

    /** About 10 MB of SQL. */
    Workload fewInserts() {
        return inserts(scaled(50_000));
    }

    private Workload inserts(int count) {
        return new Workload(
                "inserts",
                "Single-row inserts",
                List.of(sysbenchTable("t")),
                "INSERT INTO t VALUES (i + 1, " + columns("i") + ");",
                count,
                count,
                1);
    }

    private Workload hot() {
        int count = scaled(200_000);
        return new Workload(
                "hot",
                "Hot rows",
                List.of(sysbenchTable("t"), fill("t", 0, 1000)),
                "UPDATE t SET k = k + 1 WHERE id = 1 + " + random(1, "i", 1000) + ";",
                count,
                count,
                1);
    }

    /** Two inserts, two updates and two deletes. */
    private Workload large() {
        int rows = scaled(50_000);
        List<String> statements = List.of(
                fill("t0", 2 * rows, rows),
                "UPDATE t1 SET k = k + 1 WHERE id <= " + rows,
                "DELETE FROM t2 WHERE id <= " + rows,
                fill("t3", 2 * rows, rows),
                "UPDATE t0 SET c = " + text("-id", 119) + " WHERE id <= " + rows,
                "DELETE FROM t1 WHERE id > " + rows);
        return new Workload(
                "large",
                "Large transactions",
                sysbenchTables(2 * rows),
                choice("i", statements.size(), index -> statements.get(index) + ";"),
                6,
                6L * rows,
                1);
    }

    /** Each transaction enters an order with three lines, and ships an earlier one. */
    private Workload orders() {
        int sessions = 16;
        // A multiple of the sessions, so that the session that ships an order is the one that entered it.
        int open = sessions * scaled(625);
        int transactions = scaled(40_000);
        String order = "%1$s, CONCAT('N-', MD5(%1$s)), " + random(1, "%1$s", 10_000)
                + ", 'open', 59.70, '2026-01-01 12:00:00'";
        List<String> tables = List.of(
                """
                CREATE TABLE orders (id BIGINT PRIMARY KEY, number VARCHAR(40) NOT NULL UNIQUE, customer INT NOT NULL,
                  status VARCHAR(10) NOT NULL, total DECIMAL(10, 2) NOT NULL, placed DATETIME NOT NULL)""", """
                CREATE TABLE order_lines (order_id BIGINT, line INT, product INT NOT NULL, quantity INT NOT NULL,
                  price DECIMAL(10, 2) NOT NULL, PRIMARY KEY (order_id, line),
                  FOREIGN KEY (order_id) REFERENCES orders (id))""", "INSERT INTO orders " + numbers(open) + " SELECT " + order.formatted("n") + " FROM numbers");
        String lines = IntStream.rangeClosed(1, 3)
                .mapToObj(line -> "(fresh, %d, %s, 1, 19.90)".formatted(line, random(line, "i", 50_000)))
                .collect(joining(", "));
        String transaction = """
                DECLARE fresh BIGINT DEFAULT i + 1 + %d;
                START TRANSACTION;
                INSERT INTO orders VALUES (%s);
                INSERT INTO order_lines VALUES %s;
                UPDATE orders SET status = 'shipped' WHERE id = i + 1;
                COMMIT;""".formatted(open, order.formatted("fresh"), lines);
        return new Workload(
                "orders", "Orders and lines", tables, transaction, transactions, 5L * transactions, sessions);
    }

    /** One insert of 2 GiB. */
    Workload huge() {
        int rows = scaled(1 << 18);
        return new Workload(
                "huge",
                "One transaction of %,d MiB".formatted(rows >> 7),
                List.of("CREATE TABLE t (id INT PRIMARY KEY, payload TEXT NOT NULL)"),
                "INSERT INTO t " + numbers(rows) + " SELECT n, REPEAT(MD5(n), 256) FROM numbers;",
                1,
                rows,
                1);
    }

    /** Three inserts for each table, which take turns. */
    Workload manyTables() {
        int count = scaled(10_000);
        // In one tablespace, because a file for each makes a fresh downstream slow to copy.
        List<String> tables = IntStream.range(0, count)
                .mapToObj(index -> "CREATE TABLE t" + index + " (id INT PRIMARY KEY, k INT) TABLESPACE innodb_system")
                .toList();
        String transaction = """
                SET @text = CONCAT('INSERT INTO t', i MOD %d, ' VALUES (', i, ', 1)');
                PREPARE one FROM @text; EXECUTE one;""".formatted(count);
        return new Workload("tables", "%,d tables".formatted(count), tables, transaction, 3 * count, 3L * count, 1);
    }

    /** An empty table and no backlog, for what is measured on a running node. */
    static Workload live() {
        return new Workload("live", "Live", List.of(sysbenchTable("t")), "", 0, 0, 1);
    }

    int scaled(int count) {
        return Math.max(1, (int) Math.round(count * scale));
    }

    private static List<String> sysbenchTables(int rows) {
        return IntStream.range(0, SYSBENCH_TABLES)
                .mapToObj(index -> "t" + index)
                .flatMap(table -> Stream.of(sysbenchTable(table), fill(table, 0, rows)))
                .toList();
    }

    private static String sysbenchTable(String name) {
        return "CREATE TABLE " + name
                + " (id INT PRIMARY KEY, k INT NOT NULL, c CHAR(120) NOT NULL, pad CHAR(60) NOT NULL, KEY (k))";
    }

    private static String fill(String table, int after, int rows) {
        return "INSERT INTO %s %s SELECT n + %d, %s FROM numbers".formatted(table, numbers(rows), after, columns("n"));
    }

    /** The values of k, c and pad, made from a number. */
    static String columns(String seed) {
        return String.join(", ", random(0, seed, 100_000), text(seed, 119), text(seed + " + 0.5", 59));
    }

    private static String onRandomRow(int salt, int rows, String statements) {
        return "SET target = 1 + " + random(salt, "i", rows) + ";"
                + choice(
                        random(-salt, "i", SYSBENCH_TABLES),
                        SYSBENCH_TABLES,
                        table -> statements.formatted("t" + table));
    }

    private static String choice(String selector, int count, IntFunction<String> branch) {
        return IntStream.range(0, count)
                .mapToObj(index -> " WHEN " + index + " THEN " + branch.apply(index))
                .collect(joining("", "CASE " + selector, " END CASE;"));
    }

    private static String numbers(int count) {
        return "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < " + count + ")";
    }

    private static String random(int salt, String seed, int bound) {
        return "CRC32(MD5(CONCAT(" + salt + ", ':', " + seed + "))) MOD " + bound;
    }

    private static String text(String seed, int length) {
        return "LEFT(SHA2(" + seed + ", 512), " + length + ")";
    }
}
