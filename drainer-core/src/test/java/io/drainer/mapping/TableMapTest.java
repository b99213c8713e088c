package io.drainer.mapping;

import static io.drainer.mapping.Filters.filter;
import static io.drainer.mapping.Filters.name;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.table.CaseRule;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableMapTest {
    private final TableMap map = filter().ignoreTable("shop_1.cache")
            .ignoreSchema("test")
            .route("shop_*", "Shop")
            .build()
            .map(
                    List.of(name("shop_2.Orders"), name("shop_1.cache"), name("shop_1.orders"), name("crm.people")),
                    CaseRule.IGNORED::fold);

    @Test
    void sourcesShareATargetIfTheDownstreamTakesTheirNamesForOne() {
        assertThat(map.targets()).containsExactly(name("shop.orders"), name("crm.people"));
        assertThat(map.sourcesOf(name("Shop.ORDERS"))).containsExactly(name("shop_2.Orders"), name("shop_1.orders"));
    }

    @Test
    void aTableOutsideTheFilterIsListedButIsNoSource() {
        assertThat(map.listed()).contains(name("shop_1.cache"));
        assertThat(map.sources()).doesNotContain(name("shop_1.cache"));
        assertThat(map.sourcesOf(map.targetOf(name("shop_1.cache")))).isEmpty();
    }

    @Test
    void aDatabaseHasATargetEvenWithoutTables() {
        assertThat(map.databases(List.of("shop_1", "shop_3", "test")).asMap())
                .isEqualTo(Map.of(name("shop"), List.of("shop_1", "shop_3")));
    }
}
