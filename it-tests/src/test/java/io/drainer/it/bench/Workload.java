package io.drainer.it.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import io.drainer.it.fixture.MySqlServer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A database called {@code bench}, and a fixed backlog of changes to it.
 *
 * @param tables the statements that make the state before the backlog
 * @param transaction the body of a stored procedure that commits transaction {@code i}, counted from 0
 * @param sessions how many write the backlog together; session n takes each {@code i} with that remainder
 * @param cold whether the downstream has a small, empty buffer pool and a slow disk
 */
record Workload(
        String name,
        String title,
        List<String> tables,
        String transaction,
        int transactions,
        long changes,
        int sessions,
        boolean cold) {

    Workload(
            String name,
            String title,
            List<String> tables,
            String transaction,
            int transactions,
            long changes,
            int sessions) {
        this(name, title, tables, transaction, transactions, changes, sessions, false);
    }

    /** Tells two workloads of one name apart, such as two scales. */
    String key() {
        return "%s-%08x".formatted(name, Objects.hash(tables, transaction, transactions, sessions));
    }

    Workload timesTen() {
        return new Workload(name + "-x10", title, tables, transaction, transactions * 10, changes * 10, sessions, cold);
    }

    /** Makes the tables, and leaves the binlog empty. */
    void createTables(MySqlServer server) {
        server.execute(ImmutableList.<String>builder()
                .add("SET sql_log_bin = 0, cte_max_recursion_depth = 1 << 30", "CREATE DATABASE bench", "USE bench")
                .addAll(tables)
                .add("""
                        CREATE PROCEDURE work(i INT)
                        WHILE i < %d DO BEGIN %s END; SET i = i + %d; END WHILE""".formatted(transactions, transaction, sessions))
                .build()
                .toArray(String[]::new));
    }

    void writeBacklog(MySqlServer server) {
        if (sessions > 1) {
            // A replica runs transactions on tables with foreign keys side by side only if they committed together.
            server.execute(
                    "SET GLOBAL binlog_group_commit_sync_delay = 20000",
                    "SET GLOBAL binlog_group_commit_sync_no_delay_count = " + sessions);
        }
        CompletableFuture.allOf(IntStream.range(0, sessions)
                        .mapToObj(session -> CompletableFuture.runAsync(
                                () -> server.execute(
                                        "SET transaction_isolation = 'READ-COMMITTED', cte_max_recursion_depth = 1 << 30",
                                        "USE bench",
                                        "CALL work(" + session + ")"),
                                task -> new Thread(task, "backlog").start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        String executed = server.gtidExecuted();
        checkState(
                transactions == 0 || executed.endsWith(transactions == 1 ? ":1" : ":1-" + transactions),
                "%s should have %s transactions, but has %s",
                name,
                transactions,
                executed);
    }
}
