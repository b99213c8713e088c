package io.drainer.it.filter;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.Position;
import org.junit.jupiter.api.Test;

/** An ALTER that numbers rows, where the downstream has something that the upstream lacks. */
final class MadeUpValuesIT extends RulesTest {
    @Test
    void otherRowsThanTheUpstreamsAreNotNumbered() {
        rules(ignoreEvents("t", "delete"), route("shard_*", "merged"));
        write(
                "CREATE TABLE t (a INT AUTO_INCREMENT PRIMARY KEY)",
                "CREATE TABLE shard_1 (a INT PRIMARY KEY)",
                "CREATE TABLE shard_2 (a INT PRIMARY KEY)",
                "INSERT INTO shard_1 VALUES (1)",
                "INSERT INTO shard_2 VALUES (2)");
        catchUp();
        write(
                "INSERT INTO t VALUES (1), (2), (3)",
                "DELETE FROM t WHERE a = 1",
                "ALTER TABLE t MODIFY a BIGINT AUTO_INCREMENT",
                "ALTER TABLE t MODIFY a BIGINT, ADD id SERIAL",
                "DELETE FROM t WHERE a = 2",
                "INSERT INTO t VALUES (4, 9)",
                "ALTER TABLE shard_2 ADD id SERIAL");

        Position alter = assertStops("MODIFY a BIGINT, ADD id", "other rows");
        tamper("ALTER TABLE t MODIFY a BIGINT, ADD id BIGINT UNSIGNED NOT NULL", "UPDATE t SET id = a - 1");
        skip(alter);
        assertStops("ADD id SERIAL", "merged", "other rows");
        assertThat(downstreamColumn("id", "t")).containsExactlyInAnyOrder("0", "1", "2", "9");
    }

    @Test
    void aNewCopyDestroysNothingThatOnlyTheDownstreamHas() {
        rules();
        write(
                "CREATE TABLE p (id INT PRIMARY KEY)",
                "CREATE TABLE t (p INT, old INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)",
                "INSERT INTO t (old) VALUES (1), (2)");
        catchUp();
        tamper("ALTER TABLE t ADD note INT DEFAULT 7", "CREATE INDEX mine ON p (id DESC)");
        write("ALTER TABLE t DROP old, ADD id SERIAL", "CREATE INDEX later ON t (id, p)");

        assertStops("has: the index mine of %s, the column note of %s".formatted(table("p"), table("t")));
        assertThat(downstreamColumn("note", "t")).containsExactly("7", "7");

        tamper("ALTER TABLE t DROP note", "DROP INDEX mine ON p");
        catchUp();
        assertSameRows("t", "t");
    }
}
