package io.drainer.mysql.sink.schema;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.TlsSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A database of its own on the shared downstream for each test, and nodes that plan DDL in it. */
abstract class PlannerFixture {
    final MySqlServer server = SharedServers.downstream();
    final String database = SharedServers.uniqueName("planned");
    final Map<TableName, NodeId> claims = new HashMap<>();
    PlanningNode node;

    private final List<PlanningNode> nodes = new ArrayList<>();

    @BeforeEach
    void createDatabase() {
        node = newNode(server.endpoint());
        node.apply("CREATE DATABASE $db");
    }

    @AfterEach
    void dropDatabase() {
        nodes.forEach(PlanningNode::close);
        server.execute("DROP DATABASE IF EXISTS " + database, "DROP USER IF EXISTS " + database);
    }

    PlanningNode newNode(Endpoint endpoint) {
        PlanningNode created = new PlanningNode(endpoint, database, claims);
        nodes.add(created);
        return created;
    }

    /** Its account is named after the test's database, and has rights on that alone. */
    PlanningNode limitedNode() {
        server.execute(
                "CREATE USER %s IDENTIFIED BY 'secret'".formatted(database),
                "GRANT ALL ON %1$s.* TO %1$s".formatted(database));
        return newNode(new Endpoint(server.host(), server.port(), database, new Secret("secret"), TlsSettings.NONE));
    }

    void execute(String... statements) {
        server.execute(Stream.concat(Stream.of("USE " + database), Stream.of(statements))
                .toArray(String[]::new));
    }

    List<String> column(String query) {
        return server.column(query.replace("$db", database));
    }

    TableName table(String name) {
        return new TableName(database, name);
    }
}
