package io.drainer.mapping;

import static io.drainer.mapping.Filters.filter;
import static io.drainer.mapping.Filters.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.ddl.Decision;
import io.drainer.mapping.ddl.DownstreamState;
import io.drainer.model.Entry;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.ddl.Statements;
import io.drainer.spi.TableLookup;
import io.drainer.state.Placement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements whose fate depends on what the downstream holds. */
class DeferredTest {
    private static final String CASCADE = "ALTER TABLE child ADD FOREIGN KEY (p) REFERENCES parent (id) ";

    private final Set<TableName> tables = new HashSet<>();
    private final List<ForeignKey> keys = new ArrayList<>();
    private final TableLookup downstream = new TableLookup.Empty() {
        @Override
        public boolean exists(TableName table) {
            return tables.contains(table);
        }

        @Override
        public List<ForeignKey> foreignKeys() {
            return keys;
        }
    };
    private Placement placement = Placement.UNKNOWN;
    private boolean hidesCascades = true;
    private boolean canCopy;

    private List<Entry> received(Filter filter, String text) {
        Filters.Recorder relay = new Filters.Recorder();
        filter.wrapDeferring(relay, hidesCascades).write(Filters.sql(text));
        return relay.entries;
    }

    /** Takes a statement through the relay log and its placement through the checkpoint. */
    @CanIgnoreReturnValue
    private Decision apply(Filter filter, String text) {
        Decision decision = filter.decide(
                (Entry.Sql) received(filter, text).get(0),
                new DownstreamState(
                        placement, downstream, name -> name, name -> true, name -> false, Set.of(), canCopy, false));
        placement = Placement.of(decision.placement().toFields());
        return decision;
    }

