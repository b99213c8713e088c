package io.drainer.mysql.sink.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SharedDatabaseIT extends PlannerFixture {
    private PlanningNode behind;

    @BeforeEach
    void startSecondNode() {
        behind = newNode(server.endpoint());
    }

    @Test
    void aTableGetsTheDefaultOfItsNodesPosition() {
        node.apply("ALTER DATABASE CHARACTER SET gbk", "CREATE TABLE late (a TEXT)");
        behind.apply("CREATE DATABASE $db");
        node.apply("CREATE TABLE later (a TEXT)");
        node.apply("ALTER DATABASE $db COLLATE latin1_bin");
        behind.apply("CREATE TABLE early (a TEXT) COMMENT 'x'", "CREATE TABLE own (a TEXT) CHARSET ascii");

        assertThat(column("SELECT CONCAT(TABLE_NAME, ' ', TABLE_COLLATION) FROM information_schema.TABLES"
                        + " WHERE TABLE_SCHEMA = '$db'"))
                .containsExactlyInAnyOrder(
                        "early utf8mb4_0900_ai_ci",
                        "own ascii_general_ci",
                        "late gbk_chinese_ci",
                        "later gbk_chinese_ci");
    }

    @Test
    void aConditionalCreateLeavesAnExistingDefault() {
        behind.apply("CREATE DATABASE IF NOT EXISTS $db CHARACTER SET gbk");
        assertThat(behind.databaseDefaults().get(database))
                .startsWith(node.databaseDefaults().get(database));
    }

    @Test
    void theLastNodeDropsTheDatabase() {
        node.apply(
                "CREATE TABLE parent (a INT PRIMARY KEY)",
                "CREATE TABLE child (a INT, FOREIGN KEY (a) REFERENCES parent (a))",
                "CREATE VIEW v AS SELECT a FROM parent",
                "CREATE PROCEDURE p() DO 1");
        behind.apply("CREATE TABLE theirs (a INT)");

        node.apply("DROP DATABASE $db");
        assertThat(column("SHOW TABLES FROM $db")).containsExactly("theirs");
        assertThat(routines()).isEmpty();
        assertThat(node.databaseDefaults()).isEmpty();

        behind.apply("DROP DATABASE $db");
        assertThat(exists()).isFalse();
        assertThat(claims).containsOnlyKeys(table(""));
    }

    @Test
    void nodesThatDropAtOnceDoNotLeaveItToEachOther() {
        node.apply("CREATE TABLE ours (a INT)");
        behind.apply("CREATE TABLE theirs (a INT)");
        node.plan("DROP DATABASE $db").run();
        behind.plan("DROP DATABASE $db").run();
        assertThat(exists()).isFalse();
    }

    @Test
    void keepsATableThatNoNodeClaims() {
        execute("CREATE TABLE local_only (a INT)");
        node.apply("CREATE TABLE ours (a INT)", "DROP DATABASE $db");
        assertThat(column("SHOW TABLES FROM $db")).containsExactly("local_only");
    }

    @Test
    void aNodeBehindBringsADroppedDatabaseBack() {
        behind.apply("CREATE DATABASE $db COLLATE utf8mb4_bin");
        node.apply("DROP DATABASE $db");
        behind.apply("CREATE TABLE t (a TEXT)");
        assertThat(column("SELECT TABLE_COLLATION FROM information_schema.TABLES WHERE TABLE_SCHEMA = '$db'"))
                .containsExactly("utf8mb4_bin");
    }

    @Test
    void oneNodeAppliesTheRoutines() {
        node.apply("CREATE PROCEDURE p() DO 1");
        behind.apply("CREATE PROCEDURE p() DO 1", "DROP PROCEDURE p", "DROP DATABASE $db");
        assertThat(routines()).containsExactly("p");
    }

    @Test
    void readOnlyDoesNotLockOutANodeBehind() {
        behind.apply("CREATE TABLE t (a INT)");
        node.apply("ALTER DATABASE $db READ ONLY = 1");
        behind.apply("DROP TABLE t");
        assertThat(column("SHOW TABLES FROM $db")).isEmpty();
    }

    @Test
    void aDropWaitsForAnotherNodesCreate() throws Exception {
        List<CompletableFuture<Void>> drop = new ArrayList<>();
        new DatabaseLocks(behind.ddlSession()).holding(Set.of(database), () -> {
            drop.add(CompletableFuture.runAsync(node.plan("DROP DATABASE $db")::run));
            await().until(() -> !column("SELECT ID FROM information_schema.PROCESSLIST WHERE STATE = 'User lock'"
                            + " AND INFO LIKE 'SELECT GET_LOCK(''drainer.database.%'")
                    .isEmpty());
            execute("CREATE TABLE fresh (a INT)");
        });
        drop.get(0).get();
        assertThat(column("SHOW TABLES FROM $db")).containsExactly("fresh");
    }

    private List<String> routines() {
        return column("SELECT ROUTINE_NAME FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = '$db'");
    }

    private boolean exists() {
        return column("SHOW DATABASES").contains(database);
    }
}
