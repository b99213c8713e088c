package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.error.DrainerException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a whole node does with the positions and the identity of MySQL 5.7 and MariaDB. */
@Timeout(240)
final class PositionsIT {
    private final String database = SharedServers.uniqueName("db");
    private final String table = database + ".t";

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL_5_7"})
    void recoverAppliesWhatWasReceivedWithTheUpstreamDead(ServerKind kind) {
        MySqlServer upstream = SharedServers.upstream(kind);
        MySqlServer downstream = SharedServers.downstream();
        createTable(upstream, downstream);
        try (TcpProxy toUpstream = TcpProxy.to(upstream);
                TcpProxy toDownstream = TcpProxy.to(downstream)) {
            Drainer drainer = node(upstream, downstream).upstreamVia(toUpstream).downstreamVia(toDownstream);
            WiredNode.catchUp(drainer);
            toDownstream.refuse();
            upstream.execute(insert(1), "ALTER TABLE " + table + " ADD more INT", insert(2));
            Position head = Position.parse(upstream.gtidExecuted());
            try (WiredNode.Running running = WiredNode.start(drainer)) {
                running.await(
                        "the receipt",
                        () -> head.equals(running.node().health().report().received()));
            }
            toUpstream.refuse();
            toDownstream.accept();

            assertThat(WiredNode.recover(drainer)).isInstanceOf(Outcome.Done.class);
            assertThat(rows(downstream)).containsExactly("1", "2");
            assertThat(stored(drainer)).isEqualTo(head);
        }
    }

    @Test
    @Tag("long")
    void theCommandsTakeAndPrintSeveralDomainsAndANumberThatHasFallen() {
        MySqlServer upstream = SharedServers.upstream(ServerKind.MARIADB);
        MySqlServer downstream = SharedServers.downstream();
        createTable(upstream, downstream);
        upstream.execute("SET gtid_domain_id = 5, server_id = 1", insert(1));
        Drainer drainer =
                node(upstream, downstream).startAt(upstream.gtidExecuted().replace(",", ", "));
        String start = upstream.gtidExecuted();
        upstream.execute(
                "SET gtid_domain_id = 5, server_id = 2",
                insert(2),
                insert(3),
                "SET server_id = 1, gtid_seq_no = 2",
                "DELETE FROM " + table + " WHERE n = 1");
        upstream.execute(insert(4));

        DrainerException missingRow = WiredNode.run(drainer).failure();
        assertThat(missingRow).hasMessageContaining("5-2-3,5-1-2");
        drainer.run("skip", upstream.gtidExecuted()).expectExit(2);
        drainer.run("skip", "5-2-3,5-1-2").expectExit(0);
        WiredNode.catchUp(drainer);
        assertThat(rows(downstream)).containsExactly("2", "3", "4");
        assertThat(drainer.run("status").expectExit(0).stdout()).contains(",5-2-3,5-1-2");

        downstream.execute("DELETE FROM " + table, insert(1));
        drainer.run("checkpoint", "set", start.replace(",", ",\n")).expectExit(0);
        WiredNode.catchUp(drainer);
        assertThat(rows(downstream)).containsExactly("2", "3", "4");
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL_5_7"})
    @Tag("long")
    void checkFindsTheDdlThatAccountsForADifferenceAndTheLagEndsAtZero(ServerKind kind) {
        MySqlServer upstream = SharedServers.upstream(kind);
        MySqlServer downstream = SharedServers.downstream();
        createTable(upstream, downstream);
        Drainer drainer = node(upstream, downstream);
        upstream.execute("SET sql_log_bin = 0", "ALTER TABLE " + table + " ADD unlogged INT");
        assertThat(WiredNode.check(drainer).ok()).isFalse();

        upstream.execute("SET sql_log_bin = 0", "ALTER TABLE " + table + " DROP unlogged");
        upstream.execute(insert(1), "ALTER TABLE " + table + " ADD more INT", insert(2));
        assertThat(WiredNode.check(drainer).ok()).isTrue();
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            running.await(
                    "no lag",
                    () -> Duration.ZERO.equals(running.node().health().report().lag()));
        }
        assertThat(rows(downstream)).containsExactly("1", "2");
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL_5_7"})
    void aWayBackTakesNothingThatCameFromItsDownstream(ServerKind kind) {
        MySqlServer old = SharedServers.upstream(kind);
        MySqlServer current = SharedServers.upstream();
        createTable(old, current);
        Drainer forth = node(old, current);
        Drainer back = node(current, old);
        WiredNode.catchUp(forth);
        old.execute(insert(1));
        WiredNode.catchUp(forth);
        assertThat(WiredNode.run(back).failure()).hasMessageContaining("close a loop");

        Position cutOver = Position.parse(current.gtidExecuted());
        WiredNode.with(back, node -> new CheckpointEditor(node).set(cutOver));
        WiredNode.catchUp(back);
        current.execute(insert(2));
        WiredNode.catchUp(back);
        assertThat(WiredNode.run(forth).failure()).hasMessageContaining("close a loop");

        assertThat(rows(old)).containsExactly("1", "2").isEqualTo(rows(current));
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL_5_7"})
    @Tag("long")
    void aWayBackIsRefusedWhileTheOtherNodeRuns(ServerKind kind) {
        MySqlServer old = SharedServers.upstream(kind);
        MySqlServer current = SharedServers.upstream();
        createTable(old, current);
        for (List<MySqlServer> way : List.of(List.of(old, current), List.of(current, old))) {
            Drainer forth = node(way.get(0), way.get(1));
            Drainer back = node(way.get(1), way.get(0));
            try (WiredNode.Running running = WiredNode.start(forth)) {
                running.await(
                        "the refusal", () -> WiredNode.check(back).toString().contains("would close the loop"));
            }
            WiredNode.with(forth, node -> new CheckpointEditor(node).remove());
        }
    }

    /** It has no key, so that a row which is applied twice shows. */
    private void createTable(MySqlServer... servers) {
        for (MySqlServer server : servers) {
            server.execute(
                    "CREATE DATABASE " + database + " CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci",
                    "CREATE TABLE " + table + " (n INT)");
        }
    }

    private Drainer node(MySqlServer upstream, MySqlServer downstream) {
        String id = SharedServers.uniqueName("node");
        return Drainer.of(folder.resolve(id), id, upstream, downstream)
                .replicate(database)
                .startFromNow();
    }

    private String insert(int n) {
        return "INSERT INTO %s (n) VALUES (%d)".formatted(table, n);
    }

    private List<String> rows(MySqlServer server) {
        return server.column("SELECT n FROM " + table + " ORDER BY n");
    }

    private static Position stored(Drainer drainer) {
        return WiredNode.with(
                drainer,
                node -> node.store().checkpoint(node.id()).orElseThrow().position());
    }
}
