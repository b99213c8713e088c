package io.drainer.mapping;

import static io.drainer.mapping.Filters.filter;
import static io.drainer.mapping.Filters.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import io.drainer.state.Placement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest {
    private static final Row ROW = new Row(new Value.Signed(1));
    private static final RowChange INSERT = new RowChange.Insert(ROW);
    private static final RowChange DELETE = new RowChange.Delete(ROW);

    private final Filters.Recorder recorder = new Filters.Recorder();

    @ParameterizedTest
    @CsvSource({
        "SHOP.any, true",
        "shops.any, false",
        "shop.secret, false",
        "shop._secret_gho, false",
        "a$b.any, true",
        "crm.old_users_2, true",
        "crm.notes, false",
        "crm2.users, false",
        "blog.posts, true",
        "blog._posts_gho, true",
        "blog._posts_ghc, true",
        "blog._posts_20260101120000_del, true",
        "blog.__posts_new, true",
        "blog._posts_old, true",
        "blog._other_gho, false",
        "blog.posts_old, false"
    })
    void appliesDoRulesThenIgnoreRules(String table, boolean included) {
        Filter filter = filter().doDatabase("shop")
                .doDatabase("a$b")
                .doTable("~^crm.~users")
                .doTable("blog.posts")
                .ignoreSchema("crm2")
                .ignoreTable("shop.secret")
                .build();
        assertThat(filter.includes(name(table))).isEqualTo(included);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"mysql", "SYS", "information_schema", "performance_schema", "METRICS_SCHEMA", "tidb_binlog"})
    void keepsOutOfSystemSchemas(String schema) {
        assertThat(filter().doDatabase(schema).build().includes(new TableName(schema, "t")))
                .isFalse();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> filter().route("shop", schema).build())
                .withMessageContaining("system schema");
    }

    @ParameterizedTest
    @CsvSource({
        "shop.items, store.items",
        "SHOP.orders, sales.all_orders",
        "shop._orders_gho, sales._all_orders_gho",
        "shop.__orders_new, sales.__all_orders_new",
        "shop._items_del, store._items_del",
        "log_7.day1, logs.day1",
        "log_x.day1, log_x.day1",
        "log_7.day12, log_7.day12"
    })
    void prefersATableRouteToASchemaRoute(String from, String to) {
        Filter filter = filter().route("shop", "store")
                .route("shop.orders", "sales.all_orders")
                .route("log_[0-9]*.day?", "logs")
                .build();
        assertThat(filter.route(name(from))).isEqualTo(name(to));
    }

    @Test
    void routesCanBeCaseSensitive() {
        Filter filter = filter().route("shop", "store").caseSensitive().build();
        assertThat(filter.route(name("SHOP.t"))).isEqualTo(name("SHOP.t"));
    }

    @Test
    void keepsARoutedShadowNameWithinTheLimit() {
        Filter filter = filter().route("shop.t", "shop." + "x".repeat(64)).build();
        assertThat(filter.route(name("shop._t_gho")).table()).hasSize(64).endsWith("_gho");
    }

    @ParameterizedTest
    @CsvSource({"_, 59, _gho", "_, 44, _20260101120000_del", "_, 61, _n", "___, 61, ''"})
    void aWorkingTableWhoseNameWasCutFollowsItsTable(String prefix, int kept, String suffix) {
        String table = "x".repeat(40) + "y".repeat(21);
        TableName working = new TableName("shop", prefix + table.substring(0, kept) + suffix);
        Filter routing = filter().doTable("shop." + table)
                .route("shop." + table, "store.t")
                .build();

        assertThat(routing.includes(working)).isTrue();
        assertThat(routing.route(working))
                .isEqualTo(name("store." + prefix + "t" + (suffix.isEmpty() ? "_new" : suffix)));
        assertThat(filter().ignoreTable("shop." + table).build().includes(working))
                .isFalse();
        assertThat(routing.includes(name("shop._xxx_gho"))).isFalse();
    }

    @Test
    void comparesTheSourcesOfATargetUnderTwoSetsOfRules() {
        List<TableName> upstream = List.of(name("shop.a"), name("shop.b"), name("shop.c"), name("shop.d"));
        Placement earlier = filter().route("shop.a", "shop.t")
                .ignoreEvents("shop.c", "update")
                .ignoreTable("shop.b")
                .build()
                .map(upstream, name -> name)
                .placement(Placement.UNKNOWN);

        FilterChange change = filter().route("shop.[ab]", "shop.t")
                .ignoreEvents("shop.d", "delete")
                .build()
                .map(upstream, name -> name)
                .changeSince(Placement.of(earlier.toFields()))
                .orElseThrow();

        assertThat(List.of(name("shop.t"), name("shop.c"), name("shop.d")))
                .filteredOn(change::outdates)
                .containsExactly(name("shop.t"), name("shop.c"));
        assertThat(change.replacesSources(name("shop.t"))).isFalse();
    }

    @Test
    void aTargetMayHoldTheRowsOfASourceThatIsGone() {
        List<TableName> upstream = List.of(name("shop.b"));
        Placement earlier = filter().route("shop.a", "shop.t")
                .ignoreEvents("shop.a", "drop table")
                .build()
                .map(upstream, name -> name)
                .placement(Placement.UNKNOWN);

        FilterChange change = filter().route("shop.b", "shop.t")
                .build()
                .map(upstream, name -> name)
                .changeSince(earlier)
                .orElseThrow();

        assertThat(change.mayHoldKeptRows(name("shop.t"))).isTrue();
        assertThat(change.mayHoldKeptRows(name("shop.b"))).isFalse();
    }

    @Test
    void explainsBadRules() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> filter().doDatabase("~a(").build())
                .withMessageContaining("replicate-do-db: \"a(\" is not a regular expression");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> filter().route("a*b", "c").build())
                .withMessageContaining("* may only stand last");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> filter().route("[z-a]", "c").build())
                .withMessageContaining("runs backwards");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> filter().ignoreEvents("a", "upsert").build())
                .withMessageContainingAll("\"upsert\" is not an event", "drop table partition");
    }

    @Test
    void listsDoRulesThatMatchNothing() {
        Filter filter = filter().doDatabase("shop")
                .doDatabase("shpo")
                .doTable("crm.users")
                .build();
        assertThat(filter.unmatchedDoRules(List.of(name("shop.t"), name("crm.notes"))))
                .containsExactly("replicate-do-db shpo", "replicate-do-table crm.users");
    }

    @Test
    void digestFollowsTheMeaning() {
        assertThat(filter().doDatabase("a")
                        .doDatabase("b")
                        .ignoreSchema("mysql")
                        .build()
                        .digest())
                .isEqualTo(filter().doDatabase("b").doDatabase("a").build().digest());
        assertThat(Stream.of(
                                filter(),
                                filter().withoutDdl(),
                                filter().doDatabase("a"),
                                filter().ignoreSchema("a"),
                                filter().doTable("a.bc"),
                                filter().doTable("ab.c"),
                                filter().route("a", "b"),
                                filter().route("a", "b").caseSensitive(),
                                filter().ignoreEvents("a", "delete"),
                                filter().ignoreSql("a", "delete"))
                        .map(each -> each.build().digest()))
                .doesNotHaveDuplicates();
    }

    @Test
    void routesAndFiltersRows() {
        EntryOutput stage = filter().doDatabase("shop")
                .route("shop.t", "store.u")
                .ignoreEvents("shop.t", "delete")
                .build()
                .wrap(recorder);
        Entry.Rows untouched = rows("shop.other", DELETE);
        Entry.Rows repeated = rows("shop.t", INSERT, DELETE);
        Stream.of(repeated, rows("shop.t", DELETE), rows("crm.t", INSERT), repeated)
                .forEach(stage::write);
        stage.write(untouched);

        assertThat(recorder.entries).containsExactly(rows("store.u", INSERT), rows("store.u", INSERT), untouched);
        assertThat(((Entry.Rows) recorder.entries.get(1)).table())
                .isSameAs(((Entry.Rows) recorder.entries.get(0)).table());
    }

    @Test
    void aRoutedLayoutFollowsItsTable() {
        EntryOutput stage = filter().route("shop", "store").build().wrap(recorder);
        stage.write(rows("shop.t", INSERT));
        stage.write(new Entry.Rows(new TableLayout(name("shop.t"), List.of()), false, List.of()));
        assertThat(((Entry.Rows) recorder.entries.get(1)).table().columns()).isEmpty();
    }

    @Test
    void passesBoundariesAndNamesTheTransactionOfAFault() {
        EntryOutput stage = filter().build().wrap(recorder);
        Entry.Begin begin = new Entry.Begin(new TransactionId(new CommitTimestamp(4242), 0, 0));
        stage.write(begin);
        long mark = stage.mark();
        stage.write(rows("shop.t", INSERT));
        stage.rewind(mark);

        assertThat(recorder.entries).containsExactly(begin);
        assertThatThrownBy(() -> stage.write(Filters.sql("DELETE FROM t")))
                .hasMessageContainingAll("STATEMENT_FORMAT", "position 4242");
    }

    private static Entry.Rows rows(String table, RowChange... changes) {
        Column column = new Column("id", ColumnType.INT, false, 0, 0, 0);
        return new Entry.Rows(new TableLayout(name(table), List.of(column)), true, List.of(changes));
    }
}
