package io.drainer.it.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** What a user meets first: flags, files, accounts and links. */
class FirstContactIT extends ReplicationTest {
    private static final String UPSTREAM_PASSWORD = "up-Secret#1";
    private static final String DOWNSTREAM_PASSWORD = "down-Secret#2";
    private static final String WRONG_PASSWORD = "wrong-Secret#3";

    /** A dead link takes ten seconds to show, so all that needs no more than a running node is done meanwhile. */
    @Test
    void nodesLogInKeepTheirSecretsShareAnUpstreamAndNoticeADeadLink() {
        String other = SharedServers.uniqueName("db");
        createAccount(upstream, UPSTREAM_PASSWORD);
        createAccount(downstream, DOWNSTREAM_PASSWORD);
        try (TcpProxy link = TcpProxy.plaintextTo(upstream);
                Drainer neighbour =
                        Drainer.of(folder.resolve("neighbour"), nodeId + "_neighbour", upstream, downstream)) {
            useAccounts(drainer).upstreamVia(link).set("log-level", "debug");
            useAccounts(neighbour).replicate(other).startFromNow();
            write(
                    "CREATE TABLE t (id INT PRIMARY KEY)",
                    "CREATE DATABASE " + other,
                    "CREATE TABLE " + other + ".t (id INT PRIMARY KEY)");
            DrainerProcess node = drainer.start("run");
            DrainerProcess second = neighbour.start("run");
            awaitCaughtUp(node);
            second.await("both dumps", () -> dumps().size() == 2);
            List<String> dumps = dumps();
            link.blackhole();

            Position head = Position.parse(upstream.gtidExecuted());
            write("INSERT INTO t VALUES (1)");
            Drainer.Result shown = drainer.run("checkpoint", "show").expectExit(0);
            assertThat(shown.stdout())
                    .contains(nodeId, upstream.value("SELECT @@server_uuid"), head.toString(), database + ".t");

            Drainer.Result refused;
            try (Drainer mistyped =
                    Drainer.of(folder.resolve("mistyped"), nodeId + "_mistyped", upstream, downstream)) {
                refused = useAccounts(mistyped)
                        .replicate(nodeId)
                        .startAt("latest")
                        .set("source.password", WRONG_PASSWORD)
                        .set("log-level", "debug")
                        .run("run")
                        .expectExit(3);
            }
            assertThat(refused.stderr()).contains("Access denied");
            assertThat(dumps())
                    .as("with one replica id, the second dump would have ended the first")
                    .containsAll(dumps);

            node.awaitLog("it sends no heartbeat");
            link.accept();
            awaitCaughtUp(node);
            assertThat(downstreamColumn("id", "t")).containsExactly("1");

            Drainer.Result status = drainer.run("status", "--json").expectExit(0);
            assertThat(status.stdout()).contains(nodeId + "_neighbour");
            Drainer.Result calm = second.terminate().expectExit(0);
            assertThat(calm.stderr()).doesNotContain("Waiting");
            assertThat(List.of(node.terminate().expectExit(0), calm, shown, refused, status)
                            .toString())
                    .doesNotContain(UPSTREAM_PASSWORD, DOWNSTREAM_PASSWORD, WRONG_PASSWORD);
        }
    }

    /** With the server's default plugin. Over a link without TLS, its first login needs the server's public key. */
    private void createAccount(MySqlServer server, String password) {
        server.execute(
                "CREATE USER %s IDENTIFIED BY '%s'".formatted(nodeId, password), "GRANT ALL ON *.* TO " + nodeId);
        assertThat(server.value("SELECT plugin FROM mysql.user WHERE user = ?", nodeId))
                .isEqualTo("caching_sha2_password");
    }

    private Drainer useAccounts(Drainer node) {
        return node.set("source.user", nodeId)
                .set("source.password", "${SOURCE_PASSWORD}")
                .environment("SOURCE_PASSWORD", UPSTREAM_PASSWORD)
                .set("syncer.to.user", nodeId)
                .set("syncer.to.password", DOWNSTREAM_PASSWORD);
    }

