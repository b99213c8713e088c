package io.drainer.engine.verify;

import static io.drainer.engine.verify.FakeTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.NodeState;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Row;
import io.drainer.model.error.OutageException;
import io.drainer.spi.ContentionException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which tables are compared, what becomes of a comparison that is disturbed, and what is advised. */
class VerifierVerdictsTest {
    private final FakeReplica replica = new FakeReplica(NodeState.STOPPED);

    private NodeVerdict verdict(String... only) {
        return NodeVerdict.of(List.copyOf(replica.verify(only).values()));
    }

    @Test
    void aDifferenceOutweighsADoubtAndADoubtAllThatIsEqual() {
        replica.createOnBoth("same", true, row(1, 0, 0));
        replica.createOnBoth("emptied", true, row(1, 0, 0));
        replica.define("TRUNCATE emptied", side -> side.get("emptied").rows.clear());
        replica.upstream.create("lost", true);
        replica.downstream.create("own", true);

        assertThat(replica.verify().values())
                .extracting(report -> report.table() + " " + report.result())
                .containsExactly("shop.emptied UNSETTLED", "shop.lost MISSING", "shop.own EXTRA", "shop.same EQUAL");
        assertThat(verdict()).isEqualTo(NodeVerdict.DIFFERS);
        assertThat(verdict("shop.same", "shop.emptied")).isEqualTo(NodeVerdict.UNSETTLED);
        assertThat(verdict("shop.same")).isEqualTo(NodeVerdict.EQUAL);
    }

    @Test
    void definitionsDifferEvenIfTheRowsDoNotAndShowNoPassword() {
        replica.createOnBoth("t", true, row(1, 0, 0));
        replica.upstream.get("t").options.add("LOGIN secret");

        TableReport report = replica.verify().get("t");

        assertThat(report.result()).isEqualTo(TableReport.Result.DIFFERS);
        assertThat(report.definition()).containsExactly("only upstream: LOGIN ***");
    }

    @Test
    void nothingToCompareIsRefusedAndNeverEqual() {
        assertThatThrownBy(replica::verify).hasMessageContaining("has no table to compare");

        replica.createOnBoth("t", true);
        assertThatThrownBy(() -> replica.verify("shop.T")).hasMessageContaining("shop.T is not a table of node orders");
        assertThatThrownBy(new FakeReplica(NodeState.COPYING)::verify).hasMessageContaining("is still copying");
    }

    @Test
    void ddlDuringTheComparisonStartsTheTableAgain() {
        replica.createOnBoth("t", true, row(1, 0, 0));
        FakeTable altered = replica.downstream.get("t");
        altered.beforeChecksum = () -> altered.options.add("COMMENT='x'");

        assertThat(replica.verify().get("t").definition()).containsExactly("only downstream: COMMENT='x'");

        altered.beforeChecksum = () -> {
            throw new ContentionException("it was altered");
        };
        assertThat(replica.verify().get("t").doubts())
                .containsExactly("DDL changed it each time that it was being compared");
    }

    @Test
    void aLostConnectionStartsTheTableAgainAndCountsItsRowsOnce() {
        replica.createOnBoth(
                "t", true, IntStream.range(0, 10).mapToObj(id -> row(id, 0, 0)).toArray(Row[]::new));
        AtomicInteger checksums = new AtomicInteger();
        replica.downstream.get("t").beforeChecksum = () -> {
            if (checksums.incrementAndGet() == 2) {
                throw new OutageException("the link is dead", null);
            }
        };

        assertThat(replica.verify().get("t"))
                .extracting(TableReport::result, TableReport::rows)
                .containsExactly(TableReport.Result.EQUAL, 10L);
    }

    @Test
    void onceASideIsDownTheOtherTablesDoNotWaitForIt() {
        replica.createOnBoth("largest", true, row(1, 0, 0));
        replica.createOnBoth("other", true);
        replica.downstream.get("largest").beforeChecksum = () -> {
            replica.downstream.down = true;
            throw new OutageException("the link is dead", null);
        };

        assertThat(replica.verify().values())
                .extracting(TableReport::result, TableReport::doubts)
                .hasSize(2)
                .containsOnly(tuple(TableReport.Result.UNSETTLED, List.of("the server is unavailable")));
        assertThat(replica.downstream.refusedLogins).isEqualTo(3);
    }

    @Test
    void aCopyIsAdvisedOnlyWhereNothingStandsInItsWay() {
        replica.rules.addAll(List.of(
                route("twin_*", "twins"),
                route("odd_*", "odds"),
                ignoring("history", "delete"),
                ignoring("log", "truncate table")));
        List.of("twin_1", "twin_2", "log", "lost").forEach(table -> replica.upstream.create(table, true, row(1, 0, 0)));
        List.of("odd_1", "odd_2", "history").forEach(table -> replica.upstream.create(table, true));
        replica.upstream.get("odd_2").options.add("COMMENT='odd'");
        List.of("twins", "odds", "history", "log", "own")
                .forEach(table -> replica.downstream.create(table, true, row(2, 0, 0)));

        Map<String, String> remedies = Maps.transformValues(replica.verify(), TableReport::remedy);

        assertThat(Maps.filterValues(remedies, remedy -> remedy.contains("recopy")))
                .containsOnlyKeys("lost");
        assertThat(remedies.get("twins")).contains("change the keys");
        assertThat(remedies.get("odds")).contains("one definition");
        assertThat(remedies.get("history")).contains("take that filter out");
        assertThat(remedies.get("log")).contains("empty the table");
        assertThat(remedies.get("own")).contains("ignore-table");

        replica.downstream.get("log").rows.clear();
        replica.syncDdl = false;
        replica.ignored.add(pattern("own"));
        remedies = Maps.transformValues(replica.verify(), TableReport::remedy);

        assertThat(Maps.filterValues(remedies, remedy -> remedy.contains("recopy")))
                .containsOnlyKeys("log");
        assertThat(remedies.get("lost")).contains("by hand");
        assertThat(remedies).doesNotContainKey("own");
    }

    private static FilterSettings.MigrateRule route(String source, String target) {
        return new FilterSettings.MigrateRule(pattern(source), pattern(target), List.of());
    }

    private static FilterSettings.MigrateRule ignoring(String table, String event) {
        return new FilterSettings.MigrateRule(
                pattern(table), null, List.of(new FilterSettings.EventRule(List.of(event), List.of())));
    }

    private static FilterSettings.TablePattern pattern(String table) {
        return new FilterSettings.TablePattern("shop", table);
    }
}
