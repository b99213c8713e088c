package io.drainer.mysql.server.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.server.Flavour;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrantsTest {
    private static Grants grants(boolean wildcards, String... lines) {
        return new Grants("we@home@10.%", List.of(lines), wildcards, Flavour.of("8.4.2"), CaseRule.SENSITIVE);
    }

    private static Grants ofTidb(String... lines) {
        return new Grants(
                "we@%", List.of(lines), /* wildcards= */ true, Flavour.of("8.0.11-TiDB-v7.5.0"), CaseRule.of(true));
    }

    private static Grants of(String version, String... lines) {
        return new Grants("we@%", List.of(lines), /* wildcards= */ true, Flavour.of(version), CaseRule.SENSITIVE);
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
    void readsWhatHostedServersPrint() {
        Grants grants = grants(
                false,
                "GRANT SELECT, REPLICATION SLAVE, LOAD FROM S3, SELECT INTO S3, INVOKE LAMBDA ON *.* TO 'we'@'10.%' WITH GRANT OPTION",
                "GRANT APPLICATION_PASSWORD_ADMIN,ROLE_ADMIN,SET_USER_ID ON *.* TO `we`@`%`",
                "REVOKE SELECT, LOAD FROM S3 ON `sys`.* FROM `we`@`%`",
                "GRANT EXECUTE ON PROCEDURE `mysql`.`rds_show_configuration` TO `we`@`%`",
                "GRANT PROXY ON ``@`` TO `we`@`%` WITH GRANT OPTION",
                "GRANT `AWS_LOAD_S3_ACCESS`@`%`,`rds_superuser_role`@`%`,`DROP ON a.b TO c`@`%` TO `we`@`%`");

        assertThat(List.of("SELECT", "REPLICATION SLAVE", "LOAD FROM S3", "SET_USER_ID"))
                .allMatch(grants::hasGlobal);
        assertThat(grants.hasGlobal("SUPER")).isFalse();
        assertThat(grants.partlyRevoked()).containsExactly("sys");
        assertThat(grants.has("EXECUTE", table("mysql", "rds_show_configuration")))
                .isFalse();
        assertThat(grants.has("DROP", table("a", "b"))).isFalse();
        assertThat(grants.hasRoles()).isTrue();
    }

    @Test
    void readsTheBareNamesOfTidb() {
        Grants grants = ofTidb(
                "GRANT SELECT,INSERT ON Old Shop.* TO 'we'@'10.0.%'",
                "GRANT CREATE VIEW ON v1.2.* TO 'we'@'10.0.%'",
                "GRANT UPDATE ON shop.order items TO 'we'@'10.0.%' WITH GRANT OPTION",
                "GRANT DELETE,SHOW VIEW ON `shop`.`quoted` TO 'we'@'10.0.%'",
                "GRANT SELECT(a, b c), INSERT(a) ON shop.t TO 'we'@'10.0.%'",
                "GRANT 'reader'@'%', 'writer'@'%' TO 'we'@'10.0.%'");

        assertThat(grants.has("INSERT", table("old shop", "t"))).isTrue();
        assertThat(grants.has("CREATE VIEW", table("v1.2", ""))).isTrue();
        assertThat(grants.has("UPDATE", table("Shop", "order items"))).isTrue();
        assertThat(grants.has("SHOW VIEW", table("shop", "quoted"))).isTrue();
        assertThat(grants.has("SELECT", table("shop", "t"))).isFalse();
        assertThat(grants.hasRoles()).isTrue();
    }

    @Test
    void mariaDbAddsUpOnePatternEachOfTheAccountItsRoleAndPublic() {
        Grants grants = of(
                "10.11.19-MariaDB",
                "GRANT `outer` TO `we`@`%`",
                "GRANT USAGE ON *.* TO `we`@`%` IDENTIFIED BY PASSWORD '*D821809F681A40A6' WITH MAX_QUERIES_PER_HOUR 9",
                "GRANT DELETE ON `%hop`.* TO `we`@`%`",
                "GRANT DROP ON `sh%`.* TO `we`@`%`",
                "GRANT `inner` TO `outer`",
                "GRANT INSERT ON `shop`.* TO `outer`",
                "GRANT UPDATE ON `sh%`.* TO `outer`",
                "GRANT BINLOG MONITOR ON *.* TO `inner`",
                "GRANT SELECT ON `shop`.* TO `inner`",
                "GRANT EVENT ON `s%`.* TO PUBLIC",
                "SET DEFAULT ROLE `outer` FOR `we`@`%`");
        List<String> privileges = List.of("DELETE", "DROP", "INSERT", "UPDATE", "SELECT", "EVENT");

        assertThat(grants.lacking(privileges, table("shop", "t"))).containsExactly("DROP", "UPDATE");
        assertThat(grants.lackingAtWorst(privileges, table("shop", "t"))).containsExactly("DROP", "UPDATE");
        assertThat(grants.may(Permission.SEE_BINLOG)).isTrue();
        assertThat(grants.may(Permission.SEE_SOURCES)).isFalse();
        assertThat(grants.grantingIn("DROP", "shop")).isEqualTo("GRANT DROP, DELETE ON `shop`.* TO `we`@`%`");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            5.7.20           | true  | true  | false | SELECT ON mysql.proc
            8.0.19           | true  | false | false | SELECT ON *.*
            8.4.2            | true  | false | false | SHOW_ROUTINE ON *.*
            10.6.18-MariaDB  | true  | false | false | SELECT ON mysql.proc
            10.11.19-MariaDB | false | false | false | SELECT ON mysql.proc
            11.8.3-MariaDB   | false | false | true  | SELECT ON mysql.proc
            """)
    void theSameGrantsMeanOtherThingsOnEachFlavour(
            String version, boolean writesReadOnly, boolean namesDefiners, boolean seesRoutines, String forRoutines) {
        Grants grants = of(version, "GRANT SUPER ON *.* TO 'we'@'%'", "GRANT ALL PRIVILEGES ON `shop`.* TO 'we'@'%'");

        assertThat(grants.may(Permission.WRITE_READ_ONLY)).isEqualTo(writesReadOnly);
        assertThat(grants.mayNameAnyDefiner()).isEqualTo(namesDefiners);
        assertThat(grants.seesRoutines("shop")).isEqualTo(seesRoutines);
        assertThat(grants.toShowRoutines()).isEqualTo("GRANT " + forRoutines + " TO `we`@`%`");
    }

    @Test
    void allDoesNotNameAPrivilege() {
        String all = "GRANT ALL PRIVILEGES ON *.* TO 'we'@'%' WITH GRANT OPTION";
        String writer = "RESTRICTED_REPLICA_WRITER_ADMIN";

        assertThat(ofTidb(all).names(writer)).isFalse();
        assertThat(ofTidb(all, "GRANT BACKUP_ADMIN," + writer + " ON *.* TO 'we'@'%'")
                        .names(writer))
                .isTrue();
    }

    @Test
    void tidbMayHeedAnyOfTheGrantsThatMatch() {
        Grants grants = ofTidb("GRANT SELECT,DROP ON Sho%.* TO 'we'@'%'", "GRANT SELECT,INSERT ON shop.* TO 'we'@'%'");

        List<String> privileges = List.of("SELECT", "INSERT", "DROP", "ALTER");
        assertThat(grants.lacking(privileges, table("shop", "t"))).containsExactly("ALTER");
        assertThat(grants.lackingAtWorst(privileges, table("shop", "t"))).containsExactly("INSERT", "DROP", "ALTER");
        assertThat(grants.has("DROP", table("show", "t"))).isTrue();
        assertThat(grants.grantingIn("INSERT, DROP", "shop"))
                .isEqualTo("GRANT INSERT, DROP ON `Sho%`.* TO `we`@`%`; GRANT INSERT, DROP ON `shop`.* TO `we`@`%`");
    }

    @Test
    void theGrantsOfRolesAddUp() {
        Grants grants = grants(
                true,
                "GRANT SELECT ON `sho%`.* TO `we`@`%`",
                "GRANT INSERT ON `shop`.* TO `we`@`%`",
                "GRANT `reader`@`%` TO `we`@`%`");

        assertThat(grants.lackingAtWorst(List.of("SELECT", "INSERT"), table("shop", "t")))
                .isEmpty();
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
