package io.drainer.it.filter;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import org.junit.jupiter.api.Test;

/** Routes that are edited, that meet other tables, and that have to take constraints along. */
class RoutesIT extends RulesTest {
    @Test
    void aTargetWhoseSourcesChangeIsCopiedAgainAndNoOther() {
        write(
                "CREATE TABLE a (id INT PRIMARY KEY)",
                "CREATE TABLE b (id INT PRIMARY KEY, s TEXT)",
                "CREATE TABLE shard1 SELECT 1 AS id",
                "CREATE TABLE shard2 SELECT 2 AS id",
                "CREATE TABLE muted (id INT)",
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id))",
                "CREATE TABLE untouched (id INT)",
                "INSERT INTO a VALUES (1)",
                "INSERT INTO b VALUES (2, 'b')");
        rules(
                route("a", "x"),
                route("b", "y"),
                route("shard*", "shards"),
                ignore("shard2"),
                ignoreEvents("muted", "insert"));
        catchUp();
        write("INSERT INTO muted VALUES (1)");
        catchUp();
        tamper("INSERT INTO untouched VALUES (0)");
        write("INSERT INTO a VALUES (3)", "INSERT INTO shard1 VALUES (3)");

        rules(route("a", "y"), route("b", "x"), route("shard*", "shards"), route("parent", "elder"));
        catchUp();
        write("INSERT INTO parent VALUES (1)", "INSERT INTO child VALUES (1)");
        catchUp();

        assertSameRows("a", "y");
        assertSameRows("b", "x");
        assertSameRows("muted", "muted");
        assertSameRows("child", "child");
        assertThat(downstreamColumn("id", "shards")).containsExactly("1", "2", "3");
        assertThat(downstreamColumn("id", "untouched")).containsExactly("0");
    }

    @Test
    void aNewSourceForAHistoryIsRefusedUntilThatIsSaved() {
        write("CREATE TABLE a SELECT 1 AS id", "CREATE TABLE b SELECT 2 AS id");
        String keep = ignoreEvents("a", "delete");
        rules(route("a", "t"), ignore("b"), keep);
        catchUp();

        rules(route("a", "t"), route("b", "t"), keep);
        assertThat(WiredNode.refusal(drainer))
                .hasMessageContainingAll(database + ".t", "event filter has kept", "recopy");
        assertThat(downstreamColumn("id", "t")).containsExactly("1");

        tamper("TRUNCATE t");
        WiredNode.recopy(drainer, table("t"));
        catchUp();
        assertThat(downstreamColumn("id", "t")).containsExactly("1", "2");
    }

    @Test
    void aRouteAndATableOfItsTargetsNameDoNotMixUnlessTheRulesSaySo() {
        write("CREATE TABLE orders SELECT 1 AS id");
        rules(route("old", "orders"));
        catchUp();
        write("TRUNCATE orders", "INSERT INTO orders VALUES (1)", "DROP TABLE IF EXISTS old");

        skip(assertStops(database + ".old", "holds another table"));
        write("CREATE TABLE old SELECT 2 AS id");
        assertThat(WiredNode.refusal(drainer)).hasMessageContaining("would both be written to " + database + ".orders");
        assertThat(downstreamColumn("id", "orders")).containsExactly("1");

        rules(route("old", "orders"), route("orders", "orders"));
        catchUp();
        assertThat(downstreamColumn("id", "orders")).containsExactly("1", "2");
    }

    @Test
    void oneShardDoesNotRoundTheValuesOfAnother() {
        write(
                "CREATE TABLE s1 (id INT PRIMARY KEY, price DECIMAL(5, 2))",
                "CREATE TABLE s2 LIKE s1",
                "INSERT INTO s2 VALUES (2, 1.25)");
        rules(route("s?", "s"));
        catchUp();
        String round = " MODIFY price DECIMAL(9, 1)";
        write("ALTER TABLE s1 MODIFY id BIGINT", "ALTER TABLE s2 MODIFY id BIGINT", "ALTER TABLE s1" + round);

        skip(assertStops("MODIFY price", "change their values too"));
        write("INSERT INTO s1 VALUES (1 << 40, 3.5)");
        catchUp();
        assertThat(downstreamColumn("price", "s")).containsExactly("1.25", "3.50");

        write("ALTER TABLE s2" + round);
        skip(assertStops("MODIFY price"));
        tamper("ALTER TABLE s" + round);
        catchUp();
        assertThat(downstreamColumn("price", "s")).containsExactly("1.3", "3.5");
    }

    @Test
    void oneShardDoesNotTakeAwayAListValueThatAnotherHasRowsFor() {
        write(
                "CREATE TABLE s1 (id INT PRIMARY KEY) PARTITION BY LIST (id) (PARTITION p VALUES IN (1, 2))",
                "CREATE TABLE s2 LIKE s1",
                "INSERT INTO s1 VALUES (1)",
                "INSERT INTO s2 VALUES (2)");
        rules(route("s?", "s"));
        catchUp();
        write("ALTER TABLE s1 REORGANIZE PARTITION p INTO (PARTITION p VALUES IN (1))");

        skip(assertStops("REORGANIZE PARTITION", "change their values too"));
        catchUp();
        assertThat(downstreamColumn("id", "s")).containsExactly("1", "2");
    }

    @Test
    void constraintsAndMergeMembersFollowARenamedTable() {
        write(
                "CREATE TABLE pen (id INT PRIMARY KEY)",
                "CREATE TABLE animal (id INT PRIMARY KEY, pen INT, legs INT CHECK (legs < 9), CHECK (legs > 0),"
                        + " FOREIGN KEY (pen) REFERENCES pen (id) ON DELETE CASCADE)",
                "CREATE TABLE loaded (n INT CHECK (n > 0))",
                "CREATE TABLE day (n INT) ENGINE = MyISAM",
                "CREATE TABLE week (n INT) ENGINE = MERGE UNION = (day) INSERT_METHOD = LAST");
        // As from a dump, which spells out the upstream's names.
        downstream.execute("CREATE DATABASE " + database);
        tamper("CREATE TABLE dumped (n INT, CONSTRAINT loaded_chk_1 CHECK (n > 0))");
        rules(route("animal", "resident"), route("loaded", "dumped"), route("day", "monday"));
        catchUp();
        write(
                "ALTER TABLE animal ALTER CHECK animal_chk_1 NOT ENFORCED, DROP CONSTRAINT ANIMAL_CHK_2",
                "ALTER TABLE animal DROP FOREIGN KEY animal_ibfk_1, DROP INDEX pen",
                "ALTER TABLE animal ADD CONSTRAINT animal_ibfk_5 FOREIGN KEY (pen) REFERENCES pen (id)",
                "ALTER TABLE animal DROP FOREIGN KEY animal_ibfk_5",
                "DROP INDEX animal_ibfk_5 ON animal",
                "INSERT INTO animal VALUES (1, 7, 100), (2, 7, 0)",
                "RENAME TABLE animal TO beast",
                "ALTER TABLE beast DROP CHECK beast_chk_1",
                "ALTER TABLE loaded DROP CHECK loaded_chk_1",
                "INSERT INTO loaded VALUES (0)",
                "INSERT INTO week VALUES (1)");
        catchUp();

        assertSameRows("beast", "beast");
        assertSameRows("loaded", "dumped");
        assertSameRows("day", "monday");
        assertThat(downstream.column(
                        "SELECT constraint_name FROM information_schema.table_constraints WHERE table_schema = ?",
                        database))
                .containsOnly("PRIMARY");
    }

    @Test
    void constraintsWhoseNamesWouldCollideAreRefusedBeforeTheCopy() {
        String other = database + "_south";
        String crop = "CREATE TABLE %s (tons INT CHECK (tons < 9), CONSTRAINT sown CHECK (tons > 0))";
        upstream.execute(
                "CREATE DATABASE " + other, crop.formatted(other + ".crop"), crop.formatted(database + ".crop"));
        rules("[[syncer.table-migrate-rule]]\nsource = { schema = '%s' }\ntarget = { schema = '%s', table = 'south' }"
                .formatted(other, database));
        drainer.replicate(database, other);

        assertThat(WiredNode.refusal(drainer)).hasMessageContaining("sown of").hasMessageNotContaining("_chk_");

        downstream.execute("CREATE DATABASE " + database);
        tamper("CREATE TABLE south (tons INT CHECK (tons < 9), CONSTRAINT sown_south CHECK (tons > 0))");
        catchUp();
        assertThat(downstreamTables()).containsExactly("crop", "south");
    }
}
