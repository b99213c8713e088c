package io.drainer.it.verify;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.engine.verify.TableReport;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import java.nio.file.Path;
import java.util.Map;

/** A database on two shared servers, which a test fills itself, and a stopped node whose accounts may only read. */
final class TwoSides implements AutoCloseable {
    final MySqlServer upstream;
    final MySqlServer downstream;
    final String database = SharedServers.uniqueName("db");
    final Drainer node;

    TwoSides(Path folder, ServerKind from, ServerKind to) {
        upstream = SharedServers.upstream(from);
        downstream = SharedServers.downstream(to);
        node = Drainer.of(folder, SharedServers.uniqueName("node"), upstream, downstream)
                .replicate(database);
        for (MySqlServer server : new MySqlServer[] {upstream, downstream}) {
            server.execute(
                    "CREATE DATABASE " + database + " CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci",
                    "CREATE USER " + database,
                    "GRANT SELECT, SHOW VIEW ON %1$s.* TO %1$s".formatted(database));
        }
        upstream.execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + database);
        downstream.execute("GRANT SELECT ON tidb_binlog.* TO " + database);
    }

    void write(String... statements) {
        execute(upstream, statements);
    }

    void tamper(String... statements) {
        execute(downstream, statements);
    }

    void both(String... statements) {
        write(statements);
        tamper(statements);
    }

    private void execute(MySqlServer server, String... statements) {
        server.execute(Lists.asList(
                        "USE " + database, "SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES'", statements)
                .toArray(String[]::new));
    }

    /** Leaves the node where the upstream is now. */
    void stopHere() {
        InProcess.checkpointAtHead(node, NodeState.STOPPED, Position.parse(upstream.gtidExecuted()));
        node.set("source.user", database).set("syncer.to.user", database);
    }

    Map<String, TableReport> verify(int chunkRows) {
        return InProcess.verify(node, chunkRows);
    }

    @Override
    public void close() {
        node.close();
    }
}
