package io.drainer.app.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.base.Splitter;
import io.drainer.app.product.MySqlDownstreamFactory;
import io.drainer.app.product.MySqlUpstreamFactory;
import io.drainer.app.toml.ConfigurationException;
import io.drainer.app.toml.Parsers;
import io.drainer.app.toml.Secrets;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mapping.rules.FilterSettings.EventRule;
import io.drainer.mapping.rules.FilterSettings.MigrateRule;
import io.drainer.mapping.rules.FilterSettings.TablePattern;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.binlog.MySqlSourceSettings.Start;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.spi.check.CheckName;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.Level;

class ConfigurationTest {
    static final String MINIMAL = """
            node-id = "orders"
            [source]
            host = "up.invalid"

            [syncer.to]
            host = "down.invalid"
            """;

    @TempDir
    Path folder;

    @Test
    void hasDefaults() throws IOException {
        Configuration read = read(MINIMAL);
        assertThat(read.dataDirectory()).isEqualTo(Path.of("data.drainer").toAbsolutePath());
        assertThat(read.ignoredChecks()).isEmpty();
        assertThat(source(read))
                .isEqualTo(new MySqlSourceSettings(endpoint("up.invalid", 3306, "root", ""), new Start.FirstCopy()));
        assertThat(read.filter().settings()).isEqualTo(FilterSettings.EVERYTHING);
        assertThat(read.downstream())
                .isEqualTo(new MySqlDownstreamFactory(
                        true, endpoint("down.invalid", 3306, "root", ""), Map.of(), false, Map.of()));
        assertThat(read.safeMode()).isFalse();
        assertThat(read.partialColumns()).isFalse();

        assertThat(read.relayMaxBytes()).isEqualTo(10L << 30);
        assertThat(read.checkpoint().type()).isEqualTo("mysql");
        assertThat(read.logLevel()).isEqualTo(Level.INFO);
        assertThat(read.logFile()).isEmpty();
        assertThat(read.findings().notices()).isEmpty();
    }

