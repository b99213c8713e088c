package io.drainer.mysql.server.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.CaseRule;
import java.util.List;
import org.junit.jupiter.api.Test;

class GrantsTest {
    private static Grants grants(boolean wildcards, String... lines) {
        return new Grants("we@home@10.%", List.of(lines), wildcards, CaseRule.SENSITIVE);
    }

    private static TableName table(String schema, String table) {
        return new TableName(schema, table);
    }

    @Test
    void readsEveryLevelAndQuoting() {
        Grants grants = grants(
                true,
                "GRANT RELOAD, REPLICATION SLAVE ON *.* TO `we`@`%`",
                "GRANT BACKUP_ADMIN,CONNECTION_ADMIN ON *.* TO `we`@`%`",
                "GRANT ALL PRIVILEGES ON `odd``. ON x`.* TO `we`@`%` WITH GRANT OPTION",
                "GRANT SELECT ON \"ansi\".\"t\" TO \"we\"@\"%\"",
                "GRANT Select,Insert ON bare.* TO 'we'@'%'",
                "GRANT SELECT (`a`, `b) ON`), UPDATE, INSERT(a) ON `shop`.`t` TO `we`@`%`",
                "GRANT EXECUTE ON PROCEDURE `shop`.`t` TO `we`@`%`");

        assertThat(grants.account()).isEqualTo("`we@home`@`10.%`");
        assertThat(grants.hasGlobal("REPLICATION SLAVE")).isTrue();
        assertThat(grants.hasGlobal("CONNECTION_ADMIN")).isTrue();
        assertThat(grants.hasGlobal("SELECT")).isFalse();
        assertThat(grants.has("DROP", table("odd`. ON x", "t"))).isTrue();
        assertThat(grants.has("SELECT", table("ansi", "t"))).isTrue();
        assertThat(grants.has("SELECT", table("ansi", ""))).isFalse();
        assertThat(grants.has("INSERT", table("bare", ""))).isTrue();
        assertThat(grants.lacking(List.of("SELECT", "UPDATE", "INSERT", "EXECUTE"), table("shop", "t")))
                .containsExactly("SELECT", "INSERT", "EXECUTE");
        assertThat(grants.hasRoles()).isFalse();
    }

    @Test
    void databasesArePatternsUnlessRevokesMayBePartial() {
        String line = "GRANT SELECT ON `s\\_h_p%`.* TO `we`@`%`";
        assertThat(grants(true, line).has("SELECT", table("s_hop$1", "t"))).isTrue();
        assertThat(grants(true, line).has("SELECT", table("sxhop", "t"))).isFalse();
        assertThat(grants(true, line).has("SELECT", table("S_HOP", "t"))).isFalse();
        assertThat(grants(false, line).has("SELECT", table("s_hop", "t"))).isFalse();
    }

    @Test
    void aPartialRevokeTakesAwayOnlyTheGlobalGrant() {
        Grants grants = grants(
                false,
                "GRANT SELECT, INSERT ON *.* TO `we`@`%`",
                "REVOKE INSERT ON `shop`.* FROM `we`@`%`",
                "GRANT INSERT ON `shop`.`open` TO `we`@`%`");

        assertThat(grants.lacking(List.of("SELECT", "INSERT"), table("shop", "t")))
                .containsExactly("INSERT");
        assertThat(grants.has("INSERT", table("shop", "open"))).isTrue();
        assertThat(grants.has("INSERT", table("other", "t"))).isTrue();
    }
}