    /** The connections that have waited for new transactions. */
    private List<String> dumps() {
        return upstream.column(
                "SELECT id FROM information_schema.processlist WHERE user = ? AND command LIKE 'Binlog Dump%' AND state LIKE '%waiting for more updates'",
                nodeId);
    }

    @Test
    void aFileFromWindowsAndAThirdPartysBackendJustWork() throws IOException {
        write("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        buildPlugin(Files.createDirectories(drainer.folder().resolve("plugins")).resolve("vault.jar"));
        Path file = drainer.set("source.port", Integer.toString(upstream.port()))
                .set("syncer.to.checkpoint.type", "vault")
                .set("syncer.to.checkpoint.receipt", folder.resolve("receipt"))
                .writeConfig();
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"));

        // Both drainer.toml and the folder "plugins" are the defaults.
        drainer.runWithoutConfig("run", "--until-caught-up").expectExit(0);

        assertEqualSides();
        assertThat(folder.resolve("receipt")).hasContent("opened");
        assertThat(storedPosition()).isEmpty();

        Drainer.Result result = drainer.set("syncer.to.checkpoint.type", "etcd")
                .unset("syncer.to.checkpoint.receipt")
                .set("source.port", "many")
                .set("syncer.to.pasword", DOWNSTREAM_PASSWORD)
                .run("run")
                .expectExit(2);
        assertThat(result.stdout()).isEmpty();
        assertThat(result.stderr().lines())
                .hasSize(3)
                .allMatch(line -> line.startsWith(file + ": ") && line.contains("Remedy: "));
        assertThat(result.stderr())
                .contains(
                        "source.port: ",
                        "syncer.to.pasword: ",
                        "write password",
                        "syncer.to.checkpoint.type: ",
                        "one of: file, mysql, vault")
                .doesNotContain(DOWNSTREAM_PASSWORD);
    }

    /** Compiled against nothing but the built jar, as a third party would. */
    private void buildPlugin(Path jar) throws IOException {
        Path source = Files.writeString(folder.resolve("Vault.java"), """
                import io.drainer.checkpoint.*;
                import java.nio.file.*;

                public class Vault implements CheckpointStoreFactory {
                    public String name() { return "vault"; }

                    public java.util.Set<String> keys() { return java.util.Set.of("receipt"); }

                    public CheckpointStore open(StoreContext context) {
                        try {
                            Files.writeString(Path.of(context.settings().get("receipt")), "opened");
                        } catch (java.io.IOException e) {
                            throw new java.io.UncheckedIOException(e);
                        }
                        return new io.drainer.checkpoint.file.FileCheckpointStoreFactory().open(context);
                    }
                }
                """);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                Drainer.jar().toString(),
                                source.toString()))
                .isZero();
        try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar))) {
            output.putNextEntry(new JarEntry("Vault.class"));
            Files.copy(folder.resolve("Vault.class"), output);
            output.putNextEntry(new JarEntry("META-INF/services/io.drainer.checkpoint.CheckpointStoreFactory"));
            output.write("Vault".getBytes(UTF_8));
        }
    }

    @Test
    void helpAndVersionNeedNoConfiguration() {
        assertThat(drainer.runWithoutConfig("--help").expectExit(0).stdout())
                .contains("run", "status", "checkpoint", "verify", "cutover-sql", "Exit status");
        assertThat(drainer.runWithoutConfig("--version").expectExit(0).stdout())
                .matches("drainer \\d+\\.\\d+\\.\\d+\\S*\\R");
        assertThat(drainer.runWithoutConfig("run").expectExit(2).stderr())
                .startsWith("drainer.toml: ")
                .contains("Remedy: ")
                .hasLineCount(1);
        // Before anything is read, so that a recopy with a bad flag has marked no table.
        assertThat(drainer.runWithoutConfig("recopy", "--give-up-after=-1", "shop.orders")
                        .expectExit(2)
                        .stderr())
                .startsWith("Invalid value for option '--give-up-after'");
    }
}
