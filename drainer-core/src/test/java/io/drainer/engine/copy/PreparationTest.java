package io.drainer.engine.copy;

import static io.drainer.engine.copy.FakeServer.names;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ForeignKey;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreparationTest extends CopyFixture {
    private static final String MOOD = "mood enum('a','b')";

    private void assertMismatch(String... words) {
        assertRefused(ErrorCode.TABLE_MISMATCH, this::copy, words);
    }

    @Test
    void anEmptyTableThatFitsIsFilledAsItIs() {
        upstream.table("t").columns("n int", MOOD).rows(1);
        downstream.table("t").columns("n bigint", "mood enum('a','b','more')", "own int");
        add("t");

        copy();

        assertThat(downstream.statements).containsExactly("CREATE DATABASE shop", "TRUNCATE TABLE shop.t");
        assertThat(downstream.rowsOf("t")).containsExactly(1L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a int | b int | mood enum('b','a') | InnoDB    | its column mood
            a int | b int | mood varchar(9)    | InnoDB    | its column mood
            b int | a int | mood enum('a','b') | InnoDB    | matched by position
            a int | b int | mood enum('a','b') | BLACKHOLE | holds no rows
            a int | b int | mood enum('a','b') | ""        | is no table downstream
            """)
    void aTableThatWouldChangeValuesIsRefusedUntouched(
            String first, String second, String third, String engine, String cause) {
        upstream.table("t").columns("a int", "b int", MOOD).rows(1);
        downstream.table("t").columns(first, second, third).engine(engine);
        partialColumns = true;
        add("t");

        assertMismatch(cause);
        assertThat(downstream.statements).containsExactly("CREATE DATABASE shop");
    }

    @Test
    void oneMisfitLeavesAllTablesOfItsGroupAsTheyWere() {
        upstream.table("parent");
        upstream.table("child").columns(MOOD);
        upstream.foreignKey("child", "parent", ForeignKey.Action.NONE);
        downstream.table("parent").rows(7);
        downstream.table("child").columns("mood int");
        partialColumns = true;
        restart("parent", "child");

        assertMismatch("its column mood");
        assertThat(downstream.statements).isEmpty();
    }

    @Test
    void aTableWhoseCreationIsFilteredHasToBeThere() {
        upstream.table("t").rows(1);
        ignore("create table", "t");
        add("t");

        assertMismatch("the filter keeps CREATE TABLE from it");
        downstream.table("t");
        copy();

        assertThat(downstream.rowsOf("t")).containsExactly(1L);
    }

    @Test
    void shardsAreMergedIntoATableLikeTheOneWithTheMostMembers() {
        upstream.table("shard_1").columns(MOOD).rows(1);
        upstream.table("shard_2").columns("mood enum('a','b','c')").rows(2);
        route("shard_*", "merged.whole");
        add("merged.whole");

        copy();

        assertThat(downstream.statements)
                .endsWith("CREATE DATABASE merged LIKE shop", "CREATE TABLE merged.whole (mood enum('a','b','c'))");
        assertThat(downstream.rowsOf("merged.whole")).containsExactly(1L, 2L);
    }

    @Test
    void shardsInAnotherOrderAreMergedOnlyIfTheStreamNamesColumns() {
        upstream.table("shard_1").columns("a int", "b int");
        upstream.table("shard_2").columns("b int", "a int").rows(2);
        route("shard_*", "whole");
        add("whole");

        assertMismatch("shop.shard_2 cannot be merged into a table like shop.shard_1", "matched by position");
        upstream.logsColumnNames = true;
        copy();

        assertThat(downstream.rowsOf("whole")).containsExactly(2L);
    }

    @Test
    void aShardThatAppearsBeforeTheSnapshotIsNotMissed() {
        upstream.table("shard_1").rows(1);
        upstream.atBegin.add(() -> upstream.table("shard_2").rows(2));
        route("shard_*", "whole");
        add("whole");

        copy();

        assertThat(downstream.rowsOf("whole")).containsExactly(1L, 2L);
    }

    @Test
    void aMergeTableSharesTheSnapshotOfItsMembersAndGetsNoRows() {
        upstream.table("member").engine("MyISAM").rows(1);
        upstream.table("total").engine("MRG_MYISAM", "member").rows(1);
        add("member", "total");

        copy();

        assertThat(upstream.taken).containsExactly(names("member", "total"));
        assertThat(downstream.rowsOf("total")).isEmpty();
    }

    @Test
    void aMergeTableThatStaysBrokenIsRefused() {
        upstream.table("total").engine("MRG_MYISAM", "gone");
        upstream.atBegin.addAll(List.of(contention(), contention()));
        add("total");

        assertMismatch("cannot open the MERGE table shop.total");
    }

    @Test
    void aMergeTableNeedsItsMembersDownstream() {
        ignoredSchemas.add("outside");
        upstream.table("outside.old").engine("MyISAM");
        upstream.table("total").engine("MRG_MYISAM", "outside.old");
        downstream.table("total").engine("MRG_MYISAM");
        add("total");

        assertMismatch("outside.old, which is outside the filter");
        downstream.table("outside.old");
        assertMismatch("has the members [] downstream");
    }
}
