package io.drainer.mysql.checks.facts;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.SharedServers;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mysql.checks.binlog.BinlogChecks;
import io.drainer.mysql.checks.binlog.OmissionChecks;
import io.drainer.mysql.checks.binlog.RetentionCheck;
import io.drainer.mysql.checks.server.ServerChecks;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.server.Session;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Verdict;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks of the servers that we cannot run. Each is a real MySQL that is given the variables of the other. */
class OtherServersIT {
    private static final String TIDB =
            "tidb_super_read_only=OFF tidb_restricted_read_only=OFF max_allowed_packet=67108864 ";

    private static Session session;

    @BeforeAll
    static void connect() {
        session = Session.open("server", SharedServers.upstream().endpoint());
    }

    @AfterAll
    static void disconnect() {
        session.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            basedir=/rdsdbbin/mysql-8.0.39/                 | DB parameter group         | automated backups
            basedir=/rdsdbbin/oscar/ aurora_version=3.05.2  | DB cluster parameter group | binlog_format = ROW
            cloudsql_iam_authentication=OFF                 | database flags             | point-in-time recovery
            aad_auth_only=OFF                               | server parameters          | Flexible Server
            """)
    void noFixTakesWhatAProviderWithholds(String marks, String settings, String forBinlog) {
        CheckedServer hosted = server(marks
                + " binlog_format=MIXED binlog_row_image=MINIMAL gtid_mode=OFF max_allowed_packet=1024"
                + " super_read_only=ON");
        BinlogChecks binlog = new BinlogChecks(hosted);

        assertThat(binlog.enabled().fix()).contains(forBinlog).doesNotContain("skip-log-bin");
        assertThat(Fixes.on(hosted, Fixes.pastSwitch(hosted, "innodb_strict_mode", "SESSION_VARIABLES_ADMIN")))
                .isEqualTo("on the server, set innodb_strict_mode = OFF in its " + settings);
        assertThat(List.of(
                        binlog.format(),
                        binlog.rowImage(RowFormat.SELF_CONTAINED),
                        binlog.rowMetadata(),
                        binlog.gtidMode(null),
                        new BinlogChecks(server(marks + " gtid_mode=ON_PERMISSIVE")).gtidMode(null),
                        ServerChecks.packetSize(server("max_allowed_packet=2048"), hosted),
                        ServerChecks.writableConnection(hosted),
                        ServerChecks.writableConnection(server(marks + " innodb_read_only=ON"))))
                .allSatisfy(verdict -> assertThat(verdict.fix())
                        .contains(settings)
                        .doesNotContain("PERSIST", "GLOBAL", "option file"));
    }

    @Test
    void aServerOfUnknownHostingGetsBothWays() {
        assertThat(new BinlogChecks(server("binlog_format=MIXED")).format().fix())
                .startsWith("SET PERSIST binlog_format = ROW; --")
                .contains("on a hosted server");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            binlog_expire_logs_seconds=0                                 | PASS | do not expire
            binlog_expire_logs_seconds=0 aad_auth_only=OFF               | WARN | = 604800 in its server parameters
            binlog_expire_logs_seconds=604800 azure_server_name=shop     | PASS | 168 hours
            binlog_expire_logs_seconds=0 cloudsql_iam_authentication=ON  | PASS | point-in-time recovery
            binlog_expire_logs_seconds=60 cloudsql_iam_authentication=ON | WARN | = 604800 in its database flags
            binlog_expire_logs_seconds=2592000 aurora_version=3.05.2     | WARN | mysql.rds_configuration
            """)
    void retentionFollowsTheProvider(String variables, Verdict.Level level, String words) {
        Verdict verdict = new RetentionCheck(server(variables)).judge();

        assertThat(verdict.level()).isEqualTo(level);
        assertThat(verdict.message() + verdict.fix()).contains(words);
    }

    @Test
    void aMemberOfGaleraMustLogWhatTheOthersWrite() {
        Filter all = new Filter(FilterSettings.EVERYTHING, new MySqlDialect());
        Function<String, Verdict> judge =
                variables -> new OmissionChecks(server(variables), all, () -> Inventory.NOTHING).replicaUpdates();

        assertThat(judge.apply("wsrep_on=ON log_slave_updates=OFF").failed()).isTrue();
        assertThat(judge.apply("wsrep_on=ON log_slave_updates=ON").failed()).isFalse();
        assertThat(judge.apply("wsrep_on=OFF log_slave_updates=OFF").failed()).isFalse();
    }

    @Test
    void aServerWithoutAnIdSendsNoBinlog() {
        assertThat(new BinlogChecks(server("log_bin=ON server_id=0")).enabled().fix())
                .startsWith("SET PERSIST server_id = 1;");
    }

    @Test
    void tidbIsReadOnlyByItsOwnSwitchesAlone() {
        assertThat(server(TIDB + "super_read_only=ON").isReadOnly()).isFalse();
        assertThat(server(TIDB + "tidb_restricted_read_only=ON").isReadOnly()).isTrue();
        assertThat(ServerChecks.writableConnection(server(TIDB + "tidb_super_read_only=ON"))
                        .fix())
                .startsWith("GRANT RESTRICTED_REPLICA_WRITER_ADMIN ON *.* TO");
    }

    @Test
    void tidbLimitsARowBelowItsPacket() {
        CheckedServer upstream = server("max_allowed_packet=67108864");
        String tidb = TIDB + "tidb_config={\"performance\":{\"txn-entry-size-limit\":6291456}}";

        Verdict old = ServerChecks.packetSize(upstream, server(tidb));
        assertThat(old.message()).contains("no row of more than 6291456 bytes");
        assertThat(old.fix()).contains("performance.txn-entry-size-limit = 67108864");
        assertThat(ServerChecks.packetSize(upstream, server(tidb + " tidb_txn_entry_size_limit=0"))
                        .fix())
                .startsWith("SET GLOBAL tidb_txn_entry_size_limit = 67108864;");
        assertThat(ServerChecks.packetSize(upstream, server(tidb + " tidb_txn_entry_size_limit=67108864"))
                        .level())
                .isEqualTo(Verdict.Level.PASS);
    }

    /** Of two values for a variable, the later counts. */
    private static CheckedServer server(String assignments) {
        Map<String, String> variables = new HashMap<>();
        for (String assignment : assignments.split(" ", -1)) {
            String[] parts = assignment.split("=", 2);
            variables.put(parts[0], parts[1]);
        }
        return new CheckedServer("server", session, variables);
    }
}
