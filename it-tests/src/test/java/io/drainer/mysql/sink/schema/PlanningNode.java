package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.SchemaChange;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A node reduced to its DDL: it claims, runs and releases as the applier does, with claims kept in memory. */
final class PlanningNode implements SchemaChange.Context, AutoCloseable {
    static final String ROW_SETTINGS = "SET NAMES utf8mb4, time_zone = '+00:00', foreign_key_checks = 0,"
            + " sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'";

    /** What a stock MySQL 8 logs. */
    private static final Map<String, String> SESSION = Map.of(
            "sql_mode", "1168113696",
            "character_set_client", "255",
            "collation_connection", "255",
            "collation_server", "255",
            "default_collation_for_utf8mb4", "255",
            "foreign_key_checks", "1",
            "lc_time_names", "0",
            "sql_require_primary_key", "0",
            "default_table_encryption", "0",
            "timestamp", "1700000000");

    private final NodeId node = new NodeId(SharedServers.uniqueName("planner"));
    private final String database;
    private final Map<TableName, NodeId> claims;
    private final Session connection;
    private final SchemaPlanner planner;
    private Map<String, String> defaults = Map.of();

    PlanningNode(Endpoint endpoint, String database, Map<TableName, NodeId> claims) {
        this.database = database;
        this.claims = claims;
        this.connection = Session.open("downstream", endpoint, Purpose.BYTES);
        connection.execute(ROW_SETTINGS);
        this.planner = new SchemaPlanner(connection, CaseRule.SENSITIVE, ROW_SETTINGS, Map.of());
    }

    Session connection() {
        return connection;
    }

    DdlSession ddlSession() {
        return new DdlSession(connection, new Catalog(connection), CaseRule.SENSITIVE, ROW_SETTINGS);
    }

    Entry.Sql sql(byte[] text, Map<String, String> overrides) {
        Map<String, String> session = new HashMap<>(SESSION);
        session.putAll(overrides);
        return new Entry.Sql(new Value.Bytes(text), database, session);
    }

    /** {@code $db} stands for the test's database, which is also the default one. */
    Entry.Sql sql(String text) {
        return sql(text.replace("$db", database).getBytes(UTF_8), Map.of());
    }

    SchemaChange plan(String text) {
        return planner.plan(sql(text), this);
    }

    void apply(String... statements) {
        Arrays.stream(statements).map(this::sql).forEach(this::apply);
    }

    void apply(Entry.Sql sql) {
        SchemaChange change = planner.plan(sql, this);
        assertThat(change.written()).allMatch(this::tryClaim);
        change.run();
        claims.keySet().removeAll(change.finish());
        defaults = change.databaseDefaults();
    }

    @Override
    public NodeId node() {
        return node;
    }

    @Override
    public Map<TableName, NodeId> claims() {
        return Map.copyOf(claims);
    }

    @Override
    public boolean tryClaim(TableName name) {
        return claims.computeIfAbsent(name, free -> node).equals(node);
    }

    @Override
    public Map<String, String> databaseDefaults() {
        return defaults;
    }

    @Override
    public void close() {
        connection.abort();
    }
}