    private List<String> statements(Filter filter, String text) {
        return apply(filter, text).statements().stream().map(Statements::text).toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE USER u IDENTIFIED BY 'secret'",
                "CREATE TABLE other (a INT DEFAULT 5)",
                "ALTER TABLE other ADD a INT",
                "TRUNCATE other",
                "CREATE VIEW other AS SELECT 1"
            })
    void whatCannotConcernTheNodeStaysOutOfTheRelayLog(String text) {
        assertThat(received(filter().doTable("shop.t").build(), text)).isEmpty();
    }

    @Test
    void theMarkHasTheFormThatRelayLogsHold() {
        assertThat(((Entry.Sql) received(filter().build(), "DROP TABLE t").get(0)).session())
                .containsEntry("@drainer_deferred", "1");
    }

    @Test
    void aLeftoverIsDroppedUnderWhateverNameItHasUpstream() {
        Filter filter = filter().doTable("shop.t").build();
        apply(filter, "RENAME TABLE t TO `a.b`.`c%d e`");
        apply(filter, "RENAME TABLE `a.b`.`c%d e` TO spare, spare TO attic.t");

        assertThat(apply(filter, "DROP TABLE spare, `a.b`.`c%d e`").obsolete()).isEmpty();
        assertThat(apply(filter, "DROP DATABASE attic").obsolete()).containsExactly(new TableName("a.b", "c%d e"));
        assertThat(placement.renamedOut()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"shop.t, delete", "shop.t, drop table", "shop.old, drop table"})
    void aLeftoverThatAnEventFilterGuardsStays(String table, String event) {
        Filter filter = filter().doTable("shop.t").ignoreEvents(table, event).build();
        apply(filter, "RENAME TABLE t TO old");

        assertThat(apply(filter, "DROP TABLE old").obsolete()).isEmpty();
        assertThat(placement.renamedOut()).isEmpty();
    }

    @Test
    void aLeftoverWhoseNameNewRulesTakeIsForgotten() {
        apply(filter().doTable("shop.t").build(), "RENAME TABLE t TO a");
        apply(filter().doTable("shop.t").build(), "RENAME TABLE a TO b");

        for (Filters later : List.of(
                filter().doTable("shop.a"),
                filter().doTable("shop.b"),
                filter().doTable("shop.t").route("shop.t", "shop.a"))) {
            assertThat(later.build()
                            .map(List.of(name("shop.t")), name -> name)
                            .placement(placement)
                            .renamedOut())
                    .isEmpty();
        }
    }

    @Test
    void onlyTheLatestLeftoversAreRemembered() {
        Filter filter = filter().doTable("shop.t").build();
        for (int day = 300; day > 0; day--) {
            apply(filter, "RENAME TABLE t TO t_" + day);
        }

        assertThat(placement.renamedOut()).hasSize(200).containsKeys(name("shop.t_1"), name("shop.t_200"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RENAME TABLE outside TO t",
                "RENAME TABLE muted TO t",
                "RENAME TABLE t TO old, unseen TO t",
                "ALTER TABLE t EXCHANGE PARTITION p WITH TABLE outside",
                "ALTER TABLE muted EXCHANGE PARTITION p WITH TABLE t"
            })
    void rowsThatWereNeverReplicatedAreCopiedOrStopTheNode(String text) {
        Filter filter = filter().ignoreTable("shop.outside")
                .ignoreEvents("shop.muted", "insert")
                .ignoreEvents("shop.unseen", "all")
                .build();
        assertThatThrownBy(() -> apply(filter, text)).hasMessageContaining("into shop.t");

        canCopy = true;
        assertThat(apply(filter, text).toCopy()).containsExactly(name("shop.t"));
    }

    @Test
    void aHistoryIsNotCopiedOverWhenItIsRenamed() {
        canCopy = true;
        Filter history = filter().ignoreEvents("shop.t", "delete").build();
        Filter stale = filter().ignoreEvents("shop.t", "update", "delete").build();

        assertThat(apply(history, "RENAME TABLE t TO live").toCopy()).isEmpty();
        assertThatThrownBy(() -> apply(stale, "RENAME TABLE t TO live")).hasMessageContaining("into shop.live");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CREATE TABLE t (a INT)", "RENAME TABLE u TO t", "ALTER TABLE u RENAME TO t"})
    void aRivalIsNoticedThoughItsStatementIsLeftOut(String text) {
        Filter filter = filter().route("shop.old", "shop.t").withoutDdl().build();
        tables.add(name("shop.t"));

        assertThatThrownBy(() -> apply(filter, text)).hasMessageContaining("holds another table");
        apply(filter, "RENAME TABLE old TO t");
        assertThat(placement.namesakes()).containsExactly(name("shop.t"));
    }

    @Test
    void aRenameToTheRoutedNamePassesThoughTheUpstreamWasListedAfterIt() {
        Filter filter = filter().route("shop.old", "shop.t").build();
        tables.add(name("shop.t"));
        placement = filter.map(List.of(name("shop.t")), name -> name).placement(Placement.UNKNOWN);

        assertThat(statements(filter, "RENAME TABLE old TO t")).isEmpty();
        assertThat(statements(filter, "TRUNCATE t")).containsExactly("TRUNCATE t");
    }

    @Test
    void theNameOfATargetBelongsToTheTableThatHasIt() {
        Filter filter = filter().route("shop.old", "shop.t").build();
        assertThat(statements(filter, "CREATE TABLE old (a INT)")).containsExactly("CREATE TABLE `shop`.`t` (a INT)");
        tables.add(name("shop.t"));

        for (String text :
                List.of("CREATE TABLE IF NOT EXISTS t (a INT)", "DROP TABLE IF EXISTS t", "RENAME TABLE u TO t")) {
            assertThatThrownBy(() -> apply(filter, text)).hasMessageContaining("holds another table");
        }
        assertThat(statements(filter, "RENAME TABLE old TO t")).isEmpty();
        assertThat(statements(filter, "TRUNCATE t")).containsExactly("TRUNCATE t");
        assertThatThrownBy(() -> apply(filter, "CREATE VIEW old AS SELECT 1"))
                .hasMessageContaining("holds another table");
    }

    @Test
    void aRoutedDatabaseIsNotDroppedWithAnothersTablesInIt() {
        Filter filter = filter().route("shop", "store").build();
        assertThat(statements(filter, "DROP DATABASE shop")).containsExactly("DROP DATABASE `store`");

        apply(filter, "CREATE TABLE store.own (a INT)");
        tables.add(name("store.own"));
        assertThatThrownBy(() -> apply(filter, "DROP DATABASE shop")).hasMessageContaining("share its target");
    }

    @ParameterizedTest
    @CsvSource({
        "ON DELETE CASCADE, , , false",
        "ON DELETE CASCADE, delete, , true",
        "ON DELETE CASCADE, , delete, true",
        "ON DELETE CASCADE, delete, delete, false",
        "ON DELETE SET NULL, , delete, false",
        "ON DELETE SET NULL, , update, true",
        "MATCH FULL ON DELETE NO ACTION ON UPDATE CASCADE, update, , true",
        "ON DELETE RESTRICT, all dml, , false",
        "ON DELETE CASCADE, , all dml, false"
    })
    void aCascadeNeedsBothItsTablesFilteredAlike(String rules, String ofParent, String ofChild, boolean stops) {
        Filter filter = filter().ignoreEvents("shop.parent", ofParent == null ? "create index" : ofParent)
                .ignoreEvents("shop.child", ofChild == null ? "create index" : ofChild)
                .build();
        if (stops) {
            assertThatThrownBy(() -> apply(filter, CASCADE + rules)).hasMessageContaining("cascades from shop.parent");
        } else {
            assertThat(statements(filter, CASCADE + rules)).hasSize(1);
        }
    }

    @Test
    void aCascadeFromOutsidePassesIfItIsLoggedOrAccepted() {
        Filters child = filter().doTable("shop.child");
        String text = CASCADE + "ON UPDATE SET NULL";
        assertThatThrownBy(() -> apply(child.build(), text)).hasMessageContaining("cascades from shop.parent");
        assertThat(statements(new Filter(child.settings(), new MySqlDialect(), false), text))
                .containsExactly(text);

        hidesCascades = false;
        assertThat(statements(child.build(), text)).containsExactly(text);
    }

    @Test
    void aParentLeavesTheFilterOnlyWithTheChildrenThatItsCascadesReach() {
        Filter filter = filter().doDatabase("shop").build();
        keys.add(new ForeignKey(
                name("shop.child"),
                "k",
                name("shop.parent"),
                Map.of(),
                ForeignKey.Action.CASCADE,
                ForeignKey.Action.NONE));

        assertThatThrownBy(() -> apply(filter, "RENAME TABLE parent TO attic.parent"))
                .hasMessageContaining("shop.child with a foreign key that cascades from attic.parent");
        assertThat(statements(filter, "RENAME TABLE parent TO attic.parent, child TO attic.child"))
                .hasSize(1);
    }
}
