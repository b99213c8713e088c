package io.drainer.app.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.toml.ConfigurationException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.tidb.adopt.GoDrainerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files and variables as the Go drainer's users have them. */
class GoDrainerFileTest {
    private static final String EVERY_KEY = """
            addr = "127.0.0.1:8249"
            advertise-addr = ""
            node-id = ""
            detect-interval = 10
            pd-urls = "http://pd.invalid:2379"
            initial-commit-ts = -1
            compressor = ""
            synced-check-time = 5
            log-file = ""
            log-level = "info"
            [security]
            ssl-ca = ""
            ssl-cert = ""
            ssl-key = ""
            cert-allowed-cn = []
            [syncer]
            db-type = "mysql"
            worker-count = 16
            txn-batch = 20
            safe-mode = false
            sync-ddl = true
            ignore-schemas = "INFORMATION_SCHEMA,PERFORMANCE_SCHEMA,mysql"
            enable-dispatch = true
            disable-dispatch = false
            enable-detect = true
            disable-detect = false
            loopback-control = false
            channel-id = 1
            load-schema-snapshot = true
            sql-mode = "STRICT_TRANS_TABLES"
            ignore-txn-commit-ts = []
            case-sensitive = false
            replicate-do-db = []
            [syncer.relay]
            log-dir = "relay"
            max-file-size = 10485760
            [syncer.to]
            host = "down.invalid"
            port = 3306
            user = "root"
            password = ""
            encrypted_password = ""
            sync-mode = 1
            merge = true
            read-timeout = "1m"
            oracle-service-name = ""
            oracle-connect-string = ""
            zookeeper-addrs = ""
            dir = "out"
            retention-time = 7
            kafka-addrs = "kafka.invalid:9092"
            kafka-version = "0.8.2.0"
            kafka-max-messages = 1024
            kafka-max-message-size = 1073741824
            kafka-client-id = "tidb_binlog"
            topic-name = "t"
            [syncer.to.checkpoint]
            schema = ""
            type = ""
            table = ""
            host = ""
            port = 0
            user = ""
            password = ""
            encrypted_password = ""
            """;

    @TempDir
    Path folder;

    @Test
    void acceptsEveryKeyAndNamesThoseWithNoEffect() throws IOException {
        assertThat(String.join("\n", read(EVERY_KEY, Map.of()).findings().notices()))
                .contains(
                        "txn-batch",
                        "disable-detect",
                        "channel-id",
                        "load-schema-snapshot",
                        "log-dir",
                        "merge",
                        "read-timeout",
                        "topic-name")
                .doesNotContain("pd-urls", "safe-mode", "sync-mode", "worker-count", "dispatch");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            syncer.db-type = 'oracle'                | oracle
            syncer.to.oracle-service-name = 'x'      | Oracle
            syncer.to.checkpoint.type = 'oracle'     | oracle
            syncer.to.checkpoint.oracle-connect-string = 'x' | Oracle
            syncer.to.zookeeper-addrs = 'zk.invalid' | ZooKeeper
            syncer.loopback-control = true           | loopback control
            """)
    void refusesByName(String line, String name) {
        assertThatThrownBy(() -> read(line, Map.of()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(name);
    }

    @Test
    void everyFlagSetsAKeyThatIsKnown() {
        Map<String, String> variables = new HashMap<>(
                Map.of("MYSQL_HOST", "down.invalid", "MYSQL_PORT", "4000", "MYSQL_USER", "u", "MYSQL_PSWD", "p"));
        OldFlag.ALL.forEach(flag -> variables.put(flag.variable(), flag.isSwitch() ? "F" : "1"));
        Map.of(
                        "ADDR",
                        "127.0.0.1:1",
                        "ADVERTISE_ADDR",
                        "",
                        "PD_URLS",
                        "http://pd.invalid:1",
                        "COMPRESSOR",
                        "gzip",
                        "L",
                        "warn",
                        "DEST_DB_TYPE",
                        "tidb",
                        "SAFE_MODE",
                        "1")
                .forEach((name, value) -> variables.put("BINLOG_SERVER_" + name, value));

        Configuration read = Configuration.read(Overrides.NO_FILE, variables);

        assertThat(read.nodeId()).hasToString("1");
        assertThat(read.safeMode()).isTrue();
        assertThat(read.filter().settings().syncDdl()).isFalse();
        assertThat(read.logLevel()).isEqualTo(org.slf4j.event.Level.WARN);
        assertThat(read.checkpoint().goDrainer().downstream())
                .contains(new Endpoint("down.invalid", 4000, "u", new Secret("p"), TlsSettings.NONE));
        assertThat(read.findings().notices()).anyMatch(notice -> notice.contains("-metrics-addr"));
    }

    @Test
    void variablesOfFlagsWinOverTheFileAndThoseOfTheDownstreamDoNot() throws IOException {
        Configuration read = read(EVERY_KEY, Map.of("BINLOG_SERVER_SAFE_MODE", "true", "MYSQL_HOST", "other.invalid"));

        assertThat(read.safeMode()).isTrue();
        assertThat(read.checkpoint().goDrainer().downstream().orElseThrow().host())
                .isEqualTo("down.invalid");
        assertThatThrownBy(() -> read(EVERY_KEY, Map.of("BINLOG_SERVER_L", "loud")))
                .hasMessageContaining("log-level (from -L or BINLOG_SERVER_L)");
    }

    @Test
    void remembersADefaultNodeIdForEachDrainerOfADataDir() throws IOException {
        String id = HostName.get() + ":8301";
        DefaultNodeId first =
                read("addr = '127.0.0.1:8301'", Map.of()).defaultNodeId().orElseThrow();
        assertThat(first.id()).hasToString(id);
        assertThat(folder.resolve("data")).doesNotExist();
        first.remember();

        assertThat(read("addr = '127.0.0.1:8302'", Map.of()).nodeId()).hasToString(id);
        Path neighbour = Files.copy(folder.resolve("drainer.toml"), folder.resolve("other.toml"));
        assertThat(Configuration.read(neighbour, Map.of()).nodeId()).hasToString(HostName.get() + ":8302");

        Files.writeString(folder.resolve("data/node-id.8301"), "former-host:8301\n");
        assertThat(read("addr = '127.0.0.1:8301'", Map.of()).nodeId()).hasToString("former-host:8301");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            schema = '`my-cp`'                                  | downstream my-cp.checkpoint                                   | false
            type = 'mysql', table = 't'                         | downstream tidb_binlog.t                                      | true
            type = 'tidb', host = 'cp.invalid', schema = 's'    | host s.checkpoint                                             | false
            host = 'cp.invalid', table = 't'                    | downstream tidb_binlog.checkpoint, host tidb_binlog.t         | false
            """)
    void looksWhereTheGoDrainerWrote(String keys, String expected, boolean typeWithoutHost) throws IOException {
        GoDrainerSettings settings = read("syncer.to.checkpoint = {%s}".formatted(keys), Map.of())
                .checkpoint()
                .goDrainer();

        assertThat(settings.tables().stream()
                        .map(table -> (table.inDownstream() ? "downstream " : "host ") + table.name())
                        .collect(joining(", ")))
                .isEqualTo(expected);
        assertThat(settings.typeWithoutHost()).isEqualTo(typeWithoutHost);
    }

    private Configuration read(String text, Map<String, String> variables) throws IOException {
        String whole = "data-dir = '%s'\n%s\n".formatted(folder.resolve("data"), text);
        return Configuration.read(Files.writeString(folder.resolve("drainer.toml"), whole), variables);
    }
}
