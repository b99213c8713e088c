package io.drainer.it.lanes;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.it.fixture.MySqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Numbered transfers between accounts, whose tables tell a reader whether they hold whole transactions, each once and with
 * none left out. Most of a transfer depends on no other, so that lanes have work. Its row in the keyless journal does.
 */
public final class Ledger {
    private static final int ACCOUNTS = 2000;

    private final MySqlServer upstream;
    private final String database;
    private final Random random = new Random(1);
    private int transfers;

    /** Creates the tables. */
    public Ledger(MySqlServer upstream, String database) {
        this.upstream = upstream;
        this.database = database;
        upstream.execute(
                "USE " + database,
                "CREATE TABLE entries (id INT PRIMARY KEY, shift BIGINT NOT NULL)",
                "CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL)",
                "CREATE TABLE tickets (id INT PRIMARY KEY, used INT NOT NULL)",
                "CREATE TABLE journal (entry INT)",
                fill("accounts"),
                fill("tickets"));
    }

    private static String fill(String table) {
        return IntStream.rangeClosed(1, ACCOUNTS)
                .mapToObj(id -> "(" + id + ", 0)")
                .collect(joining(",", "INSERT INTO " + table + " VALUES ", ""));
    }

    /** Makes more transfers. Each has five changes, and uses up the ticket with its number. */
    public void transfer(int count) {
        List<String> statements = new ArrayList<>(List.of("USE " + database, "SET autocommit = 0"));
        for (int made = 0; made < count; made++) {
            int payer = random.nextInt(1, ACCOUNTS);
            int payee = random.nextInt(payer, ACCOUNTS) + 1;
            checkState(++transfers <= ACCOUNTS, "the tickets have run out");
            statements.addAll(List.of(
                    "INSERT INTO entries VALUES (%d, %d)".formatted(transfers, payee - payer),
                    "UPDATE accounts SET balance = balance + IF(id = %d, -1, 1) WHERE id IN (%1$d, %d)"
                            .formatted(payer, payee),
                    "UPDATE tickets SET used = 1 WHERE id = " + transfers,
                    "INSERT INTO journal VALUES (" + transfers + ")",
                    "COMMIT"));
        }
        upstream.execute(statements.toArray(String[]::new));
    }

    public int transfers() {
        return transfers;
    }

    /** Reads all tables at one moment, asserts that they show the first so many transfers, and returns how many. */
    @CanIgnoreReturnValue
    public int audit(MySqlServer server) {
        List<Long> figures = server.rows("""
                        SELECT * FROM
                          (SELECT COUNT(*) a, IFNULL(MAX(id), 0) b, IFNULL(SUM(shift), 0) c FROM %1$s.entries) entries,
                          (SELECT SUM(id * balance) d, SUM(balance) e FROM %1$s.accounts) accounts,
                          (SELECT SUM(used) f FROM %1$s.tickets) tickets,
                          (SELECT COUNT(*) g FROM %1$s.journal) journal""".formatted(database)).get(0).stream()
                .map(Long::valueOf)
                .toList();
        long count = figures.get(0);
        long shift = figures.get(2);
        assertThat(figures).containsExactly(count, count, shift, shift, 0L, count, count);
        return Math.toIntExact(count);
    }

    /** The server holds every transfer, and stores the journal's rows in their order. */
    public void assertComplete(MySqlServer server) {
        assertThat(audit(server)).isEqualTo(transfers);
        assertThat(server.column("SELECT entry FROM " + database + ".journal").stream()
                        .map(Integer::valueOf)
                        .toList())
                .isSorted();
    }
}
