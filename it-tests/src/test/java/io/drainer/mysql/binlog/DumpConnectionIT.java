package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.spi.SourceStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logging in to a dump, and losing it. */
@Timeout(120)
final class DumpConnectionIT {
    /** The shared servers offer no TLS. */
    private static MySqlServer server;

    private final String name = SharedServers.uniqueName("dump");
    private final String account = "'" + name + "'@'%'";

    @BeforeAll
    static void startServer() {
        server = MySqlServer.upstreamBuilder().start();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @AfterEach
    void cleanUp() {
        server.execute("DROP USER IF EXISTS " + account, "DROP DATABASE IF EXISTS " + name);
    }

    @ParameterizedTest
    @CsvSource({"true, pässwörd€", "false, pässwörd€", "false, ''"})
    void aNewAccountWithTheTwoReplicationPrivilegesCanRead(boolean tls, String password) {
        server.execute(
                "CREATE USER %s IDENTIFIED BY '%s' REQUIRE %s".formatted(account, password, tls ? "SSL" : "NONE"),
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + account);
        Progress from = Collected.now(server, false);
        server.execute("CREATE DATABASE " + name);

        try (TcpProxy link = tls ? TcpProxy.to(server) : TcpProxy.plaintextTo(server)) {
            MySqlSource source = Collected.source(
                    new Endpoint(server.host(), link.port(), name, new Secret(password), TlsSettings.NONE));
            assertThat(Collected.read(source, from, table -> true).shape()).isEqualTo("Begin Sql Commit");
        }
    }

    @Test
    void anAccountThatMayNotDumpIsDenied() {
        server.execute("CREATE USER " + account, "GRANT REPLICATION CLIENT ON *.* TO " + account);
        MySqlSource source =
                Collected.source(new Endpoint(server.host(), server.port(), name, new Secret(""), TlsSettings.NONE));
        Progress from = source.configuredStart();

        try (SourceStream stream = source.open(from, table -> true)) {
            assertThatThrownBy(() -> stream.poll(new Collected(from)))
                    .hasMessageContainingAll("ACCESS_DENIED", "REPLICATION SLAVE");
        }
    }

    @Test
    void aCertificateThatDoesNotNameTheHostIsRefused() {
        MySqlSource source = Collected.source(new Endpoint(
                server.host(),
                server.port(),
                MySqlServer.USER,
                new Secret(""),
                new TlsSettings(server.caFile(), null, null)));

        assertThatThrownBy(() -> source.open(Collected.now(server, true), table -> true))
                .hasMessageContaining("ACCESS_DENIED");
    }

    @Test
    void twoStreamsDoNotEvictEachOtherAndBothHearThatTheUpstreamIsIdle() {
        MySqlSource source = Collected.source(server.endpoint());
        Progress byGtid = Collected.now(server, true);
        Progress byOffset = Collected.now(server, false);
        Collected first = new Collected(byGtid);
        Collected second = new Collected(byOffset);

        try (SourceStream one = source.open(byGtid, table -> true);
                SourceStream two = source.open(byOffset, table -> true)) {
            server.execute("CREATE DATABASE " + name, "CREATE TABLE " + name + ".t (id INT)");
            pollUntilIdleAt(Collected.now(server, false), two, second);
            pollUntilIdleAt(Collected.now(server, true), one, first);
        }

        assertThat(List.of(first.shape(), second.shape())).containsOnly("Begin Sql Commit Begin Sql Commit");
        assertThat(source.tables().orElseThrow())
                .contains(new TableName(name, "t"))
                .doesNotContain(new TableName("mysql", "user"));
    }

    @Test
    void aCutASilenceAndACloseAreOutages() {
        Progress from = Collected.now(server, true);
        try (TcpProxy cut = TcpProxy.to(server);
                TcpProxy silent = TcpProxy.to(server);
                SourceStream onCut = open(cut.endpoint(), from);
                SourceStream onSilent = open(silent.endpoint(), from);
                SourceStream closed = open(silent.endpoint(), from)) {
            pollUntilIdle(onSilent, new Collected(from));
            pollUntilIdle(closed, new Collected(from));
            cut.cut();
            silent.blackhole();

            CompletableFuture<Void> closing = CompletableFuture.runAsync(
                    closed::close, CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS));
            assertThatThrownBy(() -> pollForEver(closed, from))
                    .isInstanceOf(OutageException.class)
                    .hasMessageNotContaining("heartbeat");
            closing.join();
            assertThatThrownBy(() -> pollForEver(onCut, from)).isInstanceOf(OutageException.class);
            assertThatThrownBy(() -> pollForEver(onSilent, from))
                    .isInstanceOf(OutageException.class)
                    .hasMessageContaining("no heartbeat");
        }
    }

    private static SourceStream open(Endpoint endpoint, Progress from) {
        return Collected.source(endpoint).open(from, table -> true);
    }

    /** A slow server may have been idle once before it wrote. */
    private static void pollUntilIdleAt(Progress end, SourceStream stream, Collected output) {
        do {
            pollUntilIdle(stream, output);
        } while (!output.progress().position().covers(end.position()));
    }

    private static void pollUntilIdle(SourceStream stream, Collected output) {
        boolean idle;
        do {
            idle = stream.poll(output);
        } while (!idle);
    }

    private static void pollForEver(SourceStream stream, Progress from) {
        while (true) {
            stream.poll(new Collected(from));
        }
    }
}