    @Test
    void readsEveryKey() throws IOException {
        Configuration read = read("""
                node-id = 6782769820199954307
                data-dir = "state"
                plugin-dir = "plugins"
                addr = "127.0.0.1:8249"
                ignore-checks = ["triggers", "keys"]
                log-level = "WARN"
                log-file = "drainer.log"
                [source]
                type = "mysql"
                host = "[::1]"
                port = "3307"
                user = "reader"
                password = "${PASSWORD}"
                start = "binlog.000012:4"
                [syncer]
                db-type = "tidb"
                safe-mode = "true"
                worker-count = 16
                loopback-control = false
                sync-ddl = false
                case-sensitive = true
                replicate-do-db = ["shop"]
                ignore-schemas = "x, y"
                replicate-do-table = [{ db-name = "a", tbl-name = "~^t" }]
                [[syncer.ignore-table]]
                db-name = "shop"
                tbl-name = "log"
                [[syncer.table-migrate-rule]]
                source = { schema = "shop" }
                target = { schema = "copy" }
                binlog-filter-rule = ["keep"]
                [syncer.binlog-filter-rule.keep]
                ignore-event = ["delete"]
                ignore-sql = ["^DROP"]
                [syncer.relay]
                max-size = "2 GB"
                [syncer.to]
                host = "down.invalid"
                port = 4000
                user = "writer"
                encrypted_password = "MDEyMzQ1Njc4OWFiY2RlZkBCxzKas6OXb/0O"
                sync-mode = 2
                params = { lock_wait_timeout = 5 }
                [syncer.to.checkpoint]
                type = "tidb"
                """);
        assertThat(read.nodeId().value()).isEqualTo("6782769820199954307");
        assertThat(read.dataDirectory()).isEqualTo(Path.of("state").toAbsolutePath());
        assertThat(read.ignoredChecks()).containsExactly(CheckName.TRIGGERS, CheckName.KEYS);
        assertThat(read.logLevel()).isEqualTo(Level.WARN);
        assertThat(read.logFile()).contains(Path.of("drainer.log").toAbsolutePath());
        assertThat(source(read).endpoint()).isEqualTo(endpoint("::1", 3307, "reader", "hunter2!"));
        assertThat(source(read).start()).isEqualTo(new Start.At(new BinlogOffset("binlog.000012", 4)));
        assertThat(read.filter().settings())
                .isEqualTo(new FilterSettings(
                        List.of("shop"),
                        List.of(new TablePattern("a", "~^t")),
                        List.of("x", "y"),
                        List.of(new TablePattern("shop", "log")),
                        List.of(new MigrateRule(
                                new TablePattern("shop", ""),
                                new TablePattern("copy", ""),
                                List.of(new EventRule(List.of("delete"), List.of("^DROP"))))),
                        true,
                        false));
        assertThat(read.downstream())
                .isEqualTo(new MySqlDownstreamFactory(
                        false,
                        endpoint("down.invalid", 4000, "writer", "sécret pw"),
                        Map.of("lock_wait_timeout", "5"),
                        true,
                        Map.of()));
        assertThat(read.safeMode()).isTrue();
        assertThat(read.partialColumns()).isTrue();

        assertThat(read.relayMaxBytes()).isEqualTo(2_000_000_000L);
        assertThat(read.checkpoint().type()).isEqualTo("mysql");
        assertThat(read.findings().notices())
                .singleElement()
                .asString()
                .contains("worker-count: is ignored, because a TiDB");
        assertThat(read.toString()).doesNotContain("hunter2", "sécret");
        assertThat(read.findings().secrets().mask("a hunter2! b sécret pw")).isEqualTo("a *** b ***");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsWindowsFiles(String charset) throws IOException {
        String text = Character.toString(0xFEFF) + (MINIMAL + "password = 'pä'\n").replace("\n", "\r\n");
        Path file = Files.write(folder.resolve("windows.toml"), text.getBytes(Charset.forName(charset)));
        assertThat(Configuration.read(file, Map.of())
                        .downstream()
                        .server()
                        .orElseThrow()
                        .password()
                        .reveal())
                .isEqualTo("pä");
    }

    @Test
    void toleratesLatin1InACommentButNotInAValue() throws IOException {
        Path file = Files.writeString(folder.resolve("latin1.toml"), "# für München\n" + MINIMAL, ISO_8859_1);
        assertThat(Configuration.read(file, Map.of()).nodeId())
                .isEqualTo(read(MINIMAL).nodeId());

        Files.writeString(file, MINIMAL + "password = 'pä'\n", ISO_8859_1);
        assertThatThrownBy(() -> Configuration.read(file, Map.of()))
                .hasMessageContaining("password: holds bytes that are not UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"", "'", "\"\"\"", "'''"})
    void readsAPastedGtidSet(String quote) throws IOException {
        String set = "3E11FA47-71CA-11E1-9E33-C80AA9429562:1-23,\n4e11fa47-71ca-11e1-9e33-c80aa9429562:7";
        assertThat(source(read(MINIMAL.replace("[source]", "[source]\nstart = " + quote + set + quote)))
                        .start())
                .isEqualTo(new Start.At(GtidSet.parse(set)));
    }

    @Test
    void readsANumericPassword() throws IOException {
        assertThat(read(MINIMAL + "password = 123456")
                        .downstream()
                        .server()
                        .orElseThrow()
                        .password()
                        .reveal())
                .isEqualTo("123456");
    }

    @ParameterizedTest
    @CsvSource({"10GiB,10737418240", "10 GB,10000000000", "1.5m,1572864", "4096,4096"})
    void readsSizes(String text, long bytes) {
        assertThat(Parsers.size(text)).isEqualTo(bytes);
    }

    @Test
    void reportsEveryProblemInOneRound() {
        ConfigurationException refusal = refusal("""
                node_id = "orders"
                [source]
                host = "root:hunter2@db"
                port = 70000
                password = "${UNSET}"
                start = "yesterday"
                [syncer]
                loopback-control = true
                replicate-do-db = ["~(", "~["]
                relay.max-size = "lots"
                [syncer.to]
                pasword = "hunter2"
                safe-mode = true
                zookeeper-addrs = "zk"
                security.ssl-ca = "absent.pem"
                checkpoint.user = "other"
                """);
        assertThat(places(refusal))
                .containsExactlyInAnyOrder(
                        "node-id",
                        "node_id",
                        "source.host",
                        "source.port",
                        "source.password",
                        "source.start",
                        "syncer.loopback-control",
                        "syncer.replicate-do-db",
                        "syncer.replicate-do-db",
                        "syncer.relay.max-size",
                        "syncer.to.host",
                        "syncer.to.pasword",
                        "syncer.to.safe-mode",
                        "syncer.to.zookeeper-addrs",
                        "syncer.to.security.ssl-ca",
                        "syncer.to.checkpoint.host");
        assertThat(refusal.getMessage())
                .contains("drainer.toml: ", "write node-id", "write password", "move it under [syncer]", "UNSET")
                .contains("\"earliest\"", "absent.pem does not exist")
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "password = hunter2", "password = \"hunter2", "password = \"hunter2\\q\"", "password: hunter2",
                "password = \"a\"hunter2\"", "password = “hunter2”", "password = 0123", "host = \"hunter2\"",
                "[source]"
            })
    void namesTheLineOfASyntaxErrorWithoutQuotingIt(String line) {
        assertThat(refusal(MINIMAL + line + "\n\n# more\nuser = 'u'\n").getMessage())
                .contains("line 7:")
                .doesNotContain("hunter2");
    }

    @Test
    void namesTheFenceOfAFileCopiedFromMarkdown() {
        assertThat(refusal("```toml\n" + MINIMAL + "```\n")).hasMessageContainingAll("line 1:", "remove the lines");
    }

    @Test
    void refusesAHugeOrDeepFile() {
        assertThat(refusal("#".repeat((4 << 20) + 1))).hasMessageContaining("larger than 4 MiB");
        assertThat(refusal("a = " + "[".repeat(100_000))).hasMessageContaining("not valid TOML");
    }

    @Test
    void needsNoUpstreamVariablesOrFilesToReadWithoutIt() throws IOException {
        Path file = write(MINIMAL.replace("\"up.invalid\"", "'${HOST}'\nsecurity.ssl-ca = 'absent.pem'"));
        assertThatCode(() -> Configuration.readWithoutUpstream(file, Map.of())).doesNotThrowAnyException();
        assertThatThrownBy(() -> Configuration.read(file, Map.of())).hasMessageContainingAll("HOST", "absent.pem");
    }

    @Test
    void masksAWeakPasswordOnlyWhereItIsOne() {
        Secrets secrets = new Secrets();
        List.of("", "1", "replicator", "password").forEach(secrets::hide);
        secrets.show("replicator");
        String denial = "error 1045: user 'replicator'@'10.0.0.1' (using password: YES)";
        assertThat(secrets.mask(denial)).isEqualTo(denial);
        assertThat(secrets.mask("//u:replicator@h?password=1")).isEqualTo("//u:***@h?password=***");
    }

    /** The key that each line of the message names, after the file. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            utf8mb4_0900_ai_ci = "latin1_bin"          | would change the character set
            uca1400_ai_ci = "utf8mb4_0900_ai_ci"       | two collations in full
            utf8mb4_0900_ai_ci = "utf8mb4_bin; DROP x" | two collations in full
            """)
    void aStandInIsACollationOfTheSameCharacterSet(String line, String words) {
        assertThat(refusal(MINIMAL + "[syncer.collations]\n" + line)).hasMessageContaining(words);
    }

    static List<String> places(Throwable refusal) {
        return refusal.getMessage()
                .lines()
                .map(line -> Splitter.on(": ").splitToList(line).get(1))
                .toList();
    }

    private ConfigurationException refusal(String text) {
        return catchThrowableOfType(ConfigurationException.class, () -> read(text));
    }

    private Configuration read(String text) throws IOException {
        return Configuration.read(write(text), Map.of("PASSWORD", "hunter2!"));
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("drainer.toml"), text);
    }

    private static MySqlSourceSettings source(Configuration read) {
        return ((MySqlUpstreamFactory) read.upstream().orElseThrow()).settings();
    }

    private static Endpoint endpoint(String host, int port, String user, String password) {
        return new Endpoint(host, port, user, new Secret(password), TlsSettings.NONE);
    }
}
